"""Det-Max with default settings, beside the published projected ascent at 10,000 iterations."""

import time
from functools import partial

import numpy as np
from grid import CELLS, make_cell
from joblib import Parallel, delayed
from memory import peak_growth

import pmfviz as pv
from pmfviz.geometry.named import NAMES
from pmfviz.scattering.samplers import samples_needed

SEEDS = 5


def run(polytope, mixture, data=None, **options):
    start = time.perf_counter()
    fit = pv.factorize(mixture.data if data is None else data, polytope, **options)
    return time.perf_counter() - start, pv.sir(fit.mixing, mixture.mixing, mixture.sources), fit


def contest(cell, seed):
    polytope, mixture = make_cell(*cell, seed)
    theirs, their_sir, fit = run(polytope, mixture, method="projected-ascent", history=True)
    ours, our_sir, _ = run(polytope, mixture)
    path = [
        pv.sir(np.linalg.pinv(w), mixture.mixing, mixture.sources) for w in fit.history.unmixing
    ]
    to_best = theirs * (np.argmax(path) + 1) / len(path)
    spoiled = mixture.data.copy()
    spoiled[:50] = 10 * spoiled.std() * np.random.default_rng(seed).standard_normal((50, 10))
    return ours, theirs, to_best, our_sir, their_sir, max(path), run(polytope, mixture, spoiled)[1]


def grid():
    # One cell at a time on each core, so that both methods have one thread.
    trials = Parallel(n_jobs=-1)(
        delayed(contest)(cell, seed) for cell in CELLS for seed in range(SEEDS)
    )
    medians = np.median(np.reshape(trials, (len(CELLS), SEEDS, -1)), axis=1)
    print("| Polytope | Correlation | SNR | ms | Baseline ms | SIR | Baseline SIR | Its best |")
    print("|---|---|---|---|---|---|---|---|")
    for (name, correlation, snr), row in zip(CELLS, medians, strict=True):
        figures = [
            f"{1e3 * row[0]:.0f}",
            f"{1e3 * row[1]:.0f}",
            *(f"{sir:.1f}" for sir in row[3:6]),
        ]
        print("|", " | ".join([name, str(correlation), str(snr or "none"), *figures]), "|")
    ours, theirs, to_best, our_sir, their_sir, _, spoiled = medians.T
    levels, lead = np.array([snr or np.inf for *_, snr in CELLS]), our_sir - their_sir
    print(f"Speed-up {np.exp(np.log(theirs / ours).mean()):.0f}")
    print(f"Speed-up against its best iterate {np.exp(np.log(to_best / ours).mean()):.0f}")
    print(f"Worst cell {lead.min():+.1f} dB; noisy cells {lead[levels < np.inf].mean():+.1f} dB")
    print(f"With outliers, the worst 30 dB cell has {spoiled[levels == 30].min():.1f} dB")


def recovered(polytope, seed):
    rng = np.random.default_rng(seed)
    count = samples_needed(polytope, "scattered") + int(rng.integers(1000))
    channels = polytope.dim + int(rng.integers(5))
    sources = pv.sample(polytope, count, "scattered", rng)
    mixture = pv.mix(sources, channels, condition=10 ** rng.uniform(0, 4), seed=rng)
    return run(polytope, mixture, mixture.data * 10 ** rng.uniform(-12, 12))[1] >= 60


def recovery():
    polytopes = [pv.polytope(name, rank) for name in NAMES for rank in range(2, 9)]
    polytopes.append(pv.Polytope.parse(pv.GALLERY["Mixed features"]))
    trials = Parallel(n_jobs=-1)(
        delayed(recovered)(p, seed) for p in polytopes for seed in range(100)
    )
    worst = np.reshape(trials, (-1, 100)).sum(axis=1).min()
    print(f"Recovered at 60 dB: {sum(trials)} of {len(trials)}; worst polytope {worst} of 100")


def scaling():
    for name, snr in (("antisparse", None), ("sparse", 30)):
        for count in (100_000, 1_000_000):
            polytope, mixture = make_cell(name, 0, snr, 0, samples=count)
            seconds = min(run(polytope, mixture)[0] for _ in range(2))
            extra = peak_growth(pv.factorize, mixture.data, polytope) / mixture.data.nbytes
            print(
                f"{name}, SNR {snr}, N = {count:,}: {seconds:.2f} s, memory {extra:.1f} x the data"
            )
        seconds, sir, _ = run(*make_cell(name, 0, None, 0, rank=20, channels=30, samples=100_000))
        print(f"{name}, r = 20, N = 100,000: {sir:.0f} dB in {seconds:.1f} s")


def starts():
    """Does adding the NNDSVD start help on nonnegative data?"""
    for init in ("random", "nndsvd"):
        results = []
        for seed in range(40):
            polytope = pv.polytope(NAMES[2 + seed % 3], 3 + seed % 5)
            sources = pv.sample(polytope, 3000, "inflated", seed, inflation=3)
            mixture = pv.mix(sources, 20, snr=35, nonnegative=True, seed=seed)
            results.append(run(polytope, mixture, init=init)[:2])
        seconds, sir = np.mean(results, axis=0)
        print(f"init={init}: {sir:.1f} dB, {1e3 * seconds:.0f} ms on average")


def gaps():
    """A cone with a tenth of its cells missing."""
    for count in (100_000, 1_000_000):
        rng, simplex = np.random.default_rng(0), pv.polytope("simplex", 4)
        amounts = rng.dirichlet([0.3] * 4, count) * rng.lognormal(0, 0.7, (count, 1))
        mixture = pv.mix(amounts, 16, snr=35, nonnegative=True, seed=rng)
        data = np.where(rng.random(mixture.data.shape) < 0.1, np.nan, mixture.data)
        seconds, sir, _ = run(simplex, mixture, data, normalize=True)
        extra = peak_growth(partial(pv.factorize, normalize=True), data, simplex) / data.nbytes
        print(
            f"Gaps, N = {count:,}: {sir:.0f} dB in {seconds:.2f} s, memory {extra:.1f} x the data"
        )


if __name__ == "__main__":
    for part in (scaling, gaps, starts, grid, recovery):
        part()
