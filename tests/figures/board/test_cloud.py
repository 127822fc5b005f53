from dataclasses import replace
from functools import cache

import numpy as np
from truths import same_rows

import pmfviz as pv
from pmfviz.diagnosis.findings import Code, Finding, Marks, Readiness
from pmfviz.figures.board.cloud import Cloud
from pmfviz.figures.board.subject import Look, Subject
from pmfviz.io.tables.table import Table, numbered_features


@cache
def diagnosed():
    rng = np.random.default_rng(0)
    shares = pv.sample(pv.polytope("simplex", 3), 5000, "inflated", seed=0)
    data = shares @ (0.1 + rng.random((3, 12))) + 0.003 * rng.standard_normal((5000, 12))
    return Table(data, tuple(numbered_features(12))), pv.diagnose(data, 3, "simplex")


def drawn(found):
    cloud = Cloud(Subject(diagnosed()[0], found.model.fit, found), (0, 1, 2))
    points = {}
    for trace in cloud.figure(Look.plain(3))["data"]:
        both = np.column_stack([trace["x"], trace["y"]])
        points.setdefault(trace["name"], []).append(both[np.isfinite(both).all(axis=1)])
    return cloud.view, points


def test_each_corner_has_its_error_region_and_the_boundary_is_where_a_profile_meets_zero():
    found = diagnosed()[1]
    view, points = drawn(found)
    for corner, region, radius in zip(
        view.matrix, points["likely error"], found.model.radius, strict=True
    ):
        np.testing.assert_allclose(np.linalg.norm(region - corner, axis=1), radius)
    profiles = view.lift(points["profiles ≥ 0"][0]) @ found.model.fit.mixing.T
    np.testing.assert_allclose(profiles.min(axis=1), 0, atol=0.02 * profiles.max())
    assert len(points["feasible"]) == 3


def test_few_samples_are_drawn_but_the_hull_is_that_of_all():
    found = diagnosed()[1]
    view, points = drawn(found)
    assert len(points["samples"][0]) < 1500
    directions = np.random.default_rng(1).standard_normal((2, 50))
    everything = found.model.fit.sources @ view.matrix
    reach = (points["conv(S)"][0] @ directions).max(axis=0)
    np.testing.assert_allclose(reach, (everything @ directions).max(axis=0), atol=0.005)


def test_what_limits_the_verdict_is_marked():
    found = diagnosed()[1]
    limits = [
        Finding(Code.BARE_FACET, Readiness.RISKY, "", marks=Marks(facets=(1,))),
        Finding(Code.EMPTY_CORNER, Readiness.RISKY, "", marks=Marks(corners=(2,))),
    ]
    view, points = drawn(replace(found, model=replace(found.model, limits=limits)))
    assert same_rows(points["bare facet"][0], view.matrix[[0, 2]])
    assert same_rows(points["empty corner"][0], view.matrix[[2]])
