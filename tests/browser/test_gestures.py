import numpy as np
import pytest
from playwright.sync_api import expect

from pmfviz.io.scenes import Scene

ALMOST = Scene(points=((1, 1), (-1, 1), (-1, -1), (0.3, -0.3)))


def opening(new_visitor, scene=ALMOST, **options):
    return new_visitor(f"?scene={scene.to_link()}", **options)


def scene_of(visitor):
    return Scene.from_link(visitor.page.evaluate("new URL(location).searchParams.get('scene')"))


def words(visitor, text):
    """Those that are on show, whether a gesture or the page has put them there."""
    return visitor.page.get_by_text(text).locator("visible=true")


def test_a_drag_flips_the_verdict_and_the_link_keeps_it(new_visitor):
    visitor = opening(new_visitor)
    with visitor.holding(visitor.handle("sample", 3), visitor.spot(1.1, -1.1)):
        expect(words(visitor, "Recovery is guaranteed")).to_have_count(1)
        expect(words(visitor, "fails")).to_have_count(0)
        assert scene_of(visitor) == ALMOST
    assert scene_of(visitor).points[3] == (1, -1)
    follower = new_visitor(visitor.page.url.removeprefix(visitor.address + "/"))
    follower.sees("Recovery is guaranteed")
    visitor.press("Undo")
    expect(words(visitor, "SS.i fails")).to_have_count(1)


def test_the_canvas_shows_the_hull_where_plotly_will(new_visitor):
    visitor = opening(new_visitor)
    painted = """(canvas, spots) => spots.map(([x, y]) => {
        const box = canvas.getBoundingClientRect(), scale = canvas.width / box.width;
        const pixel = [(x - box.x) * scale, (y - box.y) * scale, 1, 1];
        return canvas.getContext("2d").getImageData(...pixel).data[3];
    })"""
    # Both lie outside the ellipse, on either side of the hull's new edge.
    spots = [visitor.spot(0.8, 0.75), visitor.spot(0.9, -0.9)]
    with visitor.holding(visitor.handle("sample", 3), visitor.spot(0.6, -0.6)):
        inside, outside = visitor.page.locator(".pmf-paint").first.evaluate(painted, spots)
    assert inside > 0 == outside


def test_a_sample_on_a_corner_is_moved_and_deleted_and_the_corner_has_a_grip(new_visitor):
    visitor = opening(new_visitor)
    visitor.drag(visitor.spot(1, 1), visitor.spot(0.5, 0.5))
    assert scene_of(visitor).shape == "antisparse"
    np.testing.assert_allclose(scene_of(visitor).points[0], [0.5, 0.5], atol=0.02)
    for place, count in (((-1, 1), 3), ((-0.4, 0.2), 4)):
        visitor.page.mouse.dblclick(*visitor.spot(*place))
        visitor.sees(f"{count} edited samples")
        visitor.settle()
    visitor.drag(visitor.handle("grip", 0), visitor.spot(0.3, 0.3))
    assert len(scene_of(visitor).polytope.vertices) == 3


def test_a_sample_that_looks_on_the_edge_is_on_it(new_visitor):
    visitor = new_visitor("learn?step=4.+SS.i%3A+cover+the+ellipsoid")
    x, y = visitor.spot(1, -0.6)
    visitor.drag(visitor.handle("sample", 7), (x - 3, y))
    visitor.sees("Solved.")


def test_a_zoom_lasts_through_a_drag_and_can_be_undone(new_visitor):
    visitor = opening(new_visitor)
    page = visitor.page

    def wait_for_span(condition):
        page.wait_for_function(f"""() => {{
            const [low, high] = document.querySelector(".pmf-plot").layout.xaxis.range;
            return {condition};
        }}""")

    page.mouse.move(*visitor.handle("sample", 3))
    page.get_by_label("Zoom in").click()
    wait_for_span("high - low < 1.5")
    page.mouse.move(*visitor.spot(-0.3, 0.3))
    page.mouse.down()
    page.mouse.move(*visitor.spot(-0.5, 0.3), steps=4)
    page.mouse.up()
    wait_for_span("high + low > 0.3")
    visitor.drag(visitor.handle("sample", 3), visitor.spot(0.5, -0.4))
    np.testing.assert_allclose(scene_of(visitor).points[3], [0.5, -0.4], atol=0.01)
    wait_for_span("high - low < 1.5 && high + low > 0.3")
    page.get_by_label("Show the whole").click()
    wait_for_span("high - low > 2")


def test_a_sample_moves_in_the_screens_plane_and_onto_a_facet(new_visitor):
    start = Scene(dim=3, points=((0, 0, 0), (-1, -1, -1)))
    visitor = opening(new_visitor, start)
    x, y = visitor.handle("sample", 0)
    visitor.drag((x, y), (x + 30, y - 20))
    np.testing.assert_allclose(visitor.handle("sample", 0), (x + 30, y - 20), atol=3)
    eye = visitor.page.evaluate("document.querySelector('.pmf-plot')._fullLayout.scene.camera.eye")
    moved = np.array(scene_of(visitor).points[0])
    assert abs(moved @ [eye[axis] for axis in "xyz"]) < 0.02 < np.linalg.norm(moved)
    visitor.drag(visitor.handle("sample", 0), (x + 30, y - 170))
    assert scene_of(visitor).points[0][2] == 1


@pytest.mark.usefixtures("chromium")
def test_a_finger_drags_a_sample(new_visitor):
    visitor = opening(new_visitor, has_touch=True)
    screen = visitor.page.context.new_cdp_session(visitor.page)

    def touch(kind, *places):
        points = [{"x": x, "y": y} for x, y in places]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    path = np.linspace(visitor.handle("sample", 3), visitor.spot(1.1, -1.1), 6).tolist()
    touch("touchStart", path[0])
    for place in path[1:]:
        touch("touchMove", place)
    expect(words(visitor, "Recovery is guaranteed")).to_have_count(1)
    touch("touchEnd")
    expect(visitor.page.locator(".pmf-painting")).to_have_count(0, timeout=60_000)
    assert scene_of(visitor).points[3] == (1, -1)


def test_without_the_socket_a_drag_counts_when_it_ends(new_visitor):
    visitor = new_visitor("learn")
    visitor.page.add_init_script("""window.WebSocket = class extends WebSocket {
        send(message) { this.url.endsWith("gestures") ? this.close() : super.send(message); }
    }""")
    visitor.open(f"?scene={ALMOST.to_link()}")
    mouse = visitor.page.mouse
    mouse.move(*visitor.handle("sample", 3))
    mouse.down()
    mouse.move(*visitor.spot(1.1, -1.1), steps=5)
    mouse.up()
    visitor.sees("Recovery is guaranteed")


def test_a_slider_is_followed_before_it_is_let_go(new_visitor):
    visitor = new_visitor("learn")
    visitor.plots(2)
    x, y = visitor.thumb("Angle between the columns of H")
    with visitor.holding((x, y), (x - 400, y)):
        expect(words(visitor, "Solved.")).to_have_count(1)
    expect(words(visitor, "Solved.")).to_have_count(1)


def test_the_handles_of_unmix_set_its_sliders(new_visitor):
    visitor = new_visitor("unmix")
    visitor.drag(visitor.handle("handle", 1), visitor.spot(1.2, 0.3))
    stretch = visitor.page.get_by_role("slider", name="Stretch along s1")
    assert float(stretch.input_value()) == pytest.approx(2, abs=0.03)
    np.testing.assert_allclose(visitor.handle("handle", 1), visitor.spot(1.2, 0), atol=3)


def test_on_a_phone_unmix_has_its_picture_above_the_sliders(new_visitor):
    visitor = new_visitor("unmix", size=(390, 844))
    visitor.plots(1)
    expect(visitor.page.locator(".pmf-row")).to_be_in_viewport(ratio=0.99)
    assert visitor.handle("handle", 0)[1] < visitor.thumb("Turn, in degrees")[1]
