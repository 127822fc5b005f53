"""Explore in a browser, beside a bare Streamlit page."""

import sys
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from pmfviz.io.scenes import Scene

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT / "tests"))
from driving import launch, serving  # noqa: E402

# The first coordinate of the drawn samples, once every plot has its scene.
FIRST_X = """() => {
    const plots = [...document.querySelectorAll('.js-plotly-plot')];
    if (!plots.length || !plots.every(plot => plot._fullLayout?.scene?._scene)) return null;
    return plots[0]._fullData.find(trace => trace.x?.length == 10000)?.x[0];
}"""
PAINTED = "() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def until_new_picture(page, action, *arguments):
    old, start = page.evaluate(FIRST_X), time.perf_counter()
    action(*arguments)
    page.wait_for_function(f"old => ![old, null, undefined].includes(({FIRST_X})())", arg=old)
    page.evaluate(PAINTED)
    return time.perf_counter() - start


def measure(browser, url):
    """Median seconds to the first picture of a new visitor, and from a change to the next."""
    firsts, changes = [], []
    for _ in range(4):
        with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
            page = context.new_page()
            firsts.append(until_new_picture(page, page.goto, url))
            field = page.get_by_label("Seed", exact=True)
            for seed in range(1, 4):
                field.fill(str(seed))
                page.wait_for_timeout(700)
                changes.append(until_new_picture(page, field.press, "Enter"))
    return np.median(firsts[1:]), np.median(changes)


def main():
    run = [sys.executable, "-m", "streamlit", "run", "--server.headless=true"]
    with sync_playwright() as playwright:
        browser = launch(playwright)
        with serving([*run, "benchmarks/bare_page.py", "--server.port"], ROOT) as (address, _):
            floor = measure(browser, address)
        with serving([*run, "app.py", "--server.port"], ROOT) as (address, _):
            print("| Samples | Until | Explore | A bare page | Ratio |\n|---|---|---|---|---|")
            for count in (10_000, 1_000_000):
                link = Scene(dim=3, sampler="uniform", n=count).to_link()
                ours = measure(browser, f"{address}/?scene={link}")
                for what, own, bare in zip(("first picture", "change"), ours, floor, strict=True):
                    print(f"| {count:,} | {what} | {own:.2f} s | {bare:.2f} s | {own / bare:.1f} |")


if __name__ == "__main__":
    main()
