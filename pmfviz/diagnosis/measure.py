"""Numbers about a fit. What they mean for its error is for the calibration to say."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from pmfviz.arrays import Array, unit_rows
from pmfviz.diagnosis.outline import Outline, outline
from pmfviz.diagnosis.snapshot import Snapshot
from pmfviz.factorization.scores import sir

_SHARP = 0.1  # of the MVIE's radius: a sample with less noise than this always helps the outline
_UNCHANGED = 0.01
_ZERO = 1e-4  # of the largest entry of the mixing
_FLOOR = 0.05  # the share of a profile's entries that noise may have taken below its floor


@dataclass(frozen=True, eq=False)
class Angles:
    """In radians, one for each component.

    - `lever`: what a relative error of 1 in the sources would turn it by.
    - `noise`, `misfit`: what those can turn it by, out of the subspace.
    - `baseline`: what noise with a mean could have turned it by, as far as it has a floor.
    - `sensitivity`: what less weight on the volume turned it by.
    """

    lever: Array
    noise: Array
    misfit: Array
    baseline: Array
    sensitivity: Array


@dataclass(frozen=True, eq=False)
class Measures:
    """Changes of the fit are relative errors of the sources: 0.1 is an SIR of 20 dB.

    - `halves`: the usual change when only half of the samples are fitted.
    - `sensitivity`: the change when the volume's weight is cut to a fifth.
    - `correction`: the change that it took to make the mixing nonnegative.
    - `slack`: the change that nonnegativity leaves room for; 1 if the mixing is signed.
    - `noise`: of each source, over its standard deviation.
    - `misfit`: the share of the norm that is left, and `colour` how far that is from white.
    """

    halves: float
    sensitivity: float
    correction: float
    slack: float
    noise: Array
    misfit: float
    colour: float
    outline: Outline
    solved_outline: Outline  # before the mixing was made nonnegative
    angles: Angles


def measure(fit: Snapshot) -> Measures:
    def change(mixing: Array, reference: Array) -> float:
        if not np.isfinite(mixing).all():
            return 1.0
        return min(1.0, 10 ** (-sir(mixing, reference, fit.solved_sources) / 20))

    halves = [change(half, fit.solved) for half in fit.halves] or [1.0]
    spread = fit.amounts.std(axis=0) + 1e-9 * np.abs(fit.amounts).max() + 1e-300
    room = _room(fit.mixing * spread) if fit.nonnegative and len(spread) > 1 else None
    rest = fit.discarded / fit.kept[0]
    correction, shape = change(fit.mixing, fit.solved), _outline(fit, fit.unmixed)
    solved = fit.solved_sources
    if fit.cone:
        solved = solved / np.abs(solved.sum(axis=1, keepdims=True)).clip(min=1e-300)
    return Measures(
        halves=float(np.median(halves)),
        sensitivity=change(*fit.sensitivity[::-1]) if fit.sensitivity else 0.0,
        correction=correction,
        slack=1.0 if room is None else min(1.0, float(np.linalg.norm(room)) / len(room) ** 0.5),
        noise=np.linalg.norm(fit.noise * fit.noise_map, axis=1) / spread,
        misfit=float(np.linalg.norm(rest) / np.linalg.norm([*fit.kept / fit.kept[0], *rest])),
        colour=_colour(rest, len(fit.mixing), fit.count),
        outline=shape,
        solved_outline=shape if correction < _UNCHANGED else _outline(fit, solved),
        angles=_angles(fit, spread),
    )


def _outline(fit: Snapshot, sources: Array) -> Outline:
    """Without the rows that are far noisier than most, as a cone's dim ones are."""
    noise = np.linalg.norm(fit.noise * fit.noise_map.T @ fit.polytope.frame.dual, 2)
    sharp = fit.precision >= min(noise / _SHARP, np.quantile(fit.precision, 0.75) / 2)
    usual = float(noise) / max(float(np.median(fit.precision[sharp])), 1e-300)
    return outline(sources[sharp], fit.polytope, min(usual, _SHARP))


def _room(mixing: Array) -> Array:
    """Entry (k, j) is how much of profile j can be taken from profile k."""
    raised = mixing + _ZERO * mixing.max()
    room = np.array([(column[:, None] / raised).min(axis=0) for column in raised.T])
    return room - np.eye(len(room))


def _colour(rest: Array, features: int, count: int) -> float:
    """The largest of these singular values, over what it would be if they were white noise."""
    if len(rest) < 2 or rest[0] < 1e-7:
        return 1.0
    edge = 1 + (min(features, count) / max(features, count)) ** 0.5
    return max(1.0, float(rest[0] / np.sqrt(np.mean(rest**2)) / edge))


def leanings(fit: Snapshot, spread: Array) -> Array:
    """Entry (k, j) is the direction, across profile k, in which a trace of source j turns it."""
    profiles = fit.mixing.T / np.abs(fit.mixing).max() * (spread / spread.max())[:, None]
    lengths, units = np.linalg.norm(profiles, axis=1) + 1e-300, unit_rows(profiles)
    across = profiles[None] - (units @ profiles.T)[:, :, None] * units[:, None]
    return across / lengths[:, None, None]


def standard_errors(fit: Snapshot) -> Array:
    """Of the least-squares mixing (M x r) for noise of unit size, if the sources were known."""
    amounts = fit.amounts - fit.amounts.mean(axis=0) if fit.offset else fit.amounts
    size = np.abs(amounts).max() + 1e-300
    moments = (amounts / size).T @ (amounts / size) / len(amounts)
    inverse = np.linalg.inv(moments + 1e-12 * np.eye(len(moments)))
    return np.outer(fit.scales, np.sqrt(inverse.diagonal() / fit.count) / size)


def _angles(fit: Snapshot, spread: Array) -> Angles:
    (features, rank), unit = fit.mixing.shape, fit.kept[0]
    turns = np.linalg.norm(leanings(fit, spread), axis=2)
    lever = np.linalg.norm(turns, axis=1) / max(1, rank - 1) ** 0.5
    size = np.abs(fit.mixing).max()
    gains = np.linalg.norm(standard_errors(fit) * (unit / size), axis=0) / features**0.5
    gains /= np.linalg.norm(fit.mixing / size, axis=0) + 1e-300
    rest = fit.discarded / unit
    softer = [_matched_angles(each, fit.mixing) for each in fit.sensitivity[1:]] or [np.zeros(rank)]
    return Angles(
        lever=lever,
        noise=gains * np.linalg.norm(rest),
        misfit=gains * fit.count**0.5 * rest[:1].sum(),
        baseline=_baseline_angles(fit),
        sensitivity=softer[0],
    )


def _baseline_angles(fit: Snapshot) -> Array:
    """Such noise does not average out. It lifts every profile, by about its own size."""
    if not fit.nonnegative:
        return np.zeros(fit.mixing.shape[1])
    level = np.linalg.norm(fit.discarded / fit.kept[0]) * fit.kept[0] / len(fit.scales) ** 0.5
    usual = np.linalg.lstsq(fit.amounts, np.ones(len(fit.amounts)))[0].clip(min=0)
    floors = np.quantile(fit.mixing / fit.scales[:, None], _FLOOR, axis=0)
    lowered = fit.mixing - np.outer(fit.scales, np.minimum(floors, level * usual))
    return _matched_angles(lowered, fit.mixing)


def _matched_angles(other: Array, mixing: Array) -> Array:
    """For each column of `mixing`, to the column of `other` that goes with it."""
    first, second = (unit_rows(each.T / np.abs(each).max()) for each in (mixing, other))
    angles = np.arccos(np.nan_to_num(np.abs(first @ second.T)).clip(max=1))
    return angles[linear_sum_assignment(angles)]
