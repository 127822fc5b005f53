"""The subspace of the samples that belong together.

An outlier is a sample that the subspace of the others does not explain. One that is merely far or
bright marks a corner, and stays. Copies of a row count once, so a fill row is a single outlier
however often it recurs.
"""

from dataclasses import replace

import numpy as np
import torch

from pmfviz.arrays import Array, Mask
from pmfviz.factorization.prepare.prepared import Prepared
from pmfviz.factorization.prepare.subspace import Subspace, fit_subspace, too_few_directions
from pmfviz.progress import Progress

_USUAL = 0.97  # of the distinct samples, at least, are taken to be no outliers
_FAR = 2.5  # times the usual samples' reach within the subspace
_OFF = 3.0  # times their distance from it
_ALONE = 0.5  # leverage
_FEWEST_TO_SCREEN = 50
_PROBED = 4000
_INFLUENTIAL = 0.1  # of a direction's energy, or of the residual's
_NOISIEST = 2.0  # a row with more than this gain would blur the edge of a polytope


@torch.inference_mode()
def reduce(
    prepared: Prepared,
    dim: int,
    centre: bool,
    zero_allowed: bool = False,
    progress: Progress | None = None,
) -> Subspace:
    """Reduce to `dim` directions, about the mean if `centre`.

    `zero_allowed`: the model can give a row of zeros, so such rows may be samples.
    """
    trusted, count = prepared.distinct, int(prepared.distinct.sum())
    if count < dim + centre:
        raise too_few_directions(count, dim + centre)
    subspace = whole = fit_subspace(prepared, dim, centre, trusted, progress)
    far, off = _far_and_off(subspace)
    screened = count >= max(_FEWEST_TO_SCREEN, 4 * dim) and prepared.noise != 0
    for _ in range(4 if screened else 0):
        usual = trusted & ~far & ~off
        if not _influential(subspace, subspace.inliers & ~usual):
            break
        subspace = fit_subspace(prepared, dim, centre, usual, progress)
        # If a whole direction went with them, they were the samples of a rare source.
        if subspace.gap() < min(2.0, whole.gap()) and not _explains_more(subspace, whole):
            subspace, screened = whole, False
        far, off = _far_and_off(subspace)
        if not screened:
            break
    doubtful, inliers = np.zeros_like(far), ~prepared.blank
    if count < _FEWEST_TO_SCREEN and prepared.noise != 0:
        subspace, fill = _without_fill_rows(whole, progress)
        far, off = _far_and_off(subspace)
        inliers &= ~fill
    if screened:
        inliers &= ~off
        if not _vouches(subspace, far & trusted, off):
            doubtful = inliers & far
            inliers &= ~far
    fitted = inliers & (subspace.gains <= (1e3 if prepared.cone else _NOISIEST))
    rows = prepared.order[fitted[prepared.order]]
    zeros = np.flatnonzero(prepared.zero & ~off) if zero_allowed else rows[:0]
    suspects = prepared.order[doubtful[prepared.order]]
    if centre and screened and far[zeros].any() and not _vouches(subspace, far & trusted, off):
        suspects, zeros = np.concatenate([suspects, zeros]), zeros[:0]
    inliers[zeros] = True
    return replace(
        subspace,
        inliers=inliers,
        rows=np.concatenate([zeros[:1], rows]),
        doubtful=suspects,
        noise=_noise(subspace),
    )


def _without_fill_rows(whole: Subspace, progress: Progress | None) -> tuple[Subspace, Mask]:
    """Few samples cannot tell an outlier, unless it holds one value throughout."""
    prepared, dim = whole.prepared, len(whole.axes)
    level = prepared.level & ~prepared.blank
    others = prepared.distinct & ~level
    if level.any() and others.sum() > 2 * (dim + whole.centred):
        subspace = fit_subspace(prepared, dim, whole.centred, others, progress)
        fill = level & _far_and_off(subspace)[1]
        if fill.any() and _explains_more(subspace, whole):
            return subspace, fill
    return whole, np.zeros_like(level)


def _noise(subspace: Subspace) -> float | None:
    """What the caller stated; else what was measured; else the uncertainties, which are 1 here."""
    prepared = subspace.prepared
    if prepared.noise is not None:
        return prepared.noise
    if subspace.noise is None and prepared.cells.sigma is not None:
        return 1.0
    return subspace.noise


def _far_and_off(subspace: Subspace) -> tuple[Mask, Mask]:
    """The samples that lie far out within the subspace, and those that lie off it."""
    prepared, probed = subspace.prepared, subspace.rows[:_PROBED]
    ratios = subspace.spread / subspace.spread[0].clip(min=1e-300)
    metrics = torch.stack([torch.ones_like(ratios), ratios.square()])
    reach, lengths = (metrics @ subspace.whitened.square()).sqrt_().cpu().numpy()
    reach /= np.maximum(1, subspace.gains)
    excess = np.maximum(1, lengths / max(np.median(lengths[probed]), 1e-300))
    # A row that has a direction nearly to itself says nothing of the others' subspace.
    spare = subspace.axes.shape[1] > len(subspace.axes)
    alone = spare & (np.square(reach * subspace.say) > _ALONE * len(subspace.rows))
    if prepared.cone:
        brightness = subspace.whitened[0].abs().cpu().numpy()
        reach /= np.maximum(1, brightness / max(np.median(brightness[probed]), 1e-300))
    # Misfit is in proportion to a row. Outside a cone, the usual rows must show that it is.
    growth = 1.0 if prepared.cone else _slope(excess[probed], subspace.residuals[probed])
    misses = subspace.residuals / excess**growth
    floor = 1e-6 * float(subspace.spectrum[0])
    off = misses > max(_OFF * _usual(misses[probed]), floor)
    if subspace.noise and not subspace.noise_free:
        # Noise leaves no row at the table's extreme throughout, however well that would fit.
        off |= prepared.pegged
    return alone | (reach > _FAR * _usual(reach[probed])), off


def _usual(values: Array) -> float:
    return float(np.quantile(values, _USUAL, method="lower"))


def _slope(excess: Array, residuals: Array) -> float:
    """Of log residual over log length, among the longer half of the usual rows; from 0 to 1."""
    longer = (excess > 1) & (excess <= _usual(excess)) & (residuals > 0)
    if longer.sum() < _FEWEST_TO_SCREEN or not np.ptp(excess[longer]):
        return 0.0
    lengths, misses = np.log(excess[longer]), np.log(residuals[longer])
    lengths -= lengths.mean()
    slope, error = lengths @ misses / (lengths @ lengths), misses.std() / np.linalg.norm(lengths)
    return float(np.clip(slope, 0, 1)) if slope > 3 * error else 0.0


def _influential(subspace: Subspace, suspects: Mask) -> bool:
    """Whether the subspace or its noise would change without these."""
    if not suspects.any():
        return False
    scores = subspace.whitened[:, subspace.prepared.tensor(suspects)]
    leverage = float(scores.square().sum()) / len(subspace.rows)
    energy = np.square(subspace.residuals / max(subspace.residuals.max(), 1e-300))
    share = energy[suspects].sum() / max(energy[subspace.inliers].sum(), 1e-300)
    return max(leverage, share) > _INFLUENTIAL


def _explains_more(subspace: Subspace, whole: Subspace) -> bool:
    """Whether the outliers had pushed a true direction out of the subspace."""
    return not whole.noise_free and (subspace.noise or 0.0) < (whole.noise or 0.0) / 2


def _vouches(subspace: Subspace, far: Mask, off: Mask) -> bool:
    """Whether more far samples lie in the subspace than wild ones would by chance."""
    spare = subspace.axes.shape[1] - len(subspace.axes)
    if not spare:
        return subspace.prepared.cone
    wild, tame = subspace.residuals[far & off], subspace.residuals[far & ~off]
    if not len(wild) or not len(tame):
        return True
    chance = min(1.0, tame.max() / np.median(wild)) ** spare
    return bool(len(tame) > 10 * len(wild) * chance)
