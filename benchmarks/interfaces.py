"""From a CSV file to an answer, through the library, the command line and the page."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

import pmfviz as pv

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT / "tests"))
from driving import Visitor, launch, serving  # noqa: E402

COMMAND = [sys.executable, "-m", "pmfviz"]
NAME, RANK = "nonnegative-sparse", 4
POLYTOPE = pv.polytope(NAME, RANK)
SHAPES = [(2500, 18), (25_000, 18), (250_000, 18), (250, 1800)]
# An earlier result stays in the page, hidden, while the next is made.
SHOWN = """phrases => phrases.every(words => [...document.querySelectorAll("p")].some(
    each => each.textContent.includes(words) && each.checkVisibility({ visibilityProperty: true })
))"""


def timed(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start


def save(values, path):
    header = ",".join(f"f{number}" for number in range(values.shape[1]))
    np.savetxt(path, values, "%.7g", ",", header=header, comments="")
    return path


def library(task, path):
    table, model = pv.read_table(path), path.with_suffix(".json")
    match task:
        case "scatter":
            pv.check_scattering(table.values, POLYTOPE)
        case "factorize":
            pv.factorize(table.values, POLYTOPE).save(model)
        case "apply":
            pv.load_model(model).unmix(table.values)
        case "check":
            pv.diagnose(table.values)


def command_line(task, path):
    output = ["-o", path.with_name("factors"), "--force"]
    arguments = {
        "scatter": [path, "--polytope", NAME],
        "factorize": [path, "--polytope", NAME, "--rank", str(RANK), *output],
        "apply": [path.with_suffix(".json"), path, *output],
        "check": [path],
    }
    done = subprocess.run([*COMMAND, task, *arguments[task]], capture_output=True)
    assert done.returncode != 2, done.stderr


def until(visitor, action, *phrases):
    """Seconds from an action until the page shows all of the phrases."""
    start = time.perf_counter()
    action()
    visitor.page.wait_for_function(SHOWN, arg=[*phrases])
    return time.perf_counter() - start


def uploading(visitor, path, place="body"):
    return lambda: visitor.page.locator(f"{place} input[type=file]").first.set_input_files(path)


def check_on_page(visitor, path):
    visitor.open("check_data")
    return [until(visitor, uploading(visitor, path), f"Remove {path.name}", "report.html")]


def scatter_on_page(visitor, path):
    visitor.open("check_data")
    until(visitor, uploading(visitor, path), "Known sources")
    until(
        visitor, visitor.page.get_by_text("Known sources", exact=True).click, "This check is exact"
    )
    visitor.page.get_by_role("combobox", name="Polytope").click()
    option = visitor.page.get_by_role("option", name=f"Polytope: {NAME}", exact=True)
    return [until(visitor, option.click, "Recovery is guaranteed", "This check is exact")]


def factorize_and_apply_on_page(visitor, path):
    visitor.open("factorize")
    visitor.choose("What to factorize", "Your data file")
    until(visitor, uploading(visitor, path), "Press Run")
    visitor.choose("Polytope", NAME)
    visitor.type("Rank", RANK)
    fit = until(
        visitor,
        visitor.page.get_by_role("button", name="Run", exact=True).click,
        "The factors miss",
    )
    until(visitor, visitor.page.get_by_text("Apply the model").click, "New samples")
    return [fit, until(visitor, uploading(visitor, path, ".st-key-apply"), "samples unmixed")]


def measure(tasks, on_page, paths, browser):
    """A row for each task and table. The first table is also shown to a server's first visitor."""

    def visit(path):
        with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
            context.set_default_timeout(120_000)
            return on_page(Visitor(context.new_page(), address), path)

    with serving([*COMMAND, "--no-browser", "--port"], ROOT) as (address, _):
        first = next(iter(paths))
        cold = visit(paths[first])
        warm = {shape: visit(path) for shape, path in paths.items()}
    for number, task in enumerate(tasks):
        library(task, paths[first])  # imports
        for shape, path in paths.items():
            times = [timed(library, task, path), timed(command_line, task, path)]
            cells = [f"{seconds:.2f}" for seconds in (*times, warm[shape][number])]
            cells.append(f"{cold[number]:.2f}" if shape == first else "")
            print(f"| `{task}` | {shape[0]:,} x {shape[1]:,} | {' | '.join(cells)} |", flush=True)


def main(folder, browser):
    sources, mixtures = {}, {}
    for samples, features in SHAPES:
        values = pv.sample(POLYTOPE, samples, "inflated", 77, inflation=2.4)
        mixed = pv.mix(values, features, snr=34, nonnegative=True, seed=77).data
        mixtures[mixed.shape] = save(mixed, folder / f"data-{samples}.csv")
        if mixed.shape in SHAPES[:2]:
            sources[values.shape] = save(values, folder / f"sources-{samples}.csv")
    asked = [timed(subprocess.run, [*COMMAND, "--help"], capture_output=True) for _ in range(5)]
    print(f"`pmfviz --help` takes {np.median(asked):.2f} s.\n")
    print("| Task | Table | Library | Command line | Page, warm | Page, cold |")
    print("|---|---|---|---|---|---|")
    measure(["scatter"], scatter_on_page, sources, browser)
    measure(["factorize", "apply"], factorize_and_apply_on_page, mixtures, browser)
    measure(["check"], check_on_page, mixtures, browser)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        main(Path(folder), launch(playwright))
