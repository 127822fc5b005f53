"""Fit the numbers in pmfviz/diagnosis/calibration.json to simulated cases with a known answer.

The first run diagnoses every case, in about 0.3 s each; later runs read them from the cache.
"""

import argparse
import json
from importlib.resources import files

import numpy as np
from calibration_cases import cached_record
from calibration_fits import RIDGE, fit_bound, fit_causes, fit_logistic, table
from diagnosis import Outcome, compare, print_families

from pmfviz.diagnosis import estimate
from pmfviz.diagnosis.assess import READY_FROM
from pmfviz.diagnosis.measure import measure
from pmfviz.diagnosis.ranks import rank_chances
from pmfviz.diagnosis.risks import Risks
from pmfviz.simulation.field.cases import CALIBRATED

# The numbers that each cause reads. A sign says which way a number may act, "=" fixes its weight
# at 1 and keeps the term from vanishing, and "!" switches the cause off.
SOURCES = {
    "sampling": "+halves -exact +edge -contact log_samples cone",
    "blur": "+sensitivity +noise +worst_body +colour cone",
    "shape": "!segment +void +body +pile -outside -contact -support -variety +halves +slack "
    "+correction +offset reach spread log_dim",
    "ends": "!solid +heap +hollow -outside +halves +slack spread cone",
}
ANGLES = {
    "sources": "+sources_angle +sources",
    "blur": "+sensitivity_angle",
    "noise": "=noise_angle",
    "misfit": "+misfit_angle",
    "baseline": "+baseline_angle",
}
TRUST = ("base", "plausibility", "soundness", "segment")
COVERED = 0.95  # of the true entries, by the intervals
SOUND = 30  # dB
FOLDS = 7


class Fit:
    """One fit of a case, measured and compared with the truth."""

    def __init__(self, record, dim, snapshot, rival):
        self.record, self.dim, self.snapshot, self.rival = record, dim, snapshot, rival
        self.measures = measure(snapshot)
        self.numbers = estimate.numbers_of(snapshot, self.measures)
        self.truth = compare(snapshot.mixing, record.mixing, record.sources)

    def chances(self, weights):
        return rank_chances(self.record.evidence, weights)

    def is_chosen(self, weights):
        return self.snapshot.polytope.dim > 1 and self.chances(weights).argmax() + 1 == self.dim


def fit_rank(records):
    """A component that lies below the noise is no lesson in reading singular values."""
    names, numbers, outcomes = list(records[0].evidence), [], []
    for record in records:
        if record.visible:
            numbers.append(table([record.evidence], names)[: record.dim])
            outcomes.append(np.arange(len(numbers[-1])) < record.dim - 1)
    return fit_logistic(np.vstack(numbers), np.concatenate(outcomes), names, RIDGE / 100)


def calibrated(records, fits):
    rank = fit_rank(records)
    known = [fit for fit in fits if fit.truth and fit.snapshot.polytope.dim > 1]
    numbers = [fit.numbers for fit in known]
    sources = fit_causes(SOURCES, numbers, np.array([fit.truth.sir for fit in known]))
    rows = [estimate.angle_numbers(f.measures, Risks.of(sources, f.numbers)) for f in known]
    true_angles = np.concatenate([fit.truth.angles for fit in known])
    angles = fit_bound(ANGLES, rows, true_angles.clip(min=estimate.SMALLEST_ANGLE))
    needed = []
    for fit, row in zip(known, rows, strict=True):
        widths = estimate.half_widths(fit.snapshot, fit.measures, estimate.bound(angles, row))
        ratios = fit.truth.misses / widths.clip(min=1e-300)
        needed.append(np.quantile(ratios, np.linspace(0.01, 0.99, 50)))
    chosen = [fit for fit in fits if fit.is_chosen(rank)]
    rows = [
        estimate.rank_numbers(f.numbers, Risks.of(sources, f.numbers), f.chances(rank).max())
        for f in chosen
    ]
    right = np.array([fit.truth is not None for fit in chosen])
    usual = np.median(table([f.numbers for f in known if f.truth.sir > SOUND], numbers[0]), axis=0)
    return {
        "rank": rank,
        "sources": sources,
        "angles": angles,
        "trust": fit_logistic(table(rows, TRUST), right, TRUST, RIDGE / 10),
        "interval": round(float(np.quantile(needed, COVERED)), 3),
        "usual": dict(zip(numbers[0], usual.round(3).tolist(), strict=True)),
    }


def left_out(records, fits):
    """The outcomes of each family, under a calibration without it; fits of rank 1 aside."""
    outcomes = {family: [] for family in CALIBRATED}
    for fold in (CALIBRATED[first::FOLDS] for first in range(FOLDS)):
        numbers = calibrated(
            [record for record in records if record.family not in fold],
            [fit for fit in fits if fit.record.family not in fold],
        )
        for fit in fits:
            if fit.record.family in fold and fit.is_chosen(numbers["rank"]):
                found = estimate.estimate(fit.snapshot, fit.measures, numbers)
                trust = estimate.rank_trust(found, fit.chances(numbers["rank"]).max(), numbers)
                confidence = found.risks.chance_below(estimate.RIGHT) * trust * (1 - fit.rival)
                if estimate.may_be_upside_down(fit.snapshot, fit.measures):
                    confidence /= 2
                outcome = Outcome.of(
                    confidence >= READY_FROM, found.error, found.intervals, fit.truth
                )
                outcomes[fit.record.family].append(outcome)
    return {family: found for family, found in outcomes.items() if family != "single"}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", help="a folder for the measured cases")
    parser.add_argument("--seeds", type=int, default=90, help="cases of each family")
    parser.add_argument("--check", action="store_true", help="print the families left out in turn")
    options = parser.parse_args()
    cases = [(family, seed) for seed in range(options.seeds) for family in CALIBRATED]
    records = [record for case in cases if (record := cached_record(options.cache, *case))]
    fits = [Fit(each, dim, *fit) for each in records for dim, fit in each.fits.items()]
    target = files("pmfviz.diagnosis").joinpath("calibration.json")
    target.write_text(json.dumps(calibrated(records, fits), indent=1) + "\n")
    if options.check:
        print_families(left_out(records, fits))
