"""Both scattering verdicts, beside a full Qhull hull and SCIP, which decides SS.i alone."""

import multiprocessing
import time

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


def main():
    print(
        "| Polytope | r | Samples | pmfviz | Qhull | SCIP | Lead |\n|---|---|---|---|---|---|---|"
    )
    for name in ("antisparse", "sparse", "simplex"):
        for rank, count in SIZES.items():
            polytope = pv.polytope(name, rank)
            for samples in (passing_samples(polytope, count), pv.sample(polytope, count, seed=0)):
                runs = [timed(pv.check_scattering, samples, polytope) for _ in range(3)]
                report, ours = runs[0][0], np.median([seconds for _, seconds in runs])
                limit = 40 if name == "antisparse" and report.ss1 == "holds" else 5
                points = polytope.ellipsoid.frame.to_local(samples)
                peers = [peer(function, points, limit) for function in (qhull, scip)]
                assert all(holds in (None, report.ss1 == "holds") for holds, _ in peers)
                cells = [f"{'> ' * (holds is None)}{seconds:.2g}" for holds, seconds in peers]
                fastest = min(seconds for _, seconds in peers)
                lead = f"{'> ' * (fastest == limit)}{fastest / ours:.1f}"
                row = [name, rank, report.ss2, f"{ours:.2g}", *cells, lead]
                print("|", " | ".join(map(str, row)), "|", flush=True)
    cubes = {rank: pv.polytope("antisparse", rank) for rank in (3, 12, 20)}
    for rank, samples in (
        (12, passing_samples(cubes[12], 800)),
        (20, pv.sample(cubes[20], 1000, seed=0)),
        (3, passing_samples(cubes[3], 1_000_000)),
    ):
        report, seconds = timed(pv.check_scattering, samples, cubes[rank])
        print(f"r = {rank}, N = {len(samples):,}: {report.ss2} in {seconds:.2g} s")


if __name__ == "__main__":
    main()
