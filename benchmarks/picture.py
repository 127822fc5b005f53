"""From an upload to Check data's picture, beside the library; then how fast the picture answers."""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
from interfaces import COMMAND, ROOT, timed
from playwright.sync_api import sync_playwright
from scipy.ndimage import zoom

import pmfviz as pv
from pmfviz.simulation.landscape import landscape

sys.path.insert(0, str(ROOT / "tests"))
from driving import Visitor, launch, serving

SIDE, REPEATS = 1000, 3
PICTURED = """name => {
    const rows = ["cloud", "profiles", "amounts"].map(view => pmfviz.rows.get(`board-${view}`));
    const title = rows[0]?.cells[0]?.plot.layout?.title.text ?? "";
    return rows.every(row => row?.element.dataset.drawn && !row.drawing) && title.includes(name);
}"""
# Milliseconds from a move of the pointer over the maps until the next sample is drawn.
POINTING = """async () => {
    const { element } = pmfviz.rows.get("board-amounts").cells[0], delays = [];
    const box = element.querySelector(".heatmaplayer image").getBoundingClientRect();
    const title = () => document.querySelector(".pmf-sample")?.layout?.title.text;
    for (let step = 2; step < 22; step++) {
        const [before, start] = [title(), performance.now()];
        const at = { clientX: box.x + box.width * step / 24, clientY: box.y + box.height / 2 };
        element.dispatchEvent(new PointerEvent("pointermove", { bubbles: true, ...at }));
        do await new Promise(requestAnimationFrame); while (title() === before);
        delays.push(performance.now() - start);
    }
    return delays;
}"""


def large_scene(folder):
    cube = landscape()[..., ::5]
    cube = zoom(cube, (SIDE / len(cube), SIDE / len(cube), 1), order=1)
    cube += 0.005 * np.random.default_rng(0).standard_normal(cube.shape)
    np.save(folder / "scene.npy", cube.astype(np.float32))
    return folder / "scene.npy"


def on_the_page(visitor, path, samples):
    """Seconds to the picture, milliseconds to a pointed sample, and seconds to a change of view."""
    page = visitor.page
    visitor.open("check_data")
    visitor.handle("corner", 0)

    def upload():
        page.locator("input[type=file]").set_input_files(path)
        page.wait_for_function(PICTURED, arg=f"of {samples:,}", timeout=300_000)

    def select():
        page.get_by_text("Select", exact=True).click()
        page.wait_for_function("document.querySelectorAll('.pmf-selecting').length === 3")

    pictured = timed(upload)
    visitor.settle()
    return pictured, np.median(page.evaluate(POINTING)), timed(select)


def main(paths, browser):
    print(
        "| Scene | Library, s | Upload to picture, s | Allowed, s | Pointing, ms | A control, s |"
    )
    print("|---|---|---|---|---|---|")
    with serving([*COMMAND, "--no-browser", "--port"], ROOT) as (address, _):
        for path in paths:
            shape, runs = pv.read_table(path).values.shape, []
            for _ in range(REPEATS):
                library = timed(lambda path: pv.diagnose(pv.read_table(path).values), path)
                with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
                    visitor = Visitor(context.new_page(), address)
                    runs.append([library, *on_the_page(visitor, path, shape[0])])
            library, page, pointing, control = np.median(runs, axis=0)
            name = "{}, {:,} x {:,}".format(path.stem, *shape)
            times = f"{library:.2f} | {page:.2f} | {1.5 * library + 1:.2f}"
            print(f"| {name} | {times} | {pointing:.0f} | {control:.2f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder that holds samson/Samson.mat")
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        measured = [data / "samson" / "Samson.mat"] if data else []
        main([*measured, large_scene(Path(folder))], launch(playwright))
