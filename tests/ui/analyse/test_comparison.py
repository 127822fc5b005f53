import pytest
from visiting import as_read, finding, open_page, press, sound

from pmfviz.io.scenes import Scene

SPOILT = {"factorize:snr": 0, "compare:From Explore:snr": 0, "compare:From Explore:condition": 1000}


def quick(case):
    return {"case": case, f"compare:{case}:iterations": 100}


def settings(app):
    return next(as_read(each.value) for each in app.main.caption if "iterations" in each.value)


def scores(figures):
    bars = figures[-2]["data"][0]
    return dict(zip(bars["y"], bars["x"], strict=True))


@pytest.mark.parametrize(
    ("case", "recovering"),
    [
        ("Correlated sources", {"Det-Max"}),
        ("Independent sources", {"Det-Max", "FastICA"}),
        ("No pure samples", {"Det-Max"}),
        ("Far from the facets", set()),
    ],
)
def test_a_ready_case_makes_its_point_whatever_is_set_elsewhere(case, recovering, figures):
    app = open_page("compare", Scene(sampler="uniform", n=15), **quick(case), **SPOILT)
    usable = {name for name, sir in scores(figures).items() if sir >= 20}
    assert usable - {"Projected ascent", "Alternating"} == recovering
    assert bool(app.success) == bool(recovering)
    assert "no noise" in settings(app)


def test_a_result_goes_when_its_inputs_change():
    app = press(open_page("compare", **quick("From Explore")), "Run")
    assert "Det-Max" in finding(app)
    sound(app.select_slider(key="compare:From Explore:snr").set_value(10).run())
    assert finding(app).startswith("Press Run")
    assert "10 dB" in settings(app)
