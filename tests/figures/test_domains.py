import numpy as np
import plotly.graph_objects as go
import pytest
from truths import same_rows

import pmfviz as pv
from pmfviz.geometry.named import NAMES
from pmfviz.simulation.by_hand import hand_map


def drawn(figure, name):
    trace = next(trace for trace in figure.data if trace.name == name)
    points = np.column_stack([trace[axis] for axis in "xyz" if axis in trace])
    return points[np.isfinite(points).all(axis=1)]


@pytest.mark.parametrize("rank", [2, 3, 5, 20])
@pytest.mark.parametrize("name", NAMES)
def test_the_polar_picture_is_the_polar_of_the_other(name, rank):
    polytope = pv.polytope(name, rank)
    samples = pv.sample(polytope, 300, "inflated", 0, inflation=rank)
    sample, polar = pv.plot_scattering(samples, polytope, axes=(3, 1))
    centre = (drawn(sample, "MVIE").max(axis=0) + drawn(sample, "MVIE").min(axis=0)) / 2
    for primal, dual in (("P", "P*"), ("conv(S)", "conv(S)*")):
        products = drawn(polar, dual) @ (drawn(sample, primal) - centre).T
        np.testing.assert_allclose(products.max(axis=1), 1, atol=1e-6)


@pytest.mark.parametrize("rank", [2, 3, 6])
@pytest.mark.parametrize("count", [1, 2, 3])
def test_an_unbounded_polar_is_labelled_and_the_failure_marked(rank, count):
    cube = pv.polytope("antisparse", rank)
    samples = np.random.default_rng(0).random((count, rank))
    figures = pv.plot_scattering(samples, cube, pv.check_scattering(samples, cube))
    assert "unbounded" in figures[1].layout.title.subtitle.text
    assert all(len(drawn(figure, "gap")) for figure in figures)


def test_a_polytope_is_drawn_alone():
    figure = pv.plot_polytope(pv.Polytope.parse("0 <= x <= 2; 0 <= y <= 4"))
    assert {trace.name for trace in figure.data} == {"P", "MVIE", "contacts"}
    assert same_rows(drawn(figure, "contacts"), [[0, 2], [2, 2], [1, 0], [1, 4]])


def test_a_factorization_is_drawn():
    ball = pv.polytope("sparse", 3)
    data = pv.mix(pv.sample(ball, 60, "scattered", 0), 5, seed=0).data
    fit = pv.factorize(data, ball)
    mixtures, sources = pv.plot_factorization(data, fit, ball)
    assert isinstance(mixtures, go.Figure)
    np.testing.assert_allclose(drawn(sources, "samples"), fit.unmixed)


@pytest.mark.parametrize("angle", range(0, 360, 45))
def test_the_badge_leans_away_from_the_nearest_edges(angle):
    square, way = pv.polytope("antisparse", 2), hand_map(angle + 10)
    samples = np.array([[0.5, -1], [0.5, 1], [-9, 1], [-9, -1]]) @ way.T * 0.1
    figure = pv.plot_scattering(samples, square, pv.check_scattering(samples, square))[0]
    (badge,) = figure.layout.annotations
    assert badge.ax * badge.x < 0
    assert badge.ay > 0 or badge.y < 0.6  # pixels count downwards


def test_the_samples_that_are_drawn_do_not_depend_on_their_order():
    square = pv.polytope("antisparse", 2)
    samples = pv.sample(square, 30_000, seed=0)
    first, second = (pv.plot_scattering(rows, square)[0] for rows in (samples, samples[::-1]))
    np.testing.assert_array_equal(drawn(first, "samples"), drawn(second, "samples"))
