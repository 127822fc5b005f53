"""Both scattering verdicts, beside a full Qhull hull and SCIP, which decides SS.i alone."""

import multiprocessing
import time
from functools import partial

import numpy as np
from pyscipopt import Model, quicksum
from scipy.spatial import ConvexHull

import pmfviz as pv

SIZES = {4: 300, 6: 300, 8: 300, 10: 500}


def passing_samples(polytope, count, seed=0):
    if polytope.name != "antisparse":
        return pv.sample(polytope, count, "scattered", seed)
    return np.clip(1.5 * np.random.default_rng(seed).standard_normal((count, polytope.dim)), -1, 1)


def qhull(points):
    return -ConvexHull(points).equations[:, -1].max() > 1 - 1e-9


def scip(points):
    """Maximise |u|² over the polar, and stop at the first point outside the ball."""
    model = Model()
    model.hideOutput()
    u = [model.addVar(lb=-1.01, ub=1.01) for _ in points.T]
    square = model.addVar(ub=len(u))
    for point in points[np.linalg.norm(points, axis=1) > 0.99]:
        model.addCons(quicksum(a * x for a, x in zip(point, u, strict=True)) <= 1)
    model.addCons(square <= quicksum(x * x for x in u))
    model.setObjective(square, "maximize")
    model.setParams({"limits/primal": 1.001, "limits/dual": 1.001})
    model.optimize()
    return model.getPrimalbound() < 1.001


def timed(function, *arguments):
    start = time.perf_counter()
    return function(*arguments), time.perf_counter() - start


def peer(function, points, limit):
    """In a process of its own, since Qhull cannot be interrupted."""
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            return pool.apply_async(timed, (function, points)).get(limit)
        except multiprocessing.TimeoutError:
            return None, limit


def beside_peers():
    print(
        "| Polytope | r | Samples | pmfviz | Qhull | SCIP | Lead |\n|---|---|---|---|---|---|---|"
    )
    for name in ("antisparse", "sparse", "simplex"):
        for rank, count in SIZES.items():
            polytope = pv.polytope(name, rank)
            for samples in (passing_samples(polytope, count), pv.sample(polytope, count, seed=0)):
                runs = [timed(pv.check_scattering, samples, polytope) for _ in range(3)]
                report, ours = runs[0][0], np.median([seconds for _, seconds in runs])
                limit = 8 if name == "antisparse" and report.ss1 == "holds" else 2
                points = polytope.ellipsoid.frame.to_local(samples)
                peers = [peer(function, points, limit) for function in (qhull, scip)]
                assert all(holds in (None, report.ss1 == "holds") for holds, _ in peers)
                cells = [f"> {limit}" if holds is None else f"{took:.2g}" for holds, took in peers]
                fastest = min(seconds for _, seconds in peers)
                lead = f"> {limit / ours:.1f}" if fastest == limit else f"{fastest / ours:.1f}"
                row = [name, rank, report.ss2, f"{ours:.2g}", *cells, lead]
                print("|", " | ".join(map(str, row)), "|", flush=True)


def large_cases():
    print("\n| Cube samples | Limit | Verdict | Margin | Seconds |\n|---|---|---|---|---|")
    cube = partial(pv.polytope, "antisparse")
    uniform = pv.sample(cube(20), 1000, seed=0)
    cases = [
        ("passing", passing_samples(cube(3), 1_000_000), {}),
        ("inflated", pv.sample(cube(6), 200_000, "inflated", 0), {}),
        ("passing", passing_samples(cube(12), 800), {}),
        ("passing", passing_samples(cube(14), 1000), {}),
        ("passing", passing_samples(cube(16), 1000), {"time_limit": 60}),
        ("uniform", uniform, {}),
        ("uniform, closing in", uniform, {"time_limit": 3, "margin_within": 0.01}),
        ("inflated", pv.sample(cube(100), 20_000, "inflated", 0), {"time_limit": 1}),
    ]
    for kind, samples, options in cases:
        count, rank = samples.shape
        report, seconds = timed(partial(pv.check_scattering, **options), samples, cube(rank))
        case, limit = f"r = {rank}, N = {count:,}, {kind}", options.get("time_limit", 30)
        print(f"| {case} | {limit} | {report.ss2} | {report.margin_text} | {seconds:.2g} |")


if __name__ == "__main__":
    beside_peers()
    large_cases()
