"""Long work asks `progress` often enough, and what it leaves behind is sound."""

import pickle
import threading

import numpy as np
import pytest
from scipy.spatial import ConvexHull

import pmfviz as pv
from pmfviz.geometry import mixing_maps, qhull, stopping
from pmfviz.geometry.caching import lazy

L1_BALL = " + ".join(f"|s{index}|" for index in range(1, 7)) + " <= 1"


@pytest.fixture(autouse=True)
def asked_at_every_checkpoint(monkeypatch):
    monkeypatch.setattr(stopping, "_REPORT_EVERY", -1)


def refuse(share):
    return False


@pytest.mark.parametrize(
    "call",
    [
        lambda ball: pv.sample(ball, 100, "inflated", progress=refuse),
        lambda ball: pv.sample(ball, 1000, "scattered", progress=refuse),
        lambda ball: pv.mvie(ball, progress=refuse),
        lambda ball: pv.symmetry(ball, progress=refuse),
        lambda ball: pv.mend(np.zeros(6), ball, progress=refuse),
        lambda ball: pv.find_rival(np.eye(6) / 2, ball, progress=refuse),
        lambda ball: ball.project(np.ones(6), progress=refuse),
    ],
)
def test_a_stopped_call_leaves_the_polytope_whole(call):
    ball = pv.Polytope.parse(L1_BALL)
    with pytest.raises(pv.Stopped):
        call(ball)
    assert len(ball.vertices) == 12


@pytest.mark.parametrize("rank", [3, 7])
def test_a_check_stopped_at_any_point_never_says_too_much(rank):
    cube = pv.polytope("antisparse", rank)
    for samples in (pv.sample(cube, 900, "scattered", 0), pv.sample(cube, 200, seed=0)):
        whole = pv.check_scattering(samples, cube)
        for patience in (0, 1, 2, 3, 5, 8, 13, 40, 90):
            answers = iter([True] * patience)
            part = pv.check_scattering(samples, cube, progress=lambda _, a=answers: next(a, False))
            assert part.ss2 in (whole.ss2, "undecided")
            assert part.margin_bounds[0] - 1e-9 <= whole.margin <= part.margin_bounds[1] + 1e-9


def test_a_stopped_guarantee_is_undecided():
    ball = pv.Polytope.parse(L1_BALL)
    report = pv.check_scattering(ball.vertices, ball)
    assert pv.guarantee(report, ball, progress=refuse).verdict == "undecided"
    assert pv.guarantee(report, ball).verdict == "holds"


def test_a_large_hull_is_the_same_and_can_be_stopped(monkeypatch):
    monkeypatch.setattr(qhull, "_QUICK_FACETS", 0)
    points = np.random.default_rng(0).standard_normal((50, 4))
    np.testing.assert_array_equal(qhull.convex_hull(points).equations, ConvexHull(points).equations)
    answers = iter([True, True])
    with stopping.watching(lambda _: next(answers, False)), pytest.raises(pv.Stopped):
        qhull.convex_hull(points)


def test_one_slow_object_does_not_hold_up_another():
    started, released = threading.Event(), threading.Event()

    class Slow:
        def __init__(self, work):
            self.work = work

        @lazy
        def value(self):
            return self.work()

    first = Slow(lambda: started.set() or released.wait(20))
    thread = threading.Thread(target=lambda: first.value)
    thread.start()
    started.wait()
    _ = Slow(released.set).value
    thread.join()
    assert first.value is True


def test_a_test_that_gave_up_is_undecided_and_is_not_run_again(monkeypatch):
    ball = pv.Polytope.parse(L1_BALL)
    report = pv.check_scattering(ball.vertices, ball)
    with monkeypatch.context() as patch:
        patch.setattr(mixing_maps, "MAX_STEPS", 1)
        assert pv.guarantee(report, ball).verdict == "undecided"
    assert pv.guarantee(report, pickle.loads(pickle.dumps(ball))).verdict == "undecided"
