"""From the measured numbers to the likely error, by the calibration on simulated truth."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, logit

from pmfviz.arrays import Array, unit_rows
from pmfviz.diagnosis.measure import Measures, leanings, standard_errors
from pmfviz.diagnosis.risks import Numbers, Risks, weighted_sum
from pmfviz.diagnosis.snapshot import Snapshot

RIGHT = 0.1  # the relative error at an SIR of 20 dB
USELESS = 10**-0.5  # and at 10 dB
BOUND = 0.9  # the chance that a bound holds
_EVEN_EDGE = 0.5  # the shell is half as deep as the body
_LOOSE = 1.75  # times the size: a mirror image that must be this much larger is no rival
_MISSED = 4  # samples that even blends would put in a corner: so many are not missing by chance
_PILED = 0.09  # the depth of a facet's shell beyond the noise; even blends give twice as much
_MIRRORED = 0.7  # the relative error of a mirror image
_WIDE_CONTACT = 0.4
SMALLEST_ANGLE = np.radians(0.01)  # the calibration tells no smaller ones apart


@dataclass(frozen=True, eq=False)
class Estimate:
    """If the rank and the model are right. `risks` are those of the sources' relative error."""

    numbers: dict[str, float]
    risks: Risks
    error: Array  # degrees
    radius: Array
    intervals: tuple[Array, Array]


def estimate(fit: Snapshot, found: Measures, calibrated: Numbers) -> Estimate:
    numbers = numbers_of(fit, found)
    risks = Risks.of(calibrated["sources"], numbers)
    angles = bound(calibrated["angles"], angle_numbers(found, risks))
    if may_be_upside_down(fit, found):
        angles = np.maximum(angles, np.arctan(_MIRRORED * found.angles.lever))
    # A corner moves by as much of its edges as its profile takes in of the others.
    relative = np.minimum(angles / (found.angles.lever + 1e-300), 2 * risks.quantile(BOUND))
    widths = calibrated["interval"] * half_widths(fit, found, angles)
    intervals = fit.mixing - widths, fit.mixing + widths
    if fit.nonnegative:
        intervals = intervals[0].clip(min=0), intervals[1]
    return Estimate(numbers, risks, np.degrees(angles), 2**0.5 * relative.clip(max=1), intervals)


def numbers_of(fit: Snapshot, found: Measures) -> dict[str, float]:
    """On the scales in which they enter the calibration, and within the range that it has seen."""
    shape, dim = found.outline, fit.polytope.affine_dim
    pile = _log((shape.shell / (shape.body + 1e-2)).max(), 0.1)
    numbers = {
        "halves": _log(found.halves, 1e-4),
        "sensitivity": _log(found.sensitivity, 1e-3),
        "correction": _log(found.correction, 1e-2),
        "slack": _log(found.slack, 3e-3),
        "noise": _log(_rms(found.noise), 1e-3),
        "colour": _log(found.colour, 1, 10),
        "edge": _log(_rms(shape.edge), 1e-3, 3),
        "body": _log(_rms(shape.body), 1e-2, 3),
        "worst_body": _log(shape.body.max(), 1e-2, 3),
        "contact": _log(shape.contact.min(), 0.03, 2),
        "void": shape.void.max().clip(-0.1, 0.7),
        "pile": pile,
        "support": _log(shape.support.mean(), 0.3, 4),
        "hollow": shape.hollow,
        # A pile beyond what an even edge shows, and not one of a few groups.
        "heap": min(0, pile - np.log(_EVEN_EDGE)) * (1 - shape.hollow) ** 2,
        "reach": np.clip(shape.reach, 0, 1.5),
        "spread": _log(shape.spread, 0.1, 2),
        "variety": _log(shape.variety, 0.02),
        "outside": shape.outside,
        "log_dim": np.log(dim),
        "log_samples": _log(fit.count, 10, 5000),
        "segment": dim == 1,
        "solid": dim > 1,
        # Any two samples fit a segment exactly, and a curve often fits a simplex.
        "exact": fit.exact and dim > 1 and shape.contact.min() > _WIDE_CONTACT,
        "cone": fit.cone,
        "offset": fit.offset,
    }
    return {name: float(number) for name, number in numbers.items()}


def may_be_upside_down(fit: Snapshot, found: Measures) -> bool:
    """A simplex with all its corners cut off is also its mirror image with all corners cut off.

    The samples then mark the facets of both, and only a pile on one's facets decides.
    """
    shape, dim = found.solved_outline, fit.polytope.affine_dim
    if dim == 1 or len(shape.void) != dim + 1 or dim - shape.void.sum() > _LOOSE:
        return False
    expected = len(fit.unmixed) * shape.void.min().clip(min=0) ** dim
    piled = np.median(shape.shell) < _PILED + found.noise.max()
    return bool(expected > _MISSED and not piled)


def angle_numbers(found: Measures, risks: Risks) -> dict[str, Any]:
    """With one entry for each component."""
    relative, angles = min(1.0, float(risks.quantile(BOUND))), found.angles
    turns = {
        "sources_angle": np.arctan(angles.lever * relative),
        "sensitivity_angle": angles.sensitivity,
        "noise_angle": angles.noise,
        "misfit_angle": angles.misfit,
        "baseline_angle": angles.baseline,
    }
    logs = {name: _log(angle, SMALLEST_ANGLE / 30, 3) for name, angle in turns.items()}
    return logs | {"sources": _log(relative, 1e-6)}


def bound(terms: Numbers, numbers: Numbers) -> Array:
    """In radians: the root sum of squares of what each cause can turn a profile by."""
    logs = [term["base"] + weighted_sum(term["weights"], numbers) for term in terms.values()]
    return np.linalg.norm(np.exp(logs), axis=0).clip(SMALLEST_ANGLE, np.pi / 2)


def rank_numbers(numbers: Numbers, risks: Risks, plausibility: float) -> dict[str, float]:
    """A fit at a wrong rank seldom looks sound, so a sound one speaks for its rank."""
    odds = {"plausibility": plausibility, "soundness": float(risks.chance_below(RIGHT))}
    logits = {name: float(logit(np.clip(chance, 1e-3, 1 - 1e-3))) for name, chance in odds.items()}
    return {**numbers, **logits, "base": 1.0}


def rank_trust(found: Estimate, plausibility: float, calibrated: Numbers) -> float:
    """The chance that the rank is right, now that its fit has been seen."""
    numbers = rank_numbers(found.numbers, found.risks, plausibility)
    return float(expit(weighted_sum(calibrated["trust"], numbers)))


def half_widths(fit: Snapshot, found: Measures, angles: Array) -> Array:
    """M x r: each profile's bound, shared out over the features as its error is likely to be."""
    across = np.linalg.norm(leanings(fit, fit.amounts.std(axis=0) + 1e-300), axis=1)
    off = np.minimum(1, 2 * found.angles.noise / angles)[:, None]
    even = unit_rows(standard_errors(fit).T / fit.scales.max())
    # Misfit and a wrong scale add a little everywhere.
    shares = unit_rows(np.hypot(unit_rows(across) * (1 - off**2) ** 0.5, even * off.clip(min=0.3)))
    size = np.abs(fit.mixing).max()
    return shares.T * (
        np.tan(angles.clip(max=1)) * size * np.linalg.norm(fit.mixing / size, axis=0)
    )


def _rms(values: Array) -> float:
    return float(np.sqrt(np.mean(values**2)))


def _log(value: Any, lowest: float, highest: float = 1.0) -> Any:
    return np.log(np.clip(np.nan_to_num(value, nan=highest), lowest, highest))
