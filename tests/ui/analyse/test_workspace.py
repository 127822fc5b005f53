from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from visiting import finding, open_page, press, sound

import pmfviz as pv
from pmfviz.figures.board.subject import Selection
from pmfviz.io.files import File
from pmfviz.io.tables.table import Table
from pmfviz.ui.analyse.uploads import Loaded
from pmfviz.ui.analyse.workspace import Workspace


def upload(data):
    stream = BytesIO()
    np.save(stream, data)
    return [File("data.npy", stream.getvalue())]


def blends(rank, seed=0):
    rng = np.random.default_rng(seed)
    shares = pv.sample(pv.polytope("simplex", rank), 256, "scattered", seed)
    return shares @ (0.2 + rng.random((rank, 8))) + 1e-3 * rng.standard_normal((256, 8))


def space_of(app):
    return app.session_state["workspace:upload"]


def labels(app):
    return [each.label for each in app.button]


def test_leaving_out_counts_in_the_table_as_read_and_can_be_undone():
    values = np.arange(768.0).reshape(256, 3)
    space = Workspace(Loaded("a", Table(values, ("x", "y", "z"), sigma=-values), {}), False)
    for selection in (Selection.of([0, 2], [0]), Selection.of([0, 1], [1])):
        space.selection = selection
        space.leave_out()
    assert (space.left_out.rows.tolist(), space.rest.names) == ([0, 1, 2, 3], ("y",))
    np.testing.assert_array_equal([space.rest.values, -space.rest.sigma], [values[4:, 1:2]] * 2)
    assert space.rest.labels["sample read"][0] == 5
    space.choices["image"] = True
    assert space.table.pixels[:6, 0].tolist() == [-1, -1, -1, -1, 0, 1]
    space.undo()
    assert (space.left_out.rows.tolist(), space.rest.names) == ([0, 2], ("y", "z"))


def test_no_choice_carries_over_to_the_next_file():
    app = open_page("check_data", **{"files:table": upload(blends(3))})
    sound(app.selectbox(key="choice:rank").set_value(2).run())
    assert space_of(app).found.rank == 2
    space_of(app).selection = Selection.of(features=[0])
    press(app.run(), "Leave out 1 feature")
    app.toggle(key="choice:known").set_value(True).run()
    app.session_state["files:table"] = upload(blends(3, seed=1))
    assert "3 components" in finding(app.run())
    assert space_of(app).rest.values.shape == (256, 8)


@pytest.mark.parametrize(
    ("change", "shape"),
    [({"columns": {1: "ignored"}}, (254, 6)), ({"rows": {9: "ignored"}}, (255, 8))],
)
def test_what_was_left_out_outlives_a_new_reading_of_the_same_samples(change, shape):
    app = open_page("check_data", **{"files:table": upload(blends(3))})
    space_of(app).selection = Selection.of(rows=[3, 5], features=[4])
    press(app.run(), "Leave out 2 samples and 1 feature")
    choices = app.session_state["read:table"].choices
    choices.options = replace(choices.options, **change)
    rest = space_of(sound(app.run())).rest
    assert (rest.values.shape, "column 5" in rest.names) == (shape, "rows" in change)
    assert len(app.toast) == ("rows" in change)


def test_factorize_takes_over_the_fit_the_image_and_the_names():
    app = open_page("check_data", **{"files:table": upload(blends(3))})
    app.toggle(key="choice:image").set_value(True).run()
    app.text_input(key="name:1").set_value("soil").run()
    press(app, "Open in Factorize")
    assert finding(app).startswith("The factors miss")
    assert "fit" not in app.session_state["work"]
    assert app.toggle(key="choice:image").value
    assert app.text_input(key="name:1").value == "soil"


def test_unsuitable_data_is_not_sent_on_to_factorize():
    cloud = np.random.default_rng(0).standard_normal((1000, 3))
    app = open_page("check_data", **{"files:table": upload(pv.mix(cloud, 8, snr=35, seed=0).data)})
    assert space_of(app).found.verdict == "unsuitable"
    assert "Open in Factorize" not in labels(app)


def test_gaps_and_the_sign_of_the_profiles_reach_the_fit_on_both_pages():
    data = blends(3)
    data[::7, 2] = np.nan
    app = open_page("check_data", **{"files:table": upload(data)})
    sound(app.selectbox(key="choice:signs").set_value("any sign").run())
    assert space_of(app).found.model.fit.model.settings.nonnegative is False
    press(app, "Open in Factorize")
    app.switch_page("pages/factorize.py").run()
    app.selectbox(key="choice:signs").set_value("nonnegative").run()
    fit = press(app, "Run").session_state["work"]["fit"].job.result()
    assert fit.model.settings.nonnegative is True
    np.testing.assert_allclose(fit.reconstruction, blends(3), atol=0.02)
