import shutil
import subprocess
import sys
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pandas as pd
from driving import serving
from PIL import Image
from playwright.sync_api import expect
from truths import ROOT

import pmfviz as pv
from pmfviz.io.scenes import Scene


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
    with visitor.page.expect_download() as download:
        visitor.press("pictures.zip")
    with ZipFile(download.value.path()) as archive:
        first = Image.open(BytesIO(archive.read("1-recovered.png"))).convert("L")
    np.testing.assert_allclose(np.array(first, float), np.array(gradient, float), atol=6)


def test_from_upload_to_report_to_factors(new_visitor, tmp_path):
    data = pv.mix(pv.sample(pv.polytope("sparse", 3), 300, "scattered", 0), 6, snr=40, seed=0).data
    frame = (
        pd.DataFrame(data)
        .add_prefix("c")
        .assign(**dict.fromkeys(["<script>", "**x**", "=1+1"], "a"))
    )
    frame.to_csv(tmp_path / "private.csv", sep=";", decimal=",", index=False)
    visitor = new_visitor("check_data")
    visitor.upload(tmp_path / "private.csv")
    visitor.sees("Read 300 samples by 6 features")
    visitor.sees("3 components, each")
    visitor.sees("polytope sparse")
    stranger = new_visitor("check_data")
    stranger.sees("3 components")
    expect(stranger.page.get_by_text("private.csv")).to_have_count(0)
    with visitor.page.expect_download() as download:
        visitor.press("report.html")
    download.value.save_as(tmp_path / "report.html")
    visitor.press("Open in Factorize")
    visitor.sees("This is the fit that Check data made")
    visitor.page.get_by_role("button", name="Factors").click()
    with visitor.page.expect_download() as download:
        visitor.press("sources.csv")
    assert np.abs(pd.read_csv(download.value.path())).sum(axis=1).max() <= 1 + 1e-9
    stranger.page.goto((tmp_path / "report.html").as_uri())
    stranger.sees("Samples in the fitted polytope")
    stranger.sees("<script>")


# Notes each moment at which the last file's result is in view beside the new file's name.
WATCH = """() => {
    const visible = words => [...document.querySelectorAll("button, [data-testid=stAlert]")].some(
        e => e.textContent.includes(words) && e.checkVisibility({ visibilityProperty: true }));
    window.stale = 0;
    const look = () => {
        const old = visible("2 components") || visible("model.json");
        window.stale += visible("Remove b.npy") && old && !visible("3 components");
        requestAnimationFrame(look);
    };
    look();
}"""


def test_a_second_upload_after_a_page_change_starts_afresh(new_visitor, tmp_path):
    for name, rank, channels in (("a", 2, 5), ("b", 3, 7)):
        sources = pv.sample(pv.polytope("antisparse", rank), 400, "scattered", 0)
        np.save(tmp_path / f"{name}.npy", pv.mix(sources, channels, snr=45, seed=0).data)
    visitor = new_visitor("check_data")
    visitor.upload(tmp_path / "a.npy")
    visitor.sees("2 components, each")
    visitor.choose("Rank", "Rank: 2")
    visitor.press("Open in Factorize")
    visitor.sees("The factors miss")
    visitor.press("Check data", "link")
    visitor.sees("2 components, each")
    expect(visitor.page.get_by_role("combobox", name="Rank")).to_have_value("Rank: 2")
    visitor.page.evaluate(WATCH)
    visitor.upload(tmp_path / "b.npy")
    visitor.sees("3 components, each")
    assert visitor.page.evaluate("window.stale") == 0
    with visitor.page.expect_download() as download:
        visitor.press("model.json")
    assert pv.load_model(download.value.path()).mixing.shape == (7, 3)
    visitor.press("Factorize", "link")
    visitor.press("Remove b.npy")
    visitor.sees("Choose your files")
    visitor.press("Check data", "link")
    visitor.sees("Samples in the fitted polytope")
    expect(visitor.page.get_by_role("combobox", name="Example")).to_be_visible()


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
            "Check data": "Point at a sample",
            "Explore": "Polar domain",
        }.items():
            visitor.press(title, "link")
            visitor.sees(words)
