"""Fit the numbers in pmfviz/diagnosis/calibration.json to simulated cases with a known answer.

    python benchmarks/calibrate.py CACHE [--seeds 120] [--write]

The first run diagnoses every case, in about 0.25 s each, and later runs read them from CACHE.
"""

import argparse
import json
from dataclasses import dataclass
from importlib.resources import files

import numpy as np
from calibration_cases import cached_record
from scipy.optimize import linear_sum_assignment, minimize
from scipy.special import expit, log_expit

import pmfviz as pv
from pmfviz.arrays import unit_rows
from pmfviz.diagnosis import estimate
from pmfviz.diagnosis.measure import measure
from pmfviz.diagnosis.risks import Risks, weighted_sum
from pmfviz.simulation.field.cases import CALIBRATED

# The numbers that each cause reads. A sign says which way a number may act; "!" switches it off.
SOURCES = {
    "sampling": "+halves -exact +edge",
    "blur": "+sensitivity +noise +worst_body cone",
    "shape": "!segment +void -contact +body +slack +halves -variety reach spread outside log_dim",
    "ends": "!solid +body +slack +halves",
}
ANGLES = {
    "sources": "+bounding_angle +likely_angle +halves_angle",
    "noise": "+noise_angle",
    "misfit": "+misfit_angle +colour",
}
TRUST = ("base", "plausibility", "soundness", "variety", "segment")
# The levels of SIR at which the error is fitted, and their weights: 20 dB matters most.
LEVELS = {
    6: 0.3,
    10: 0.6,
    14: 1,
    17: 1.5,
    20: 3,
    23: 1.5,
    26: 1,
    30: 0.7,
    36: 0.4,
    45: 0.3,
    60: 0.1,
}
ANGLE_LEVELS = np.radians(np.geomspace(0.01, 30, 14))
BOUND = 0.92  # a little over the promised 9 in 10, for families unlike these
COVERED = 0.95  # of the true entries, by the intervals
RIDGE = 1.0
OFF = -30.0


@dataclass
class Fit:
    """One fit of a case, measured and compared with the truth."""

    record: object
    dim: int
    snapshot: object
    rival: float

    def __post_init__(self):
        record, mixing = self.record, self.snapshot.mixing
        self.measures = measure(self.snapshot)
        self.numbers = estimate.numbers_of(self.snapshot, self.measures)
        self.right_rank, self.sir = mixing.shape == record.mixing.shape, -np.inf
        if self.right_rank:
            self.sir = pv.sir(mixing, record.mixing, record.sources)
            cosines = unit_rows(mixing.T) @ unit_rows(record.mixing.T).T
            angles = np.arccos(np.abs(cosines).clip(max=1))
            match = linear_sum_assignment(angles)
            self.angles = angles[match]
            scale = np.sign(cosines[match]) * np.linalg.norm(mixing, axis=0)
            self.misses = np.abs(unit_rows(record.mixing.T)[match[1]].T * scale - mixing)


def table(rows, names):
    """One column for each name. Rows whose numbers are arrays count once for each entry."""
    return np.vstack([np.column_stack(np.broadcast_arrays(*map(row.get, names))) for row in rows])


def fit_logistic(numbers, outcomes, names, ridge):
    def loss(weights):
        logits = numbers @ weights
        value = ridge * weights @ weights - log_expit(np.where(outcomes, logits, -logits)).sum()
        return value, numbers.T @ (expit(logits) - outcomes) + 2 * ridge * weights

    found = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return dict(zip(names, found.round(3).tolist(), strict=True))


def fit_causes(specs, rows, errors, levels, weights):
    """The `Risks` under which it is likeliest that these errors lie below each level or not."""
    words = [spec.split() for spec in specs.values()]
    names = [[word.lstrip("+-!") for word in each] for each in words]
    every = sorted({name for each in names for name in each})
    numbers = table(rows, every)
    columns = [numbers[:, [every.index(name) for name in each]] for each in names]
    # The switches stay as they are, and the other numbers are standardised.
    free = [np.array([word[0] != "!" for word in each]) for each in words]
    means = [x.mean(axis=0) * mask for x, mask in zip(columns, free, strict=True)]
    sizes = [np.where(mask, x.std(axis=0) + 1e-6, 1) for x, mask in zip(columns, free, strict=True)]
    designs = [
        np.column_stack([np.ones(len(x)), (x - mean) / size])
        for x, mean, size in zip(columns, means, sizes, strict=True)
    ]
    below, cuts = errors[:, None] <= levels, np.cumsum([len(each) + 2 for each in words])[:-1]

    def loss(flat):
        parts = np.split(flat, cuts)
        scores = [
            (np.log(levels) - (x @ part[1:])[:, None]) / np.exp(part[0])
            for x, part in zip(designs, parts, strict=True)
        ]
        log_below = sum(map(log_expit, scores)).clip(-500, -1e-12)
        value = -(weights * np.where(below, log_below, np.log(-np.expm1(log_below)))).sum()
        pull, slopes = -weights * np.where(below, 1, -1 / np.expm1(-log_below)), []
        for x, part, score, mask in zip(designs, parts, scores, free, strict=True):
            push, shrunk = pull * expit(-score), part[2:] * mask
            value += RIDGE * shrunk @ shrunk
            slopes += [[-(push * score).sum()], -x.T @ push.sum(axis=1) / np.exp(part[0])]
            slopes[-1][1:] += 2 * RIDGE * shrunk
        return value, np.concatenate(slopes)

    limits = {"+": (0, None), "-": (None, 0), "!": (OFF, OFF)}
    start, bounds = [], []
    for each in words:
        start += [-1, np.log(np.median(errors)) - 0.5]
        start += [{"+": 0.5, "-": -0.2, "!": OFF}.get(word[0], 0) for word in each]
        bounds += [(-1.6, 1), (None, None), *(limits.get(word[0], (None, None)) for word in each)]
    found = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return {
        cause: {
            "base": round(float(part[1] - part[2:] @ (mean / size)), 3),
            "spread": round(float(np.exp(part[0])), 3),
            "weights": dict(zip(each, (part[2:] / size).round(3).tolist(), strict=True)),
        }
        for cause, part, each, mean, size in zip(
            specs, np.split(found, cuts), names, means, sizes, strict=True
        )
    }


def fit_rank(records):
    """A component that lies below the noise is no lesson in reading singular values."""
    names, numbers, outcomes = list(records[0].evidence), [], []
    for record in records:
        if record.visible:
            numbers.append(table([record.evidence], names)[: record.dim])
            outcomes.append(np.arange(len(numbers[-1])) < record.dim - 1)
    return fit_logistic(np.vstack(numbers), np.concatenate(outcomes), names, RIDGE / 100)


def plausibility(weights, fit):
    real = np.append(expit(weighted_sum(weights, fit.record.evidence)), np.zeros(fit.dim))
    return np.prod(real[: fit.dim - 1]) * (1 - real[fit.dim - 1])


def calibrated(records, fits):
    rank = fit_rank(records)
    known = [fit for fit in fits if fit.right_rank and fit.snapshot.polytope.dim > 1]
    errors = 10 ** (-np.array([fit.sir for fit in known]) / 20)
    levels, weights = 10 ** (-np.array([*LEVELS]) / 20), np.array([*LEVELS.values()])
    sources = fit_causes(SOURCES, [fit.numbers for fit in known], errors, levels, weights)
    risks = {id(fit): Risks.of(sources, fit.numbers) for fit in fits}
    rows = [estimate.angle_numbers(fit.measures, fit.numbers, risks[id(fit)]) for fit in known]
    angles = fit_causes(ANGLES, rows, np.concatenate([f.angles for f in known]), ANGLE_LEVELS, 0.3)
    needed = []
    for fit, row in zip(known, rows, strict=True):
        bound = Risks.of(angles, row).quantile(BOUND).clip(estimate.SMALLEST_ANGLE, np.pi / 2)
        ratios = fit.misses / estimate.half_widths(fit.snapshot, fit.measures, bound).clip(1e-300)
        needed.append(np.quantile(ratios, np.linspace(0.025, 0.975, 20)))
    chosen = [fit for fit in fits if fit.dim == likeliest(rank, fit)]
    rows = [estimate.rank_numbers(f.numbers, risks[id(f)], plausibility(rank, f)) for f in chosen]
    right = np.array([fit.right_rank for fit in chosen])
    sound = [fit.numbers for fit in known if fit.sir > 30]
    used = sorted({name for cause in sources.values() for name in cause["weights"]})
    return {
        "rank": rank,
        "sources": sources,
        "angles": angles,
        "trust": fit_logistic(table(rows, TRUST), right, TRUST, RIDGE / 10),
        "bound": BOUND,
        "interval": round(float(np.quantile(needed, COVERED)), 3),
        "usual": dict(
            zip(used, np.median(table(sound, used), axis=0).round(3).tolist(), strict=True)
        ),
    }


def likeliest(weights, fit):
    real = expit(weighted_sum(weights, fit.record.evidence))
    return int((np.cumprod(np.append(1, real)) * np.append(1 - real, 1)).argmax()) + 1


def load(cache, seeds):
    found = (cached_record(cache, family, seed) for seed in range(seeds) for family in CALIBRATED)
    records = [record for record in found if record]
    return records, [Fit(each, dim, *fit) for each in records for dim, fit in each.fits.items()]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", help="a folder for the measured cases")
    parser.add_argument("--seeds", type=int, default=120, help="cases of each family")
    options = parser.parse_args()
    numbers = calibrated(*load(options.cache, options.seeds))
    target = files("pmfviz.diagnosis").joinpath("calibration.json")
    target.write_text(json.dumps(numbers, indent=1) + "\n")
