"""Check data's linked views, on the example that it opens with."""

from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import pmfviz as pv
from pmfviz.simulation.landscape import landscape

CLOUD, PROFILES, MAPS = range(3)
TRACE = """([side, name]) => {
    const plot = document.querySelectorAll(".pmf-plot")[side];
    const trace = plot._fullData.find(each => each.name === name);
    return [trace.x, trace.y].map(values => Array.from(values));
}"""
SAMPLE = """() => {
    const sheet = document.querySelector(".pmf-sample:not([hidden])");
    return sheet?.data && Array.from(sheet.data.find(each => each.name === "measured").y);
}"""


@pytest.fixture
def visitor(new_visitor):
    visitor = new_visitor("check_data")
    visitor.sees("3 components")
    visitor.handle("corner", 0)
    visitor.plots(3)
    return visitor


def trace(visitor, side, name):
    return np.array(visitor.page.evaluate(TRACE, [side, name]), dtype=float).T


def rings(visitor, view):
    """Where on the screen the pointed sample is marked."""
    circles = visitor.page.locator(f".st-key-board-{view} .pmf-pointed circle")
    circles.first.wait_for(state="attached")
    boxes = [circle.bounding_box() for circle in circles.all()]
    return np.array([[box["x"] + box["width"] / 2, box["y"] + box["height"] / 2] for box in boxes])


def test_a_pixel_shows_its_sample_and_a_sample_its_pixel(visitor):
    page = visitor.page
    page.mouse.move(*visitor.spot(30, 12, MAPS))
    expect(page.locator(".pmf-tip:not(:empty)")).to_have_text("pixel at row 13, column 31")
    np.testing.assert_allclose(
        page.wait_for_function(SAMPLE).json_value(), landscape()[12, 30], atol=1e-6
    )
    assert len(rings(visitor, "cloud")) == 1
    page.mouse.move(5, 300)
    expect(page.locator(".pmf-pointed, .pmf-sample:not([hidden])")).to_have_count(0)
    samples = trace(visitor, CLOUD, "samples")
    page.mouse.move(*visitor.spot(*samples[np.linalg.norm(samples, axis=1).argmin()], CLOUD))
    places = rings(visitor, "amounts")
    words = page.locator(".pmf-tip:not(:empty)").inner_text().replace(",", "").split()
    assert len(places) == 4
    np.testing.assert_allclose(
        places[0], visitor.spot(int(words[5]) - 1, int(words[3]) - 1, MAPS), atol=1
    )


def test_profiles_maps_and_volume_follow_a_corner(visitor):
    names = "Component 1", "Component 2"
    before = [trace(visitor, PROFILES, name)[:, 1] for name in names]
    first, second = (np.array(visitor.handle("corner", index)) for index in (0, 1))
    pink = """canvas => {
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        return data.some((red, i) => i % 4 === 0 && red === 0xd6 && data[i + 1] === 0x47);
    }"""
    with visitor.holding(first, 0.6 * first + 0.4 * second):
        visitor.sees("Volume 0.60 × the fit's")
        canvas = visitor.page.locator(".st-key-board-amounts canvas").element_handle()
        visitor.page.wait_for_function(pink, arg=canvas)
    visitor.sees("of the samples are outside")
    after = trace(visitor, PROFILES, names[0])[:, 1]
    np.testing.assert_allclose(after, 0.6 * before[0] + 0.4 * before[1], rtol=0.03)
    visitor.press("Put the corners back")
    visitor.sees("Drag a corner")
    np.testing.assert_allclose(visitor.handle("corner", 0), first, atol=1)


def test_a_lasso_leaves_samples_out_until_it_is_undone(visitor):
    page = visitor.page
    visitor.press("Names")
    visitor.type("Component 2", "<b>mine")
    page.keyboard.press("Escape")
    page.get_by_text("Select", exact=True).click()
    page.locator(".pmf-selecting").nth(2).wait_for()
    start, *others = (
        visitor.spot(x, y, MAPS) for x, y in [(9.5, 9.5), (19.5, 9.5), (19.5, 19.5), (9.5, 19.5)]
    )
    page.mouse.move(*start)
    page.mouse.down()
    for corner in others:
        page.mouse.move(*corner)
    page.mouse.up()
    page.get_by_role("button", name="Leave out").click()
    visitor.sees("samples left out: undo")
    visitor.sees("<b>mine")
    with page.expect_download() as download:
        visitor.press("maps.zip")
    with ZipFile(download.value.path()) as archive:
        (name,) = [name for name in archive.namelist() if name.endswith("-b-mine.png")]
        holes = np.asarray(Image.open(BytesIO(archive.read(name))))[..., 1] == 0
    assert holes[10:20, 10:20].all()
    assert holes.sum() == holes[9:21, 9:21].sum()
    page.get_by_role("button", name="undo").click()
    visitor.sees("of 3,136")


def test_the_saved_model_and_the_page_unmix_another_file_alike(visitor, tmp_path):
    new = landscape(seed=1)[:4].reshape(-1, 60)
    np.savetxt(tmp_path / "new.csv", new, delimiter=",")
    with visitor.page.expect_download() as download:
        visitor.press("model.json")
    model = pv.load_model(download.value.path())
    visitor.page.get_by_text("Apply the model to another file").click()
    visitor.sees("New samples")
    visitor.upload(tmp_path / "new.csv")
    visitor.sees("224 samples unmixed")
    with visitor.page.expect_download() as download:
        visitor.press("new-factors.npz")
    np.testing.assert_allclose(
        np.load(download.value.path())["sources"], model.transform(new), atol=1e-9
    )
