"""Reduce a prepared table to its leading directions, and whiten it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from pmfviz.arrays import Array, Indices, Mask, blocks
from pmfviz.errors import InputError
from pmfviz.factorization.prepare.gaps import complete, weighted_grams
from pmfviz.factorization.prepare.prepared import Prepared
from pmfviz.factorization.prepare.principal import principal_axes
from pmfviz.progress import Progress, report
from pmfviz.rounding import rounding_error
from pmfviz.tolerances import RANK

_COMPLETED_CELLS = 1_000_000
_COMPLETED_ROWS = 2000, 20_000
_LONGEST = 3.0  # times the length of nine rows in ten: no row bends the subspace more than that
_CLEAR_GAP = 3.0
_ROUNDED = 1e-2  # of the largest singular value: rounding explains none above it


@dataclass(frozen=True, eq=False)
class Subspace:
    """prepared.weights * (data / prepared.scales - mean) ≈ (whitened.T * spread) @ axes.

    - `spectrum`: all singular values, over √N.
    - `residuals`: each sample's distance from the subspace.
    - `noise`: of a usual row's scores; None if no direction is left to measure it in.
    - `gains`: each row's noise over the usual, which missing or uncertain cells raise.
    - `say`: what each row was multiplied by in finding the subspace, beyond its weight.
    - `inliers`: the samples that belong. `rows` are those to be fitted, in `prepared.order`.
    - `doubtful`: far samples that nothing but an exact fit can vouch for.
    """

    prepared: Prepared
    centred: bool
    mean: Tensor
    axes: Tensor  # d x M, orthonormal
    spectrum: Tensor
    whitened: Tensor  # d x N
    residuals: Array
    noise: float | None
    gains: Array
    say: Array
    inliers: Mask
    rows: Indices
    doubtful: Indices

    @property
    def spread(self) -> Tensor:
        return self.spectrum[: len(self.axes)]

    @property
    def floor(self) -> float:
        """Singular values up to this are zero but for the rounding of arithmetic."""
        return RANK * float(torch.maximum(self.spectrum[0], self.mean.norm()))

    @property
    def noise_free(self) -> bool:
        return self.noise is not None and self.noise <= self.floor

    @property
    def well_seen(self) -> float:
        """The share of the rows whose gaps leave their scores at least half as sure."""
        if self.prepared.cells.even:
            return 1.0
        seen = self.prepared.tensor(1.0 - np.isnan(self.prepared.probe()))
        return float(
            (torch.linalg.eigvalsh(weighted_grams(seen, self.axes.T))[:, 0] > 0.25).double().mean()
        )

    def samples(self) -> Tensor:
        """The whitened samples that are to be fitted: d x n."""
        return self.whitened.T.index_select(0, self.prepared.tensor(self.rows)).T.contiguous()

    def subset(self, which: slice | Indices) -> "Subspace":
        """With only some of `rows` to be fitted. The subspace and the noise stay as they are."""
        return replace(self, rows=self.rows[which], doubtful=self.doubtful[:0])

    def gap(self) -> float:
        """How far the weakest kept direction stands above the strongest discarded one."""
        dim = len(self.axes)
        below = float(self.spectrum[dim]) if len(self.spectrum) > dim else 0.0
        return float(self.spectrum[dim - 1]) / max(below, self.floor, 1e-300)

    def numerical_rank(self) -> int:
        """The number of directions that hold more than the rounding of the saved numbers."""
        prepared, values = self.prepared, self.spectrum.cpu().numpy()
        values = values[values > self.floor]
        if not len(values) or values[-1] > _ROUNDED * values[0]:
            return len(values)
        probe = np.nan_to_num(prepared.probe())
        spread = 1 + np.sqrt(probe.shape[1] / prepared.distinct.sum())
        rounding = spread * (rounding_error(probe) / prepared.scales).max()
        # Rounding fills all directions alike, so one that stands clear of the next is real.
        clear = np.flatnonzero(values[:-1] > _CLEAR_GAP * values[1:]).max(initial=-1) + 1
        return int(max(clear, (values > min(rounding, _ROUNDED * values[0])).sum()))


def require_rank(subspace: Subspace, rank: int) -> None:
    """Refuse data with fewer independent directions than a polytope of this rank needs."""
    dim, spread = len(subspace.axes), subspace.spread
    if spread[-1] > max(_ROUNDED * float(spread[0]), subspace.floor):
        return
    if (found := subspace.numerical_rank()) < dim:
        raise too_few_directions(found + rank - dim, rank)


def too_few_directions(found: int, rank: int) -> InputError:
    return InputError(
        f"The data has rank {found}, below the rank {rank} that was asked for. "
        "Choose a polytope of lower dimension."
    )


def fit_subspace(
    prepared: Prepared, dim: int, centre: bool, trusted: Mask, progress: Progress | None = None
) -> Subspace:
    """The best subspace for the `trusted` rows, of which none may be blank, with all rows in it."""
    count, width = prepared.cells.values.shape
    rows = prepared.order[trusted[prepared.order]]
    say = prepared.weights * trusted * _restraint(prepared, rows)
    read: Callable[[slice], Tensor] = lambda block: prepared.cells.scaled(block)[0]  # noqa: E731
    gains: Array = np.ones(count)
    noise = None
    if not prepared.cells.even:
        filled, gains, noise = _completed(prepared, rows, say, dim, centre, progress)
        read = lambda block: filled[block].clone()  # noqa: E731
        say *= np.minimum(1, _CLEAR_GAP / gains)
    weights = prepared.tensor(say)
    mean = weights.new_zeros(width)
    if centre:
        for block in blocks(count, width):
            mean += weights[block].square() @ read(block)
        mean /= weights.square().sum()

    def parts() -> Iterator[Tensor]:
        for block in blocks(count, min(width, 512)):
            report(progress, 0.0)
            yield read(block).sub_(mean).mul_(weights[block, None])

    values, axes = principal_axes(parts, (count, width), dim)
    spectrum = values[: max(dim, len(rows) - centre)] / len(rows) ** 0.5
    whitened, residuals = mean.new_empty(count, dim).T, mean.new_empty(count)
    for block in blocks(count, width):
        centred = read(block).sub_(mean)
        scores = whitened[:, block] = axes @ centred.T
        residuals[block] = torch.linalg.vector_norm(centred.addmm_(scores.T, axes, alpha=-1), dim=1)
    whitened *= prepared.tensor(prepared.weights)
    # A singular vector's sign is arbitrary. Tying it to the rows keeps the starts the same.
    first = whitened[:, prepared.tensor(rows[:50])]
    signs = torch.where(first @ torch.arange(1.0, 51).to(first)[: first.shape[1]] < 0, -1.0, 1.0)
    whitened *= (signs / spectrum[:dim].clip(min=1e-30 * float(spectrum[0]) + 1e-300))[:, None]
    spare_rows, spare_columns = len(rows) - dim - centre, width - dim
    if min(spare_rows, spare_columns) <= 0:
        noise = None
    else:
        noise = max(
            noise or 0.0, noise_level(values[dim:].cpu().numpy(), spare_rows, spare_columns)
        )
    return Subspace(
        prepared,
        centre,
        mean,
        axes * signs[:, None],
        spectrum,
        whitened,
        residuals.cpu().numpy() * prepared.weights,
        noise,
        gains,
        say / prepared.weights,
        trusted,
        rows,
        rows[:0],
    )


def noise_level(discarded: Array, rows: int, columns: int) -> float:
    """The noise of each entry of a rows x columns residual with these singular values.

    Their energy-weighted mean gives σ² for white noise, like the plain mean. But real misfit
    gathers in a few directions, and the plain mean would hide it.
    """
    if not discarded[0]:
        return 0.0
    energy = (discarded / discarded[0]) ** 2
    return float(discarded[0] * ((energy**2).sum() / energy.sum() / (rows + columns + 1)) ** 0.5)


def _restraint(prepared: Prepared, rows: Indices) -> Array:
    """The factors that shorten the few longest rows, so that none can turn the subspace alone."""
    lengths = prepared.lengths * prepared.weights
    longest = _LONGEST * np.quantile(lengths[rows[: _COMPLETED_ROWS[0]]], 0.9, method="higher")
    return longest / np.maximum(lengths, longest)


def _completed(
    prepared: Prepared, rows: Indices, say: Array, dim: int, centre: bool, progress: Progress | None
) -> tuple[Tensor, Array, float]:
    """The table with its gaps filled, each row's gain, and the noise of a usual row."""
    count, width = prepared.cells.values.shape
    # In a cone it is the rows' directions that have a common prior, whatever their lengths.
    sizes = np.where(prepared.blank, 1, prepared.lengths) if prepared.cone else np.ones(count)

    def cells(which: slice | Indices, weights: Array) -> tuple[Tensor, Tensor]:
        values, precision = prepared.cells.scaled(which)
        size = prepared.tensor(sizes[which, None])
        worth = (size * prepared.tensor(weights[which, None])).square()
        return values / size, worth.expand_as(values) if precision is None else precision * worth

    some = rows[: int(np.clip(_COMPLETED_CELLS // width, *_COMPLETED_ROWS))]
    model = complete(*cells(some, say), dim, centre, progress=progress)
    filled, gains = model.mean.new_empty(count, width), np.empty(count)
    for block in blocks(count, max(width, dim**2)):
        report(progress, 0.0)
        part = model.fill(*cells(block, prepared.weights))
        filled[block] = part.values * prepared.tensor(sizes[block, None])
        gains[block] = part.gains.cpu().numpy() * sizes[block] * prepared.weights[block]
    usual = float(np.quantile(gains[some], 0.5, method="lower"))
    if not usual < 1e4:
        raise InputError(
            f"Most samples have too few values for {dim + centre} components. Lower the rank, or "
            "leave out the samples with the most gaps."
        )
    return filled, gains / usual, float(model.variance.sqrt()) * usual
