"""The lecture of docs/app.md, with a clicker, on a projector."""

import pytest
from playwright.sync_api import expect

from pmfviz.io.scenes import Scene
from pmfviz.ui.learn.lesson import STEPS

SCREENS = [(1280, 720), (1920, 1080)]
FEW = Scene(sampler="uniform", n=15, seed=1)


def fills_the_screen(visitor, count, share=0.4):
    """The first `count` figures are wholly in the window, and not lost in it."""
    visitor.plots(count)
    visitor.settle()
    for index in range(count):
        figure = visitor.page.locator(".pmf-cell").nth(index)
        expect(figure).to_be_in_viewport(ratio=0.99)
        assert figure.bounding_box()["height"] > share * visitor.page.viewport_size["height"]
    for finding in visitor.page.get_by_test_id("stAlert").all():
        expect(finding).to_be_in_viewport(ratio=0.99)


def is_at(visitor, number):
    heading = visitor.page.get_by_role("heading", name=STEPS[number - 1].title)
    expect(heading).to_be_visible(timeout=60_000)
    visitor.settle()


@pytest.mark.parametrize("size", SCREENS)
def test_the_clicker_leads_through_the_lesson_after_any_control(new_visitor, size):
    visitor = new_visitor("learn", size=size)
    page = visitor.page
    visitor.press("Present")
    for number in range(1, len(STEPS) + 1):
        is_at(visitor, number)
        fills_the_screen(visitor, 1)
        if page.get_by_role("slider").count():
            x, y = visitor.thumb(STEPS[number - 1].play.label)
            visitor.drag((x, y), (x + 120, y))
        else:
            x, y = visitor.handle("vertex", 0)
            visitor.drag((x, y), (x + 20, y - 20))
        fills_the_screen(visitor, page.locator(".pmf-cell").count())
        page.keyboard.press("PageDown")
    visitor.sees("The cones in the orthant")
    fills_the_screen(visitor, 2)
    visitor.choose("Step", f"1. {STEPS[0].title}")
    angle = page.get_by_role("slider").input_value()
    for key, number in (("PageDown", 2), ("PageUp", 1)):
        page.keyboard.press(key)
        is_at(visitor, number)
    expect(page.get_by_role("slider")).to_have_value(angle)


def test_quick_presses_each_count(new_visitor):
    visitor = new_visitor("learn")
    for _ in range(3):
        visitor.page.keyboard.press("PageDown")
    is_at(visitor, 4)


def test_a_reload_keeps_the_step_and_the_presentation(new_visitor):
    visitor = new_visitor("unmix")
    visitor.press("Present")
    visitor.press("Learn", "link")
    visitor.page.keyboard.press("PageDown")
    is_at(visitor, 2)
    visitor.page.reload()
    is_at(visitor, 2)
    visitor.press("Leave presentation")
    assert "present" not in visitor.page.url


def test_a_figure_of_the_paper_opens_in_explore_and_back_returns_to_it(new_visitor):
    visitor = new_visitor("learn?present=1")
    visitor.choose("Step", "The paper's figures")
    visitor.press("Open in Explore", "link")
    visitor.sees("Recovery is guaranteed")
    visitor.sees("The cones in the orthant")
    fills_the_screen(visitor, 2)
    visitor.page.go_back()
    visitor.sees("After Tatli and Erdogan")
    visitor.choose("Figure", "Figure 6: nonnegative and sparse, in 2-D")
    visitor.press("Open in Explore", "link")
    visitor.sees("Recovery is guaranteed")
    visitor.page.go_back()
    expect(visitor.page.get_by_role("combobox", name="Figure")).to_have_value(
        "Figure 6: nonnegative and sparse, in 2-D"
    )


@pytest.mark.parametrize("size", SCREENS)
def test_the_other_figures_of_the_lecture_are_inside_the_screen(new_visitor, size):
    visitor = new_visitor(f"?scene={FEW.to_link()}", size=size)
    page = visitor.page
    visitor.press("Factorize", "link")
    visitor.choose("What to factorize", "Two photographs")
    visitor.press("Present")

    visitor.press("Unmix", "link")
    page.get_by_text("Watch Det-Max do it").click()
    fills_the_screen(visitor, 2)
    page.locator(".updatemenu-button").first.click()
    visitor.sees("Determinant 100%, SIR")

    visitor.press("Explore", "link")
    fills_the_screen(visitor, 2)
    visitor.press("Find a rival")
    expect(page.get_by_text("Rival sources")).to_be_visible(timeout=60_000)
    expect(page.get_by_role("dialog").locator(".pmf-row")).to_be_in_viewport(ratio=0.99)
    page.keyboard.press("Escape")
    visitor.press("Mend it")
    visitor.sees("Recovery is guaranteed")
    expect(page.get_by_role("button", name="Undo")).to_be_in_viewport(ratio=0.99)

    visitor.press("Factorize", "link")
    visitor.press("Run")
    visitor.sees("The sources are recovered")
    fills_the_screen(visitor, 3, share=0.25)
    for picture in page.get_by_test_id("stMain").locator("img").all():
        expect(picture).to_be_in_viewport(ratio=0.99)

    visitor.press("Compare", "link")
    page.get_by_text("Correlated sources").click()
    visitor.sees("Most accurate: Det-Max")
    visitor.plots(2)
    fills_the_screen(visitor, page.locator(".pmf-cell").count(), share=0.2)
