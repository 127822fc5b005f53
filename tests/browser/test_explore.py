import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from truths import MIXED

from pmfviz.geometry.named import NAMES
from pmfviz.io.scenes import Scene

CUSTOM = {2: "0 <= s2 <= 1; s1 >= 0; s1 + s2 <= 2", 3: MIXED}


@pytest.mark.parametrize("rank", [2, 3])
@pytest.mark.parametrize("name", [*NAMES[:4], "Your own"])
def test_from_samples_to_verdict_to_sources(new_visitor, name, rank):
    visitor = new_visitor()
    visitor.choose("Polytope", name)
    visitor.type(*(("Inequalities", CUSTOM[rank]) if name == "Your own" else ("Dimension r", rank)))
    visitor.sees("Recovery is guaranteed")
    kind = "scatter3d" if rank == 3 else "scatter"
    visitor.press("Factorize", "link")
    visitor.press("Run")
    visitor.sees("The sources are recovered")
    finding = visitor.page.get_by_text("The sources are recovered").inner_text()
    assert float(re.search(r"SIR ([\d.]+)", finding)[1]) >= 60
    assert [plot["samples"] for plot in visitor.plots(3)[::2]] == [[kind, 100]] * 2
    visitor.press("Explore", "link")
    sample, polar = visitor.plots(2)
    assert sample["samples"] == [kind, 100]
    assert {"P*", "E*", "conv(S)*"} <= set(polar)


def test_a_facet_lights_up_its_vertex(new_visitor):
    visitor = new_visitor(f"?scene={Scene(sampler='uniform', n=3).to_link()}")
    visitor.page.mouse.move(*visitor.spot(1, 0.3))
    ring = visitor.page.locator(".pmf-overlay").nth(1).locator("circle").bounding_box()
    centre = ring["x"] + ring["width"] / 2, ring["y"] + ring["height"] / 2
    np.testing.assert_allclose(centre, visitor.spot(1, 0, plot=1), atol=3)


def test_cameras_turn_together_and_survive_changes(new_visitor):
    visitor = new_visitor(f"?scene={Scene(dim=3).to_link()}")

    def eyes():
        visitor.page.wait_for_function(
            "[...document.querySelectorAll('.pmf-plot')]"
            ".filter(p => p._fullLayout?.scene?._scene).length == 2"
        )
        script = (
            "plots => plots.map(p => Object.values(p._fullLayout.scene._scene.getCamera().eye))"
        )
        return np.array(visitor.page.locator(".pmf-plot").evaluate_all(script))

    before, box = eyes(), visitor.page.locator(".pmf-plot").first.bounding_box()
    mouse = visitor.page.mouse
    mouse.move(box["x"] + 60, box["y"] + 200)
    mouse.down()
    mouse.move(box["x"] + 200, box["y"] + 240, steps=5)
    visitor.page.wait_for_timeout(500)
    mouse.up()
    visitor.settle()
    turned = eyes()
    assert np.abs(turned - before).max() > 0.3
    np.testing.assert_allclose(turned[0], turned[1], atol=0.02)
    for label, value in (("Samples N", 150), ("Dimension r", 2), ("Dimension r", 4)):
        visitor.type(label, value)
    visitor.choose("Polytope", "sparse")
    np.testing.assert_allclose(eyes(), turned, atol=0.02)


@pytest.mark.usefixtures("chromium")
def test_a_saved_picture_has_the_angle_on_the_screen(new_visitor):
    visitor = new_visitor(f"?scene={Scene(dim=3, n=2000).to_link()}")
    visitor.choose("Polytope", "sparse")
    page, plot = visitor.page, visitor.page.locator(".pmf-plot").first

    def saved():
        plot.hover(position={"x": 30, "y": 100})
        with page.expect_download() as download:
            page.get_by_label("Save as PNG").first.click()
        return np.asarray(Image.open(download.value.path()).convert("L"), dtype=float)

    before, box = saved(), plot.bounding_box()
    page.mouse.move(box["x"] + 60, box["y"] + 200)
    page.mouse.down()
    page.mouse.move(box["x"] + 160, box["y"] + 240, steps=5)
    page.mouse.up()
    assert np.abs(saved() - before).mean() > 1


def test_back_leaves_the_page_and_undoes_no_change(new_visitor):
    visitor = new_visitor("unmix")
    visitor.press("Explore", "link")
    for count in (30, 40):
        visitor.type("Samples N", count)
    visitor.page.go_back()
    visitor.sees("Your unmixing")
    visitor.page.go_forward()
    expect(visitor.page.get_by_label("Samples N", exact=True)).to_have_value("40")


def test_a_long_check_can_be_stopped(new_visitor):
    visitor = new_visitor()
    scene = Scene(dim=16, sampler="inflated", inflation=5.0, n=3000)
    visitor.page.goto(f"{visitor.address}/?scene={scene.to_link()}")
    visitor.page.get_by_test_id("stMain").get_by_role("button", name="Stop").click()
    # Left alone, the check would run for 30 seconds.
    expect(visitor.page.get_by_text("SS.i undecided")).to_be_visible(timeout=15_000)


def test_a_damaged_link_gives_a_message(new_visitor):
    visitor = new_visitor("?scene=abc")
    visitor.sees("The link is damaged")
    visitor.sees("Recovery is guaranteed")


@pytest.mark.usefixtures("chromium")
def test_exports_and_presentation(new_visitor, tmp_path):
    visitor = new_visitor()
    page = visitor.page
    visitor.plots(2)
    page.locator(".pmf-plot").first.hover()
    for kind, start in (("SVG", b"<svg"), ("PNG", b"\x89PNG")):
        with page.expect_download() as download:
            page.get_by_label(f"Save as {kind}").first.click()
        assert download.value.path().read_bytes().startswith(start)
    page.get_by_text("Share and export").click()
    with page.expect_download() as download:
        visitor.press("Save the figures as HTML")
    download.value.save_as(tmp_path / "figures.html")
    visitor.press("Present")
    expect(page.get_by_test_id("stSidebar")).to_be_hidden()
    page.goto((tmp_path / "figures.html").as_uri())
    visitor.sees("Polar domain")


def test_duality_in_three_dimensions(new_visitor):
    visitor = new_visitor(f"?scene={Scene(dim=3, sampler='vertices', n=8).to_link()}")
    visitor.plots(2)
    polar = visitor.page.locator(".pmf-plot").nth(1)
    box, lit = polar.bounding_box(), "plot => plot.data.at(-1).z"
    # The top vertex of the polar stands straight above the middle of the picture.
    for height in range(50, 200, 5):
        visitor.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + height)
        visitor.page.wait_for_timeout(150)
        if polar.evaluate(lit) == [1]:
            break
    assert visitor.page.locator(".pmf-plot").first.evaluate(lit) == [1] * 5
