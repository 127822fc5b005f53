"""The singular values of the weighted survey, as far as they speak of the rank."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pmfviz.arrays import Array, Indices, Mask, unit_rows
from pmfviz.diagnosis.ranks import rank_chances, rank_evidence
from pmfviz.diagnosis.result import MAX_DIAGNOSED_RANK
from pmfviz.diagnosis.risks import calibration
from pmfviz.diagnosis.study import Study, scores_of
from pmfviz.errors import InputError
from pmfviz.factorization.observations import Observations
from pmfviz.factorization.prepare.prepared import Prepared, prepare
from pmfviz.factorization.prepare.subspace import Subspace, fit_subspace

_DIRECTIONS = MAX_DIAGNOSED_RANK + 2  # one for an offset, and one to compare with
_WHOLE_ROWS = 60, 0.2  # so many rows without a gap, and this share of all, stand for the table
_FILLED = 0.6  # of a row's values: no more directions than that can be fitted to fill its gaps
_INVENTED = 0.5  # a direction that fades to this share without help was not in the data
_FEW = 20  # times the usual row's leverage
_ALONE = 0.8  # the leverage of a row that has a direction to itself
_SETTLED = 0.8
_PROBED = 2000


@dataclass(frozen=True, eq=False)
class Spectrum:
    """`values` are uncentred, over √N. Only `exact_rank` of them hold more than rounding."""

    values: Array
    exact_rank: int
    evidence: dict[str, Array]  # for the second direction, the third, and so on
    rows: Indices
    scores: Array  # of those rows
    enough: int | None = None  # so many directions fit within the stated uncertainties

    @cached_property
    def chances(self) -> Array:
        """Entry k - 1 is the chance that the signal has k directions."""
        chances = rank_chances(self.evidence, calibration()["rank"])
        if self.enough:
            # More directions may be real, and the uncertainties too cautious: an even chance.
            chances[self.enough :] /= 2
            chances[self.enough - 1] += chances[self.enough :].sum()
        return chances

    def misfit(self, dim: int) -> float:
        """The share of the norm that `dim` directions leave."""
        values = self.values / self.values[0]
        return float(np.linalg.norm(values[dim:]) / np.linalg.norm(values))

    def gain(self, dim: int) -> float:
        """The share of the norm that direction number `dim` holds."""
        values = self.values / self.values[0]
        return float(values[dim - 1] / np.linalg.norm(values))


def spectrum_of(study: Study, repeated_columns: int) -> Spectrum:
    """Where no gap settles the rank, stated uncertainties may."""
    found = _without_outliers(study, repeated_columns)
    fewer = range(1, int(found.chances.argmax()) + 1 if _merit(found) < _SETTLED else 1)
    first = bisect_left(fewer, True, key=study.fits_within_sigma)
    return replace(found, enough=fewer[first]) if first < len(fewer) else found


def _without_outliers(study: Study, repeated_columns: int) -> Spectrum:
    """An outlier brings a direction of its own, and shows as one only once that is left out."""
    prepared = study.prepared(study.may_be_a_cone)
    found = _spectrum(study, prepared.distinct, repeated_columns)
    dim = min(int(found.chances.argmax()) + 1, found.scores.shape[1])
    leverage = (np.linalg.qr(unit_rows(found.scores[:, :dim]))[0] ** 2).sum(axis=1)
    held_by_few = round(leverage[leverage > min(0.5, _FEW * leverage.mean())].sum())
    kept = prepared.distinct & study.reduced(max(1, dim - held_by_few), prepared.cone).inliers
    if prepared.cells.even and leverage.mean() < _ALONE / 4:
        kept[found.rows[leverage > _ALONE]] = False
    if np.array_equal(kept, prepared.distinct):
        return found
    return max(_spectrum(study, kept, repeated_columns), found, key=_merit)


def _merit(spectrum: Spectrum) -> float:
    """Of two spectra, the one that settles the rank. A near tie goes to the first."""
    return min(_SETTLED, spectrum.chances.max())


def _spectrum(study: Study, trusted: Mask, repeated_columns: int) -> Spectrum:
    """A gap that one weighting hides, another may show."""
    subspaces = [_leading(study, each, trusted) for each in study.weightings]
    if subspaces[0].prepared.cells.even:
        return _read(subspaces, repeated_columns, None)
    found = _read(subspaces, repeated_columns, len(subspaces[0].axes))
    # Filling from too many directions can invent one. A true one shows without any help.
    while 1 < (dim := int(found.chances.argmax()) + 1) <= len(subspaces[0].axes):
        subspaces = [_leading(study, each, trusted, dim - 1) for each in study.weightings]
        if subspaces[0].spectrum[dim - 1] > _INVENTED * found.values[dim - 1]:
            break
        found = _read(subspaces, repeated_columns, None)
    return found


def _read(subspaces: list[Subspace], repeated_columns: int, filled: int | None) -> Spectrum:
    first = subspaces[0]
    rank = max(1, min(each.numerical_rank() for each in subspaces))
    spectra = np.array([(each.spectrum[:rank] / each.spectrum[0]).numpy() for each in subspaces])
    scores = scores_of(first)[:, :rank] / float(first.spectrum[0])
    shape = len(first.rows), max(rank, len(first.mean) - repeated_columns)
    evidence = rank_evidence(spectra, scores[:_PROBED], shape, filled)
    return Spectrum(first.spectrum.numpy(), rank, evidence, first.rows, scores)


def _leading(study: Study, prepared: Prepared, trusted: Mask, most: int = _DIRECTIONS) -> Subspace:
    prepared, trusted = _without_gaps(prepared, trusted & prepared.distinct)
    count, width = int(trusted.sum()), prepared.cells.values.shape[1]
    dim = min(most, count, width)
    if not prepared.cells.even:
        seen = min(np.median(np.isfinite(prepared.probe()).sum(axis=1)), count)
        dim = min(dim, max(1, int(_FILLED * seen)))
    while True:
        try:
            return fit_subspace(prepared, dim, False, trusted, study.tick)
        except InputError:  # the gaps leave some of so many directions unseen
            if dim == 1:
                raise
            dim = 2 * dim // 3


def _without_gaps(prepared: Prepared, trusted: Mask) -> tuple[Prepared, Mask]:
    """The whole rows alone, if there are enough of them."""
    if prepared.cells.even:
        return prepared, trusted
    values, sigma = prepared.cells.marked(np.flatnonzero(trusted)), prepared.cells.sigma
    whole = np.isfinite(values).all(axis=1)
    if whole.all() or whole.sum() < max(_WHOLE_ROWS[0], _WHOLE_ROWS[1] * len(values)):
        return prepared, trusted
    prepared = prepare(Observations(values[whole], sigma), prepared.cone, prepared.noise)
    return prepared, prepared.distinct
