"""Long work as a visitor meets it: no old answer meanwhile, and three ways to end it."""

import sys

import psutil
import pytest
from driving import serving
from playwright.sync_api import expect
from truths import ROOT

from pmfviz.io.scenes import Scene

VERDICT = "Recovery is"
WATCH_FOR_A_FLASH = """() => new MutationObserver(() => {
    const boxes = [...document.querySelectorAll('[data-testid=stAlertContentSuccess]')];
    window.flashed ||= boxes.some((box) => box.checkVisibility({ visibilityProperty: true }));
}).observe(document.body, { subtree: true, childList: true, attributes: true })"""


@pytest.fixture(scope="module")
def server(browser):
    with serving([sys.executable, "-m", "pmfviz", "--no-browser", "--port"], ROOT) as found:
        yield found[0], psutil.Process(found[1].pid)


def working(server):
    """The workers that run, or would if they had a core."""
    return [each for each in server[1].children() if each.status() == psutil.STATUS_RUNNING]


def until(page, condition):
    for _ in range(600):
        if condition():
            return
        page.wait_for_timeout(100)
    raise AssertionError("it never came true")


def shown(page, text):
    return page.get_by_text(text).filter(visible=True)


def own_stop(page):
    return page.get_by_test_id("stMain").get_by_role("button", name="Stop")


def begin_a_long_map(new_visitor, server):
    """Minutes of work."""
    visitor = new_visitor("learn", server[0])
    visitor.choose("Step", "Recovery map")
    visitor.type("Dimension r", 5)
    visitor.type("Trials a cell", 50)
    visitor.page.get_by_role("button", name="Run", exact=True).click()
    visitor.plots(2)
    return visitor


def test_the_last_verdict_is_gone_while_the_next_is_found(new_visitor, server):
    scene = Scene(sampler="inflated", inflation=5.0, n=3000)
    visitor = new_visitor(f"?scene={scene.to_link()}", server[0])
    page = visitor.page
    visitor.sees("Recovery is guaranteed")
    visitor.plots(2)
    page.get_by_label("Dimension r", exact=True).fill("20")
    page.keyboard.press("Enter")
    expect(own_stop(page)).to_be_visible(timeout=60_000)
    expect(shown(page, VERDICT)).to_have_count(0)
    page.evaluate(WATCH_FOR_A_FLASH)
    expect(page.locator(".pmf-plot").filter(visible=True)).to_have_count(0)
    own_stop(page).click()
    visitor.settle()
    expect(shown(page, "Stopped.")).to_have_count(1)
    expect(shown(page, "Recovery is guaranteed")).to_have_count(0)
    assert not page.evaluate("window.flashed")
    until(page, lambda: not working(server))
    visitor.type("Dimension r", 2)
    visitor.sees("Recovery is guaranteed")
    expect(shown(page, "Stopped.")).to_have_count(0)


def test_stop_keeps_the_part_of_the_map_that_is_done(new_visitor, server):
    visitor = begin_a_long_map(new_visitor, server)
    page, (worker,) = visitor.page, working(server)
    page.get_by_role("button", name="Present").click()
    visitor.sees("Leave presentation")
    expect(own_stop(page)).to_be_visible()
    own_stop(page).click()
    visitor.settle()
    expect(shown(page, "Stopped.")).to_have_count(1)
    assert 0 < int(shown(page, "pass the check").inner_text().split()[1].replace(",", "")) < 1800
    until(page, lambda: worker not in working(server))
    page.get_by_role("button", name="Run again").click()
    expect(own_stop(page)).to_be_visible(timeout=60_000)


def test_the_headers_stop_leaves_no_bar(new_visitor, server):
    page = begin_a_long_map(new_visitor, server).page
    page.get_by_test_id("stStatusWidget").get_by_role("button", name="Stop").click()
    expect(shown(page, "Stopped.")).to_have_count(1, timeout=60_000)
    expect(page.get_by_test_id("stProgress")).to_be_hidden()
    until(page, lambda: not working(server))
    page.get_by_role("button", name="Run again").click()
    expect(page.get_by_test_id("stProgress")).to_be_visible(timeout=60_000)
    until(page, lambda: working(server))


def test_a_closed_tab_ends_its_work(new_visitor, server):
    other = new_visitor("", server[0]).page
    until(other, lambda: not working(server))
    page = begin_a_long_map(new_visitor, server).page
    (worker,) = working(server)
    page.close()
    # Neither at work nor merely paused.
    until(other, lambda: not worker.is_running() or worker.status() == psutil.STATUS_SLEEPING)
