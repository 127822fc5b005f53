"""Measured mixtures with a known answer: the default fit beside each field's own tool."""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from peers import PEERS, weighted_nmf
from scipy.optimize import linear_sum_assignment
from scipy.stats import gmean

import pmfviz as pv
from pmfviz.arrays import unit_rows

OURS = "pmfviz"
BLANKED = (0.1, 0.3)
AIR_RANK = 7


def fit(data, rank, **options):
    return pv.factorize(data, pv.polytope("simplex", rank), normalize=True, **options)


def mean_angle(mixing, truth):
    """In degrees, over the true profiles, of which there may be fewer than components."""
    cosines = np.abs(unit_rows(mixing.T) @ unit_rows(truth.T).T)
    angles = np.degrees(np.arccos(cosines.clip(max=1)))
    return angles[linear_sum_assignment(angles)].mean()


def timed(method, *arguments, **options):
    """The result and its least seconds over a few runs; the first one also imports and warms up."""
    times = []
    while len(times) < 2 or (len(times) < 5 and sum(times) < 1):
        start = time.perf_counter()
        result = method(*arguments, **options)
        times.append(time.perf_counter() - start)
    return result, min(times)


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def contest(sets):
    methods = {OURS: lambda data, rank: fit(data, rank).mixing} | PEERS
    header("Set", "N x M, r", *methods)
    scores = np.empty((len(sets), len(methods), 3))
    for found, (name, (data, rank, truth)) in zip(scores, sets.items(), strict=True):
        for score, method in zip(found, methods.values(), strict=True):
            mixing, seconds = timed(method, data, rank)
            score[:] = mean_angle(mixing, truth), seconds, np.sum(mixing < 0)
        cells = (f"{angle:.1f}° in {seconds:.2g} s" for angle, seconds, _ in found)
        row(f"`{name}`", "{:,} x {:,}, {}".format(*data.shape, rank), *cells)
    angles, seconds, negative = scores.T
    times = seconds / seconds[list(methods).index("pyMCR")]
    row("Mean angle", "", *(f"{angle:.2f}°" for angle in angles.mean(axis=1)))
    leads = [(own - np.delete(angles, k, 0).min(axis=0)).max() for k, own in enumerate(angles)]
    row("Most behind the best other", "", *(f"{lead:.1f}°" for lead in leads))
    row("Negative entries", "", *(f"{count:,.0f}" for count in negative.sum(axis=1)))
    row("Time over pyMCR's, geometric mean", "", *(f"{time:.2f}" for time in gmean(times, axis=1)))


def blanking(sets):
    header("Set", "Whole", *(f"{share:.0%} blanked" for share in BLANKED))
    for name, (data, rank, truth) in sets.items():
        lots, cells = np.random.default_rng(0).random(data.shape), []
        for share in (0, *BLANKED):
            found = fit(np.where(lots < share, np.nan, data), rank)
            cells.append(f"{mean_angle(found.mixing, truth):.1f}°, {found.status}")
        row(f"`{name}`", *cells)


def air_quality(folder):
    header("Site", "N x M", f"Q per cell, {OURS}", "Weighted NMF", "Ratio")
    for path in sorted(folder.glob("*con.*")):
        data, sigma = (
            pd.read_csv(path.with_name(name), sep=None, engine="python", index_col=0)
            .dropna(how="all")
            .to_numpy(dtype=float)
            for name in (path.name, path.name.replace("con.", "unc."))
        )
        found, our_time = timed(fit, data, AIR_RANK, sigma=sigma)
        (sources, mixing), their_time = timed(weighted_nmf, data, sigma, AIR_RANK)
        ours, theirs = (
            np.mean(((data - rebuilt) / sigma) ** 2)
            for rebuilt in (found.reconstruction, sources @ mixing.T)
        )
        row(
            path.stem.removeprefix("Dataset-")[: -len("_con")],
            "{:,} x {:,}".format(*data.shape),
            f"{ours:.2f} in {our_time:.2g} s, {found.status}",
            f"{theirs:.2f} in {their_time:.2g} s",
            f"{ours / theirs:.2f}",
        )


def read_sets(folder):
    sets = {}
    for path in sorted(folder.glob("*.npz")):
        with np.load(path) as stored:
            sets[path.stem] = stored["data"], int(stored["rank"]), stored["mixing"]
    return sets


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", metavar="DATA", type=Path, help="holds measured/ and air/")
    folder = parser.parse_args().data
    if not (sets := read_sets(folder / "measured")):
        parser.error(f"{folder / 'measured'} holds no .npz file.")
    contest(sets)
    blanking(sets)
    air_quality(folder / "air")
