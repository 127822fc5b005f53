import numpy as np
import pytest

from pmfviz.figures.unmixing import det_max_film
from pmfviz.io.scenes import Scene
from pmfviz.simulation.by_hand import Puzzle


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", ["antisparse", "sparse", "nonnegative-sparse"])
def test_the_film_runs_from_the_mixture_to_the_sources_the_same_way_up(name, seed):
    scene = Scene(name)
    puzzle = Puzzle.of(scene.samples, scene.polytope, seed)
    frames = det_max_film(puzzle)["frames"]
    first, last = (np.column_stack([*frames[at]["data"][0].values()]) for at in (0, -1))
    np.testing.assert_allclose(first, puzzle.data)
    np.testing.assert_allclose(last, scene.samples, atol=1e-4)
