import re

from playwright.sync_api import expect

PANELS = (
    """plot => plot.layout.annotations.map(note => note.text).filter(text => /<b>/.test(text))"""
)


def test_all_eight_methods_fit_the_projector_with_what_they_depend_on(new_visitor):
    visitor = new_visitor("compare")
    page = visitor.page
    visitor.press("Present")
    visitor.press("No pure samples", "radio")
    visitor.sees("Most accurate: Det-Max")
    visitor.plots(2)
    scores, errors = page.locator(".pmf-plot").all()
    for shown in (scores, errors, page.get_by_text("condition number 3, no noise")):
        expect(shown).to_be_in_viewport(ratio=1)
    bars = scores.evaluate("plot => plot.data[0].y.map((name, i) => [name, plot.data[0].text[i]])")
    titles = [re.sub("</?b>", "", title) for title in errors.evaluate(PANELS)]
    assert len(bars) == 8
    assert titles == ["True sources", *(f"{name}: {score}" for name, score in bars)]


def test_a_stopped_comparison_names_no_winner(new_visitor):
    visitor = new_visitor("compare")
    page = visitor.page
    page.get_by_text("Explore's polytope and samples").click()
    visitor.type("Samples N", 100_000)
    page.get_by_role("button", name="Run", exact=True).click()
    # Past the first of five methods; the second takes many seconds.
    bar = "document.querySelector('[data-testid=stProgress] [role=progressbar]')"
    page.wait_for_function(f"() => Number({bar}?.ariaValueNow) > 20")
    page.get_by_test_id("stMain").get_by_role("button", name="Stop").click()
    visitor.sees("Stopped.")
    visitor.settle()
    expect(page.get_by_text(re.compile("Most accurate|No method|Press Run"))).to_have_count(0)
