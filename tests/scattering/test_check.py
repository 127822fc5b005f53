from itertools import permutations

import numpy as np
import pytest
from truths import MIXED, affine_map, brute_force, signed_permutations

import pmfviz as pv
from pmfviz.geometry.named import NAMES
from pmfviz.scattering import crew, explore
from pmfviz.scattering.samplers import samples_needed

EDGE = 2**0.5 - 1


@pytest.fixture(params=["hull", "boxes"])
def method(request, monkeypatch):
    """The boxes serve high dimensions; forced onto low ones they can be held against Qhull."""
    if request.param == "boxes":
        monkeypatch.setattr(explore, "_LARGEST_HULL_DIM", 0)
        monkeypatch.setattr(explore, "_CHEAP_HULL", 0)
    return request.param


def verdicts(report):
    return report.ss1, report.ss2


@pytest.mark.parametrize("rank", [2, 3, 4, 7])
@pytest.mark.parametrize("t", [0, 0.2, EDGE - 1e-5, EDGE, EDGE + 1e-5, 0.6, 1])
def test_signed_permutations_in_the_cube(rank, t, method):
    report = pv.check_scattering(signed_permutations(rank, t), pv.polytope("antisparse", rank))
    margin = min((1 + (k - 1) * t) / k**0.5 for k in range(1, rank + 1))
    assert report.margin == pytest.approx(margin, abs=1e-9)
    assert report.margin_bounds[0] <= margin + 1e-12
    assert verdicts(report) == ("holds" if t >= EDGE else "fails", "holds" if t > EDGE else "fails")


@pytest.mark.parametrize("rank", [2, 5, 9, 20])
def test_the_axes_alone(rank):
    samples = np.vstack([np.eye(rank), -np.eye(rank)])
    report = pv.check_scattering(samples, pv.polytope("antisparse", rank))
    assert report.margin == pytest.approx(rank**-0.5)
    assert (samples @ report.witness).max() == pytest.approx(rank**-0.5)


@pytest.mark.parametrize(
    ("a", "expected", "margin"),
    [(0.75, ("holds", "holds"), 1), (2 / 3, ("holds", "fails"), 1), (0.6, ("fails", "fails"), 0.8)],
)
def test_hexagons_in_the_simplex(a, expected, margin):
    samples = np.array(list(permutations((a, 1 - a, 0))))
    report = pv.check_scattering(samples, pv.polytope("simplex", 3))
    assert (verdicts(report), report.margin) == (expected, pytest.approx(margin))
    nmf = pv.check_nmf(np.vstack([samples * np.arange(1, 7)[:, None], np.zeros(3)]))
    assert (verdicts(nmf), nmf.separable) == (expected, False)
    assert nmf.purity == pytest.approx((a**2 + (1 - a) ** 2 / 2) ** 0.5)


@pytest.mark.parametrize("rank", [2, 3, 8])
@pytest.mark.parametrize("name", NAMES)
def test_vertices_hold(name, rank):
    polytope = pv.polytope(name, rank)
    assert verdicts(pv.check_scattering(polytope.vertices, polytope)) == ("holds", "holds")


@pytest.mark.parametrize("seed", range(60))
def test_verdicts_agree_with_the_full_hull_and_survive_affine_maps(seed, method):
    rng = np.random.default_rng(seed)
    polytope = pv.polytope(NAMES[seed % 5], int(rng.integers(3, 6)))
    if seed % 6 == 0:
        polytope = pv.Polytope.from_vertices(rng.standard_normal((9, 3)))
    samples = pv.sample(
        polytope, int(rng.integers(20, 200)), "inflated", rng, inflation=rng.uniform(1.2, 3)
    )
    margin, first, second = brute_force(samples, polytope)
    matrix, shift = affine_map(polytope.dim, rng)
    image = pv.Polytope.from_vertices(polytope.vertices @ matrix.T + shift)
    for points, shape in ((samples, polytope), (samples @ matrix.T + shift, image)):
        report = pv.check_scattering(points, shape)
        assert verdicts(report) == ("holds" if first else "fails", "holds" if second else "fails")
        low, high = report.margin_bounds
        assert low - 1e-8 <= margin <= high + 1e-8
        assert method == "boxes" or high - low < 1e-8
        if not first and margin:
            ellipsoid = pv.mvie(shape)
            reach = ((points - ellipsoid.center) @ report.witness).max()
            assert reach / np.linalg.norm(ellipsoid.shape @ report.witness) == pytest.approx(high)


@pytest.mark.parametrize("seed", range(6))
def test_the_boxes_find_one_shallow_cut_without_help(seed, monkeypatch):
    monkeypatch.setattr(explore, "descend_from_many", lambda *_, **__: None)
    rng, cube = np.random.default_rng(seed), pv.polytope("antisparse", 7)
    normal = rng.uniform(0.5, 1, 7)
    normals, bounds = cube.halfspaces
    depth = np.linalg.norm(normal) * (1 - 1e-6)
    cut = pv.Polytope.from_halfspaces(np.vstack([normals, normal]), np.append(bounds, depth))
    report = pv.check_scattering(cut.vertices, cube)
    assert (report.ss1, report.margin) == ("fails", pytest.approx(1 - 1e-6, abs=1e-9))


SAVERS = {
    "float32": lambda values: values.astype(np.float32),
    "six decimals": lambda values: values.round(6),
    "six digits": np.vectorize(lambda value: float(f"{value:.6g}")),
}


@pytest.mark.parametrize("saver", SAVERS)
@pytest.mark.parametrize(
    ("name", "rank"), [("sparse", 3), ("sparse", 5), ("simplex", 4), ("simplex", 8)]
)
def test_rounded_samples_still_pass(name, rank, saver):
    polytope = pv.polytope(name, rank)
    samples = pv.sample(polytope, samples_needed(polytope, "scattered") + 30, "scattered", 0)
    report = pv.check_scattering(SAVERS[saver](samples), polytope)
    assert verdicts(report) == ("holds", "holds")
    assert report.tol < 1e-4
    shrunk = polytope.ellipsoid.center + 0.9995 * (samples - polytope.ellipsoid.center)
    assert pv.check_scattering(SAVERS[saver](shrunk), polytope).ss1 == "fails"


def test_short_typed_numbers_are_exact():
    report = pv.check_scattering(signed_permutations(2, 0.4142), pv.polytope("antisparse", 2))
    assert (report.ss1, report.margin_text) == ("fails", "0.9999904")


@pytest.mark.parametrize("rank", [2, 3, 8])
def test_degenerate_samples_get_a_verdict(rank):
    line = np.linspace(-1, 1, 9)[:, None] * np.ones(rank)
    one_sided = np.random.default_rng(0).uniform(0.1, 1, (60, rank))
    for samples in (line, line[:1], np.zeros((5, rank)), one_sided):
        report = pv.check_scattering(samples, pv.polytope("antisparse", rank))
        assert (verdicts(report), report.margin) == (("fails", "fails"), pytest.approx(0, abs=1e-9))


def test_a_segment_needs_both_ends():
    segment = pv.polytope("antisparse", 1)
    assert pv.check_scattering([[-1], [1]], segment).ss2 == "holds"
    assert pv.check_scattering([[-0.5], [1]], segment).margin == 0.5


def test_a_sample_outside_fails_and_is_named():
    square = pv.polytope("antisparse", 2)
    report = pv.check_scattering(np.vstack([square.vertices, [1.01, 0]]), square)
    assert (report.ss1, report.outside.tolist(), report.witness.tolist()) == ("fails", [4], [1, 0])


def test_out_of_time_or_stopped_is_undecided():
    samples = np.clip(1.5 * np.random.default_rng(0).standard_normal((900, 14)), -1, 1)
    for options in ({"time_limit": 0.2}, {"progress": lambda share: False}):
        report = pv.check_scattering(samples, pv.polytope("antisparse", 14), **options)
        assert verdicts(report) == ("undecided", "undecided")
        assert report.margin_bounds[0] < report.margin_bounds[1] == 1


def test_a_proof_face_by_face():
    simplex = pv.polytope("simplex", 14)
    near_vertices = 0.97 * np.eye(14)[:, None] + 0.03 * np.eye(14)
    samples = near_vertices[~np.eye(14, dtype=bool)]
    assert verdicts(pv.check_scattering(samples, simplex)) == ("holds", "holds")


def test_many_samples_in_high_dimension():
    cube = pv.polytope("antisparse", 7)
    assert pv.check_scattering(pv.sample(cube, 20_000, "scattered", 0), cube).ss2 == "holds"


def test_mending_keeps_the_samples_and_passes():
    polytope = pv.Polytope.parse(MIXED)
    samples = pv.sample(polytope, 30, "uniform", 0)
    mended = pv.mend(samples, polytope)
    np.testing.assert_allclose(mended[:30], samples)
    assert len(mended) < 30 + samples_needed(polytope, "scattered")
    assert brute_force(mended, polytope)[2]


def test_samples_just_outside_say_how_far():
    square = pv.polytope("antisparse", 2)
    report = pv.check_scattering(square.vertices * (1 + np.pi * 1e-7), square)
    assert report.overshoot == pytest.approx(2**0.5 * np.pi * 1e-7)
    assert "rounding" in report.ss1_reason
    assert "rounding" not in pv.check_scattering(2 * square.vertices, square).ss1_reason


def test_the_tolerance_is_read_from_every_row():
    rng, square = np.random.default_rng(0), pv.polytope("antisparse", 2)
    samples = np.vstack([0.99912 * square.vertices, rng.uniform(-0.9, 0.9, (99_996, 2)).round(3)])
    for rows in (samples, samples[::-1], rng.permutation(samples)):
        report = pv.check_scattering(rows, square)
        assert (report.ss1, report.margin) == ("fails", pytest.approx(0.99912))


def test_coarse_proportions_are_outside_only_by_rounding():
    simplex = pv.polytope("simplex", 3)
    scattered = pv.check_scattering(pv.sample(simplex, 80, "scattered", 0).round(2), simplex)
    assert (scattered.rounded, *verdicts(scattered)) == (True, "undecided", "undecided")
    assert "rounding" in scattered.ss1_reason
    mixed = np.random.default_rng(0).dirichlet([20] * 3, 80).round(2)
    assert pv.check_scattering(mixed, simplex).ss1 == "fails"
    astray = pv.check_scattering(np.vstack([mixed, [0.5, 0.5, 0.03]]), simplex)
    assert (astray.rounded, astray.ss1) == (False, "fails")


def test_a_cone_ignores_the_scale_of_its_rows():
    rng = np.random.default_rng(0)
    separable = np.vstack([np.eye(3), rng.uniform(0, 3, (20, 3)).round(3)])
    mixed = rng.dirichlet(np.ones(3), 50).round(3)
    for samples, verdict in ((separable, "holds"), (mixed, "fails")):
        plain = pv.check_nmf(samples)
        assert (plain.ss2, plain.separable) == (verdict, verdict == "holds")
        scaled = pv.check_nmf(samples * 10 ** rng.uniform(-30, 30, (len(samples), 1)))
        assert (scaled.ss2, scaled.separable) == (plain.ss2, plain.separable)
        assert scaled.purity == pytest.approx(plain.purity)
        assert len(scaled.scaled) == len(samples)


def test_samples_that_land_on_the_origin_give_a_cone_no_direction():
    wedge = pv.Polytope.parse("2 x >= y; 2 y >= x; x + y <= 3")
    assert not pv.check_nmf(pv.sample(wedge, 300, "inflated", 0, inflation=5)).separable


def test_the_margin_closes_in_on_request():
    samples = signed_permutations(8, 0.2)
    margin = min((1 + (k - 1) * 0.2) / k**0.5 for k in range(1, 9))
    report = pv.check_scattering(samples, pv.polytope("antisparse", 8), margin_within=0.01)
    low, high = report.margin_bounds
    assert margin - 0.01 <= low <= margin
    assert high == pytest.approx(margin)


@pytest.mark.parametrize("cut", [False, True])
def test_a_proof_shared_among_processes(cut, monkeypatch):
    monkeypatch.setattr(crew, "_LEAST_DIM", 0)
    monkeypatch.setattr(crew, "_WORTH_STARTING", -1)
    monkeypatch.setattr(explore, "descend_from_many", lambda *_: None)
    samples = np.clip(1.5 * np.random.default_rng(0).standard_normal((500, 10)), -1, 1)
    if cut:
        samples = samples[samples[:, 7] + samples[:, 8] > -1.4]
    report = pv.check_scattering(samples, pv.polytope("antisparse", 10), n_jobs=2, time_limit=300)
    assert report.ss2 == ("fails" if cut else "holds")


def test_mending_a_high_cube_adds_few_samples_or_says_why_not():
    cube = pv.polytope("antisparse", 10)
    samples = pv.sample(cube, 100, seed=0)
    mended = pv.mend(samples, cube, time_limit=300)
    assert len(mended) < 300
    assert pv.check_scattering(mended, cube, time_limit=300).ss2 == "holds"
    with pytest.raises(pv.LimitError, match="10,240"):
        pv.mend(samples, cube, time_limit=0)
