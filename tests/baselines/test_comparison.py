import numpy as np
import pytest

import pmfviz as pv
from pmfviz.baselines.outcomes import Outcome, matched_sources, worst_pair
from pmfviz.figures.comparison import decibels, duration, error_figure, score_figure

CUBE = pv.polytope("antisparse", 4)
MIXTURE = pv.mix(pv.sample(CUBE, 20_000, "uniform", 0), 6, condition=5, snr=10, seed=0)


def turned(first, second, degrees):
    """The true mixing with two sources turned into each other, reordered and rescaled."""
    turn, angle = np.eye(4), np.radians(degrees)
    turn[np.ix_([first, second], [first, second])] = [
        [np.cos(angle), -np.sin(angle)],
        [np.sin(angle), np.cos(angle)],
    ]
    return (MIXTURE.mixing @ turn)[:, ::-1] * [3, -1, 0.1, 2]


@pytest.mark.parametrize("pair", [[0, 1], [1, 3], [2, 3]])
@pytest.mark.parametrize("degrees", [0.5, 10, 35])
def test_a_picture_shows_the_plane_and_size_of_the_error(pair, degrees):
    mixing, truth = turned(*pair, degrees), MIXTURE.sources
    found = matched_sources(MIXTURE, mixing)
    assert worst_pair(truth, found) == pair
    chord = 2 * np.sin(np.radians(degrees) / 2)
    assert np.std((found - truth)[:, pair]) / truth.std() == pytest.approx(chord, rel=0.02)


def test_the_drawn_lines_grow_as_the_score_falls():
    mixings = [turned(2, 3, 2), turned(0, 1, 10), turned(1, 3, 30)]
    outcomes = [
        Outcome(str(index), 1, mixing, pv.sir(mixing, MIXTURE.mixing, MIXTURE.sources))
        for index, mixing in enumerate(mixings)
    ]
    lines = [t for t in error_figure(MIXTURE, CUBE, outcomes)["data"] if t["name"] == "errors"]
    lengths = [np.nansum(np.hypot(np.diff(t["x"]), np.diff(t["y"]))) for t in lines]
    assert outcomes[0].sir > outcomes[1].sir > outcomes[2].sir
    assert 0 == lengths[0] < lengths[1] < lengths[2] < lengths[3]


@pytest.mark.parametrize("scores", [(-0.2, 3), (175, 300)])
def test_the_chart_keeps_its_scale(scores):
    figure = score_figure([Outcome(str(sir), 1e-4, np.eye(2), sir) for sir in scores])
    assert figure["layout"]["xaxis"]["range"] == [0, 80]


def test_labels():
    assert [*map(decibels, (-0.2, -3.4, 59.6))] == ["0 dB", "−3 dB", "60 dB"]
    assert [*map(duration, (1e-4, 0.0234, 12.34))] == ["under 1 ms", "23 ms", "12.3 s"]


def test_fastica_on_a_flat_cloud_does_not_whiten_rounding_errors():
    simplex = pv.polytope("simplex", 3)
    mixture = pv.mix(pv.sample(simplex, 500, "uniform", 0), condition=3, seed=0)
    (outcome,) = pv.compare(mixture, simplex, ["FastICA"])
    assert np.linalg.cond(outcome.mixing) < 100


@pytest.mark.parametrize("method", ["Det-Max", "Alternating", "NMF", "PCA"])
def test_false_ends_a_comparison_without_scoring_the_method_under_way(method):
    square = pv.polytope("nonnegative-antisparse", 2)
    mixture = pv.mix(pv.sample(square, 300, "uniform", 0), nonnegative=True, seed=0)
    shares = []

    def progress(share):
        shares.append(share)
        return share < 0.5 if method == "PCA" else share <= 0.5

    outcomes = pv.compare(mixture, square, ["FastICA", method], progress=progress)
    assert [each.method for each in outcomes] == ["FastICA"]
    assert shares == sorted(shares)


def test_correlation_defeats_ica_and_not_det_max():
    square = pv.polytope("antisparse", 2)
    mixture = pv.mix(pv.sample(square, 3000, "correlated", 0, correlation=0.7), seed=0)
    scores = {each.method: each.sir for each in pv.compare(mixture, square, iterations=100)}
    assert scores["Det-Max"] > 30 > 15 > scores["FastICA"]
    assert "NMF" not in scores
