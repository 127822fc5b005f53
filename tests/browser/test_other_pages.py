import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
from driving import serving
from PIL import Image
from playwright.sync_api import expect
from truths import ROOT

import pmfviz as pv
from pmfviz.io.scenes import Scene
from pmfviz.ui.learn.lesson import STEPS


def test_photographs_and_own_pictures_are_separated(new_visitor, tmp_path):
    visitor = new_visitor("factorize")
    visitor.choose("What to factorize", "Two photographs")
    visitor.press("Run")
    visitor.sees("The sources are recovered")
    visitor.sees("danielbuechele")
    gradient = Image.linear_gradient("L")
    gradient.save(tmp_path / "down.png")
    gradient.rotate(90).save(tmp_path / "across.jpg")
    visitor.choose("What to factorize", "Your pictures")
    visitor.upload(tmp_path / "down.png", tmp_path / "across.jpg")
    visitor.press("Run")
    visitor.sees("The sources are recovered")
    visitor.sees("Recovered 2")


def test_from_upload_to_report_to_factors(new_visitor, tmp_path):
    data = pv.mix(pv.sample(pv.polytope("sparse", 3), 300, "scattered", 0), 6, snr=40, seed=0).data
    frame = (
        pd.DataFrame(data)
        .add_prefix("c")
        .assign(**dict.fromkeys(["<script>", "**x**", "=1+1"], "a"))
    )
    frame.to_csv(tmp_path / "private.csv", sep=";", decimal=",", index=False)
    np.save(tmp_path / "wide.npy", data[:40].T)
    visitor = new_visitor("check_data")
    visitor.upload(tmp_path / "wide.npy")
    visitor.page.get_by_text("Samples are columns (transpose)").click()
    visitor.sees("Read 40 samples by 6 features")
    visitor.upload(tmp_path / "private.csv")
    visitor.sees("Read 300 samples by 6 features")
    visitor.sees("Factorize it as 3 components, polytope sparse")
    visitor.sees("<script> (labels), **x** (labels), =1+1 (labels)")
    stranger = new_visitor("check_data")
    stranger.sees("Upload a table")
    expect(stranger.page.get_by_text("private.csv")).to_have_count(0)
    with visitor.page.expect_download() as download:
        visitor.press("report.html")
    download.value.save_as(tmp_path / "report.html")
    visitor.press("Factorize with these settings")
    visitor.sees("The factors miss")
    with visitor.page.expect_download() as download:
        visitor.press("sources.csv")
    assert np.abs(pd.read_csv(download.value.path())).sum(axis=1).max() <= 1 + 1e-9
    stranger.page.goto((tmp_path / "report.html").as_uri())
    stranger.sees("Singular values")
    stranger.sees("<script> (labels)")


def test_the_animation_plays(new_visitor):
    visitor = new_visitor("unmix")
    visitor.page.get_by_text("Watch Det-Max do it").click()
    visitor.sees("iterate 0")
    film = visitor.page.locator(".pmf-plot").nth(1)
    first = film.evaluate("plot => plot._fullData[1].x[0]")
    visitor.page.locator(".updatemenu-button").first.click()
    expect(visitor.page.get_by_text("iterate 0")).to_have_count(0, timeout=30_000)
    visitor.page.wait_for_timeout(1000)
    assert film.evaluate("plot => plot._fullData[1].x[0]") != first


def test_compare_names_the_winner(new_visitor):
    scene = Scene("sparse", 2, sampler="uniform", n=15)
    visitor = new_visitor(f"?scene={scene.to_link()}")
    visitor.press("Compare", "link")
    visitor.page.get_by_text("Correlated sources").click()
    visitor.sees("Most accurate: Det-Max")
    expect(visitor.page.get_by_text("gave no result")).to_have_count(0)
    for page in ("Factorize", "Explore"):
        visitor.press(page, "link")
    visitor.sees("Polar domain")
    expect(visitor.page.get_by_label("Samples N", exact=True)).to_have_value("15")
    expect(visitor.page.get_by_role("combobox", name="Sampler")).to_have_value("uniform")


def test_a_lecture_fits_the_projector_and_follows_a_clicker(new_visitor):
    visitor = new_visitor("learn")
    visitor.press("Present")
    for step in STEPS:
        expect(visitor.page.get_by_role("heading", name=step.title)).to_be_visible()
        visitor.settle()
        visitor.plots(1)
        for part in (".pmf-row", "[data-testid=stAlert]"):
            expect(visitor.page.locator(part).first).to_be_in_viewport(ratio=0.99)
        bookmark = visitor.page.url
        visitor.page.keyboard.press("PageDown")
    follower = new_visitor(bookmark.removeprefix(visitor.address + "/"))
    expect(follower.page.get_by_role("heading", name=STEPS[-1].title)).to_be_visible()


def test_a_figure_of_the_paper_opens_in_explore(new_visitor):
    visitor = new_visitor("learn")
    visitor.choose("Step", "The paper's figures")
    visitor.press("Open in Explore")
    visitor.sees("Recovery is guaranteed")
    visitor.sees("NMF.SS.ii holds")


def test_the_wheel_serves_every_page_from_a_deep_link(new_visitor, tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "site", "zip")
    command = [sys.executable, "-m", "pmfviz", "--no-browser", "--port"]
    with serving(command, tmp_path, PYTHONPATH=str(tmp_path / "site")) as (address, _):
        visitor = new_visitor("learn", at=address)
        for title, words in {
            "Learn": "Your turn",
            "Unmix": "Your unmixing",
            "Factorize": "Press Run",
            "Compare": "Press Run",
            "Check data": "Upload a table",
            "Explore": "Polar domain",
        }.items():
            visitor.press(title, "link")
            visitor.sees(words)
