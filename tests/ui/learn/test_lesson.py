import pytest
from visiting import as_read, finding, open_page, sound

from pmfviz.ui.learn.lesson import STEPS


def at_step(number):
    app = open_page("learn", step=f"{number}. {STEPS[number - 1].title}")
    assert not app.success
    return app, app.session_state.offers


def agrees_with_the_page(frame, app):
    """What a gesture said on its way is what the page says at its end."""
    (challenge,) = frame.lines["challenge"]
    shown = [as_read(each.value) for each in app.markdown]
    readings = all(as_read(line.markdown) in shown for line in frame.lines["readings"])
    return readings and as_read(challenge.markdown) == finding(app)


@pytest.mark.parametrize(
    ("number", "label"),
    [(1, "0°"), (6, "√2 − 1"), (7, "0.75"), (8, "60°"), (9, "1,000"), (10, "25 dB")],
)
def test_a_slider_solves_its_challenge(number, label):
    app, offers = at_step(number)
    options = [*STEPS[number - 1].play.options]
    place = options.index(label)
    frame = offers.find(f"figures-step-{number}").task("slide", [place])()
    app.session_state[f"slider-step-{number}"] = place
    assert sound(app.run()).success
    assert agrees_with_the_page(frame, app)


@pytest.mark.parametrize(
    ("number", "what", "index", "place"),
    [
        (2, "vertex", 3, [0, 0]),
        (3, "vertex", 3, [-1.1, 0.7]),
        (4, "sample", 7, [0.99, -0.6]),
        (5, "sample", 0, [-0.5, 0]),
    ],
)
def test_a_drag_solves_its_challenge(number, what, index, place):
    app, offers = at_step(number)
    live = offers.find(f"domains-step-{number}")
    move = {"action": "move", "what": what, "index": index, "at": place, "reach": 0.02}
    frame = live.task("drag", move)()
    live.commit(live.gesture(move))
    assert sound(app.run()).success
    assert agrees_with_the_page(frame, app)


@pytest.mark.parametrize(
    ("number", "labels"), [(1, ["0°", "180°"]), (6, ["√2 − 1"]), (8, ["60°", "120°"])]
)
def test_only_the_right_places_solve_it(number, labels):
    play = STEPS[number - 1].play
    assert [label for label, value in play.options.items() if play.look(value).solved] == labels
