"""All that is measured of a fit, as small plain arrays. The calibration keeps these on disk."""

from dataclasses import dataclass

import numpy as np

from pmfviz.arrays import Array
from pmfviz.factorization.result import Factorization, Status
from pmfviz.factorization.solve import Run
from pmfviz.geometry.polytope import Polytope

_ROWS = 6_000


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Of the first n fitted rows, which are a fair draw of all `count`.

    - `unmixed`, `amounts` (n x r): before projection; and after it, times each row's weight.
    - `precision` (n): one over each row's noise in `unmixed`, relative to the usual.
    - `noise_map` (r x M): takes even noise of unit size to its share in the amounts.
    - `discarded`: the singular values that the fit leaves, over √N; `kept` are the others.
    - `solved`: the solver's mixing, before it was made nonnegative, and `solved_sources` for it.
    - `halves`: its fits to two pairs of disjoint halves, each from new starts.
    - `sensitivity`: its fit with the volume's usual weight and with less; empty without noise.
    """

    polytope: Polytope
    offset: bool
    cone: bool
    nonnegative: bool
    exact: bool
    status: Status
    count: int
    left_out: float
    seen: float
    mixing: Array
    scales: Array
    unmixed: Array
    amounts: Array
    precision: Array
    noise: float
    noise_map: Array
    kept: Array
    discarded: Array
    solved: Array
    solved_sources: Array
    halves: list[Array]
    sensitivity: list[Array]

    @staticmethod
    def of(
        fit: Factorization, run: Run, halves: list[Array], sensitivity: list[Array]
    ) -> "Snapshot":
        subspace, prepared = run.subspace, run.subspace.prepared
        rows, spectrum = subspace.rows[:_ROWS], subspace.spectrum.numpy()
        weights = prepared.weights[rows]
        brightness = 1.0 if fit.sums is None else fit.sums[rows]
        return Snapshot(
            polytope=fit.polytope,
            offset=fit.model.settings.offset,
            cone=prepared.cone,
            nonnegative=bool(run.nonnegative and fit.mixing.min() >= 0),
            exact=fit.exact,
            status=fit.status,
            count=len(subspace.rows),
            left_out=(len(fit.outliers) - len(fit.blank)) / len(fit.sources),
            seen=float(np.isfinite(prepared.probe()).mean()),
            mixing=fit.mixing,
            scales=fit.scales,
            unmixed=fit.unmixed[rows],
            amounts=fit.amounts[rows] * weights[:, None],
            precision=brightness * weights / subspace.gains[rows],
            noise=fit.noise,
            noise_map=fit.unmixing * fit.scales,
            kept=spectrum[: len(subspace.axes)],
            discarded=spectrum[len(subspace.axes) :],
            solved=run.mixing,
            solved_sources=run.unmixed()[:_ROWS],
            halves=halves,
            sensitivity=sensitivity,
        )
