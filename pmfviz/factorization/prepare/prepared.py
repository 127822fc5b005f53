"""What can be settled about a table before its rank is known."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pmfviz.arrays import Array, Indices, Mask, as_generator, blocks
from pmfviz.devices import to_tensor
from pmfviz.errors import InputError
from pmfviz.factorization.observations import Observations
from pmfviz.factorization.prepare.cells import Cells
from pmfviz.factorization.prepare.codes import ceiling, fill_codes, level_rows
from pmfviz.factorization.prepare.weights import ROW_SHARE, NoiseLaw, noise_law
from pmfviz.subsampling import subsample

_PROBED_ROWS = 600
_PROBED_CELLS = 60_000
_FEWEST_PROBED = 60
_DIMMEST = 1e-3  # of the usual row: no instrument's noise keeps falling below this


@dataclass(frozen=True, eq=False)
class Prepared:
    """A table, and what each of its parts is worth.

    - `cone`: the rows may have any brightness.
    - `noise`: its standard deviation in every cell, if the caller knows it.
    - `fill`, `ceiling`: the code for "no data" and the level of clipping. Such cells are missing.
    - `blank`: the rows that say nothing, being all missing or zero. `zero` marks the latter.
    - `order`: the other rows, in a random order that does not depend on the table's.
    - `distinct`: the first copy of each of those. `repeated` marks the rows that have copies.
    - `level`: the rows that hold one value throughout; `pegged`, if that is the table's extreme.
    - `lengths`: each row's root mean square, over `cells.scales`.
    - `weights`: what each row is multiplied by; all 1 unless `cone`.
    """

    observations: Observations
    cells: Cells
    cone: bool
    noise: float | None
    fill: float | None
    ceiling: float | None
    blank: Mask
    zero: Mask
    order: Indices
    distinct: Mask
    repeated: Mask
    level: Mask
    pegged: Mask
    lengths: Array
    weights: Array

    @property
    def scales(self) -> Array:
        return self.cells.scales

    def tensor(self, array: np.ndarray) -> Tensor:
        return to_tensor(array, self.cells.device)

    def probe(self, count: int = _PROBED_ROWS) -> Array:
        """Some distinct rows, in the data's units, with NaN where a cell is missing."""
        return self.cells.marked(self.order[self.distinct[self.order]][:count])


@torch.inference_mode()
def prepare(
    observations: Observations,
    cone: bool = False,
    noise: float | None = None,
    device: Any = "cpu",
    rank: int | None = None,
) -> Prepared:
    """Find the cells and rows without information, and weigh the others.

    The weights follow `observations.sigma` or `noise` if either is given, and else the data. With
    a `rank` they follow its misfit as well, which is what a fit of that rank needs.
    """
    values, sigma = observations.values, observations.sigma
    if noise is not None and sigma is not None:
        raise InputError("Give either noise or sigma: both state the noise of the cells.")
    codes = fill_codes(values)
    cells = Cells(values, sigma, np.ones(values.shape[1]), codes, device)
    seen, filled, keys, levels = _survey(cells)
    blank = ~filled
    order = subsample(values, len(values))
    order = order[filled[order]]
    distinct, repeated = _copies(keys, order)
    count = min(_PROBED_ROWS, max(_FEWEST_PROBED, _PROBED_CELLS // values.shape[1]))
    probe = cells.marked(order[distinct[order]][:count])
    law, top = NoiseLaw(cells.scales, 0.0, 0), None
    if len(probe) and noise != 0:
        measured = noise_law(probe, cone, rank)
        top = ceiling(probe, measured.scales, (rank or measured.dim) + (not cone))
        if top is not None:
            probe = np.where(probe == top, np.nan, probe)
            measured = noise_law(probe, cone, rank)
            cells = Cells(values, sigma, cells.scales, (*codes, top), device)
            seen, filled, *_ = _survey(cells)
            blank, order, distinct = ~filled, order[filled[order]], distinct & filled
        if noise is None:
            law = measured
    scales = law.scales if sigma is None or not len(order) else _typical(sigma, order, law)
    whole = bool((seen[filled] == values.shape[1]).all())
    cells = Cells(
        values, sigma, scales, cells.codes, device, whole and (sigma is None or sigma.ndim == 1)
    )
    if not whole:
        _require_values(cells, observations.names)
    lengths = _lengths(cells, seen)
    weights = np.ones(len(values))
    if cone and sigma is None:
        usual = np.median(lengths[order[:count]]) if len(order) else 1.0
        weights[filled] = (lengths[filled] / usual).clip(min=_DIMMEST) ** (
            -ROW_SHARE * law.row_power
        )
    return Prepared(
        observations,
        cells,
        cone,
        noise,
        fill=codes[0] if codes else None,
        ceiling=top,
        blank=blank,
        zero=blank & (seen == values.shape[1]),
        order=order,
        distinct=distinct,
        repeated=repeated,
        level=~np.isnan(levels),
        pegged=_pegged(values, levels),
        lengths=lengths,
        weights=weights,
    )


def _survey(cells: Cells) -> tuple[Indices, Mask, Array, Array]:
    """Each row's number of values, whether one is not zero, a key shared by its copies, and the
    value that it holds throughout, or NaN."""
    count, width = cells.values.shape
    direction = as_generator(0).uniform(1, 2, width)
    seen, keys, levels = np.full(count, width), np.empty(count), np.full(count, np.nan)
    for block in blocks(count, width):
        rows = cells.marked(block)
        keys[block] = np.einsum("ij,j->i", rows, direction)
        if np.isnan(keys[block]).any():
            present = ~np.isnan(rows)
            seen[block] = present.sum(axis=1)
            keys[block] = np.einsum("ij,j->i", np.where(present, rows, 0), direction)
        level, values = level_rows(rows)
        keys[block][level] = levels[block][level] = values
    return seen, keys != 0, keys, levels


def _pegged(values: Array, levels: Array) -> Mask:
    if np.isnan(levels).all():
        return np.zeros(len(levels), dtype=bool)
    return np.isin(levels, [np.fmin.reduce(values, None), np.fmax.reduce(values, None)])


def _copies(keys: Array, order: Indices) -> tuple[Mask, Mask]:
    """Which rows come first in `order` among those with their key, and which share their key."""
    ordered = np.sort(keys)
    repeated = np.isin(keys, ordered[1:][ordered[1:] == ordered[:-1]]) & (keys != 0)
    distinct, copies = ~repeated & (keys != 0), order[repeated[order]]
    distinct[copies[np.unique(keys[copies], return_index=True)[1]]] = True
    return distinct, repeated


def _typical(sigma: Array, order: Indices, law: NoiseLaw) -> Array:
    """Each feature's usual uncertainty; its estimated noise where that is mostly unknown."""
    some = sigma[None] if sigma.ndim == 1 else sigma[order[: 10 * _PROBED_ROWS]]
    stated = np.ma.masked_less_equal(np.nan_to_num(some), 0)
    usual = np.ma.median(stated, axis=0)
    level = law.level or np.ma.filled(np.ma.median(usual / law.scales), 1.0)
    return np.where(2 * stated.count(axis=0) >= len(some), usual.filled(1), level * law.scales)


def _require_values(cells: Cells, names: tuple[str, ...] | None) -> None:
    empty = np.ones(cells.values.shape[1], dtype=bool)
    for block in blocks(*cells.values.shape):
        empty &= np.isnan(cells.marked(block)).all(axis=0)
        if not empty.any():
            return
    column = int(empty.argmax())
    raise InputError(
        f"Feature {repr(names[column]) if names else column + 1} has no value in any sample. "
        "Leave it out."
    )


def _lengths(cells: Cells, seen: Indices) -> Array:
    lengths = np.empty(len(seen))
    for block in blocks(*cells.values.shape):
        lengths[block] = torch.linalg.vector_norm(cells.scaled(block)[0], dim=1).cpu().numpy()
    return lengths / np.sqrt(seen.clip(min=1))
