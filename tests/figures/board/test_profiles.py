import numpy as np
import pytest

import pmfviz as pv
from pmfviz.figures.board.curves import peaks
from pmfviz.figures.board.naming import Names
from pmfviz.figures.board.profiles import Profiles, distinguishing
from pmfviz.figures.board.subject import Look, Subject
from pmfviz.io.tables.table import Table


@pytest.mark.parametrize(
    ("names", "own", "shared"),
    [
        (
            ["Na in the soil (mg/kg)", "Mg in the soil (mg/kg)"],
            ["Na", "Mg"],
            "… in the soil (mg/kg)",
        ),
        (
            ["Share of fine sand dried", "Share of clay dried"],
            ["fine sand", "clay"],
            "Share of … dried",
        ),
        (
            ["a very long name here", "a very long name here too"],
            ["here", "here too"],
            "a very long name …",
        ),
        (["Cu ppm", "Zn ppm"], ["Cu ppm", "Zn ppm"], ""),
        (["a very long name here", ""], ["a very long name here", ""], ""),
    ],
)
def test_long_names_keep_what_tells_them_apart(names, own, shared):
    assert distinguishing(names) == (own, shared)


def profiles_of(mixing, **fields):
    shape = pv.polytope("simplex", 2)
    data = pv.sample(shape, 40, "scattered", seed=0) @ mixing.T
    table = Table(data, tuple(f"f{index}" for index in range(len(mixing))), **fields)
    return Profiles(Subject(table, pv.factorize(data, shape))).figure(Look.plain(2))


def test_the_numeric_axis_labels_the_chart():
    axis = np.array([900.5, 700.25, 400.0])
    figure = profiles_of(np.array([[1, 3], [2, 1], [4, 1.0]]), axis=axis, axis_name="λ <nm>")
    assert figure["data"][0]["x"].tolist() == sorted(axis)
    assert figure["layout"]["xaxis"]["title"]["text"] == "λ &lt;nm&gt;"


def test_features_in_mixed_units_all_show():
    figure = profiles_of(np.array([[1e4, 3e4], [2, 1], [4e-3, 1e-3]]))
    heights = np.maximum(figure["data"][0]["y"], figure["data"][1]["y"])
    assert heights.min() > heights.max() / 3


def test_a_long_curve_keeps_its_spikes():
    values = np.random.default_rng(0).random(100_003)
    values[[17, 50_001, 100_002]] = 5, -5, 7
    kept = peaks(values)
    assert len(kept) < 1500
    assert {17, 50_001, 100_002} <= set(kept)


def test_a_name_follows_its_profile_and_no_other():
    rng = np.random.default_rng(0)
    mixing = rng.standard_normal((30, 3))
    names = Names({0: "soil", 1: "water", 2: "tree"}, mixing, np.arange(30))
    features = np.arange(5, 30)
    later = np.column_stack([rng.standard_normal(30), -2 * mixing[:, 2], mixing[:, 0]])
    assert names.carried_to(later[features], features) == {1: "tree", 2: "soil"}
