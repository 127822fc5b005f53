import numpy as np
import pytest
from scipy.spatial import ConvexHull

import pmfviz as pv
from pmfviz.simulation.by_hand import Hand, Outcome, Puzzle, hand_map

SQUARE = pv.polytope("antisparse", 2)
PUZZLE = Puzzle.of(pv.sample(SQUARE, 100, "scattered", 0), SQUARE, 0)


def test_each_outcome():
    truth = hand_map(*PUZZLE.solution)
    assert PUZZLE.attempt(truth).determinant == pytest.approx(1)
    assert PUZZLE.attempt(truth).outcome == Outcome.SOLVED
    assert PUZZLE.attempt(hand_map(90) @ truth).outcome == Outcome.SOLVED
    assert PUZZLE.attempt(0.8 * truth).outcome == Outcome.SMALL
    assert PUZZLE.attempt(1.1 * truth).outcome == Outcome.OUTSIDE


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("name", ["antisparse", "sparse", "nonnegative-sparse"])
def test_each_puzzle_starts_open_and_can_be_solved(name, seed):
    shape = pv.polytope(name, 2)
    puzzle = Puzzle.of(pv.sample(shape, 50, "scattered", 0), shape, seed)
    assert puzzle.attempt(hand_map(*Hand())).outcome != Outcome.SOLVED
    assert puzzle.attempt(hand_map(*puzzle.solution)).outcome == Outcome.SOLVED


def test_a_blend_that_fits_as_well_as_the_truth_is_a_rival():
    diamond = Puzzle.of(pv.polytope("sparse", 2).vertices, SQUARE, 0)
    blend = diamond.attempt(1.4 * hand_map(45) @ hand_map(*diamond.solution))
    assert blend.sir == pytest.approx(0, abs=1e-6)
    assert blend.outcome == Outcome.RIVAL


@pytest.mark.parametrize(
    ("handle", "wanted"), [(0, {"turn": -170}), (1, {"wide": 2}), (2, {"shear": -1, "tall": 2})]
)
def test_a_handle_taken_to_where_a_setting_puts_it_gives_that_setting(handle, wanted):
    start = Hand(30, 0.4, 1.5, 0.7)
    goal = start._replace(**wanted)
    assert PUZZLE.dragged(start, handle, PUZZLE.handles(goal)[handle]) == pytest.approx(goal)


def test_a_large_cloud_keeps_its_hull():
    sources = pv.sample(SQUARE, 20_000, "uniform", 0)
    kept = Puzzle.of(sources, SQUARE, 0).sources
    assert len(kept) <= 1_500
    np.testing.assert_allclose(ConvexHull(kept).volume, ConvexHull(sources).volume, rtol=1e-3)
