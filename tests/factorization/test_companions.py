import numpy as np
import pytest
from truths import signed_permutations

import pmfviz as pv
from pmfviz.simulation.by_hand import Puzzle

SQUARE = pv.polytope("antisparse", 2)


def test_scores_on_a_known_turn():
    turn = np.radians(10)
    turned = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    assert pv.sir(turned[:, ::-1] * [3, -2], np.eye(2)) == pytest.approx(
        -20 * np.log10(np.tan(turn))
    )
    assert pv.spectral_angle(turned[:, ::-1], np.eye(2)) == pytest.approx(10)


def test_correlation_defeats_ica_and_not_det_max():
    mixture = pv.mix(pv.sample(SQUARE, 3000, "correlated", 0, correlation=0.7), seed=0)
    scores = {each.method: each.sir for each in pv.compare(mixture, SQUARE, iterations=100)}
    assert scores["Det-Max"] > 30 > 15 > scores["FastICA"]
    assert "NMF" not in scores


def test_the_octagon_has_a_rival_only_when_regular():
    rival = pv.find_rival(signed_permutations(2, 2**0.5 - 1), SQUARE)
    np.testing.assert_allclose(np.abs(rival.map), 0.5**0.5, atol=1e-4)
    assert pv.find_rival(signed_permutations(2, 0.6), SQUARE) is None


def test_each_puzzle_can_be_solved():
    puzzle = Puzzle.of(pv.sample(SQUARE, 50, "scattered", 0), SQUARE, seed=4)
    solved = puzzle.attempt(*puzzle.solution)
    assert (solved.outside, solved.determinant) == (0, pytest.approx(1))
    assert puzzle.attempt(0, 0, 3, 3).outside > 0
