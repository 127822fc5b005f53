"""One data set, and the fits that a diagnosis makes of it. Only this file calls the solver."""

from dataclasses import replace
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from pmfviz.arrays import Array, as_generator
from pmfviz.diagnosis.candidate import Candidate
from pmfviz.diagnosis.snapshot import Snapshot
from pmfviz.errors import InputError
from pmfviz.factorization.assembly import assemble
from pmfviz.factorization.fit import reduce_for
from pmfviz.factorization.observations import Observations
from pmfviz.factorization.prepare.outliers import reduce
from pmfviz.factorization.prepare.prepared import Prepared, prepare
from pmfviz.factorization.prepare.subspace import Subspace
from pmfviz.factorization.result import Factorization
from pmfviz.factorization.scores import sir
from pmfviz.factorization.settings import Settings
from pmfviz.factorization.solve import Run, resume, solve
from pmfviz.progress import Progress, portion
from pmfviz.subsampling import subsample

_SURVEYED_CELLS = 600_000
_SURVEYED_ROWS = 2_000, 10_000
_TRIED_ROWS = 100  # for each dimension
_COMPARED_ROWS = 2_000
_HALVED_ROWS = 4_000
_RESUMED_ROWS = 10_000
_TRACE = 0.003  # of the weakest direction: this much noise spares a fit the way to an exact one
_HOPELESS = 5.0  # dB: if both halves agree no better, another pair has nothing to add
_LESS_VOLUME = 0.2
_NEGATIVE = 0.2  # of the norm: noise may put this much of nonnegative data below zero
_OTHER_UNITS = 1e3  # the ratio of the features' noise
_UNSURE = 3.0  # times a feature's usual uncertainty, both absolute and relative
_FLAT = 1.5  # times the noise
_EVEN_BRIGHTNESS = 0.12  # its standard deviation, past which noise cannot be to blame
_THIN = 0.15  # of the next direction, where no noise can be measured


class Study:
    """The rank and the model are chosen on a `survey` of the rows, and then fitted to all."""

    def __init__(
        self, table: Observations, nonnegative: bool | None, seed: Any, tick: Progress | None
    ) -> None:
        self.table, self.nonnegative, self.tick = table, nonnegative, tick
        self.seed = int(seed if isinstance(seed, Integral) else as_generator(seed).integers(2**32))
        self.survey = _survey(table)
        self._prepared: dict[bool, Prepared] = {}
        self._reduced: dict[tuple[int, bool], Subspace] = {}

    def prepared(self, cone: bool) -> Prepared:
        """The survey."""
        if cone not in self._prepared:
            self._prepared[cone] = prepare(self.survey, cone)
        return self._prepared[cone]

    @cached_property
    def may_be_a_cone(self) -> bool:
        """Whether the data is nonnegative but for its noise."""
        prepared = self.prepared(cone=True)
        rows = np.nan_to_num(prepared.probe()) / prepared.scales
        rows /= np.abs(rows).max(initial=1e-300)
        return bool(np.linalg.norm(rows.clip(max=0)) <= _NEGATIVE * np.linalg.norm(rows))

    @cached_property
    def weightings(self) -> list[Prepared]:
        """The survey as a fit would weigh it; then, if its units may be alike, as it stands."""
        weighted = self.prepared(self.may_be_a_cone)
        scales, sigma = weighted.scales, self.survey.sigma
        if sigma is not None and sigma.ndim > 1:
            return [prepare(_by_feature(self.survey.values, sigma, scales), weighted.cone)]
        if sigma is not None or scales.max() > _OTHER_UNITS * scales.min():
            return [weighted]
        if not np.ptp(scales) and not np.ptp(weighted.weights):
            return [weighted]
        return [weighted, prepare(self.survey, noise=1.0)]

    def reduced(self, dim: int, cone: bool = False) -> Subspace:
        """The survey in its leading directions about the origin, without its outliers."""
        if (dim, cone) not in self._reduced:
            self._reduced[dim, cone] = reduce(self.prepared(cone), dim, False, progress=self.tick)
        return self._reduced[dim, cone]

    def fits_within_sigma(self, dim: int) -> bool:
        """Whether `dim` directions leave no more than the uncertainties that the cells state."""
        if self.survey.sigma is None or np.isnan(self.survey.sigma).mean() > 1 / 2:
            return False
        subspace = self.reduced(dim, self.may_be_a_cone)
        cells, rows = subspace.prepared.cells, subspace.rows
        missed = cells.scaled(rows)[0].numpy() - scores_of(subspace) @ subspace.axes.numpy()
        stated = cells.stated_precision(rows)
        unknowns = dim * (sum(missed.shape) - dim)
        return bool(np.sum(stated * missed**2) <= np.count_nonzero(stated) - unknowns)

    def is_flat(self, dim: int) -> bool:
        """Whether the samples span only `dim` - 1 of their directions, but for noise."""
        subspace = self.reduced(dim)
        scores = scores_of(subspace)
        widths = np.linalg.svd(scores - scores.mean(axis=0), compute_uv=False) / len(scores) ** 0.5
        rest = subspace.spectrum[dim:].numpy()
        if self.may_be_a_cone and self.sidedness(dim) < 1 - _EVEN_BRIGHTNESS**2:
            return False
        if not len(rest):
            return bool(dim > 1 and widths[-1] < _THIN * widths[-2])
        noise = rest[0]
        if self.may_be_a_cone:
            # A cone holds flat data too, so misfit in a few directions is no excuse here.
            noise = np.linalg.norm(rest) / (len(subspace.mean) - dim) ** 0.5
            noise = noise if subspace.prepared.cells.even else max(noise, subspace.noise or 0.0)
        return bool(widths[-1] <= max(_FLAT * noise, 100 * subspace.floor))

    def sidedness(self, dim: int) -> float:
        """From 0 if the origin is amid the samples, to 1 if they all lie far to one side."""
        scores = scores_of(self.reduced(dim))
        return float((np.linalg.qr(scores)[0].sum(axis=0) ** 2).sum() / len(scores))

    def try_out(self, options: list[Candidate]) -> dict[Candidate, Array]:
        """Quick fits, each as the unprojected sources of the same rows. Some may fail."""
        runs, subspaces = {}, {}
        for each in options:
            shape, settings = each.polytope, Settings(each.offset, each.normalize, False, rounds=2)
            kind = each.normalize, each.offset, shape.dim, shape.affine_dim
            try:
                if kind not in subspaces:
                    prepared = self.prepared(each.normalize)
                    subspaces[kind] = reduce_for(prepared, shape, settings, self.tick)
                subspace, count = subspaces[kind], _TRIED_ROWS * max(4, shape.dim)
                few = _with_a_trace_of_noise(subspace).subset(slice(count))
                run = solve(few, shape, settings, as_generator(self.seed), self.tick)
            except InputError:
                continue
            if np.isfinite(run.iterates[-1]).all():
                runs[each] = replace(run, subspace=subspace)
        rows = self.prepared(cone=False).order
        for run in runs.values():
            rows = rows[np.isin(rows, run.subspace.rows)]
        return {each: _sources(run, rows[:_COMPARED_ROWS]) for each, run in runs.items()}

    def fit(
        self, candidate: Candidate, progress: Progress | None
    ) -> tuple[Factorization, Snapshot]:
        """The same steps as `factorize` takes, and then the variants."""
        shape, rng = candidate.polytope, as_generator(self.seed)
        settings = Settings(candidate.offset, candidate.normalize, self.nonnegative, seed=self.seed)
        prepared = prepare(self.table, candidate.normalize, rank=shape.dim)
        subspace = reduce_for(prepared, shape, settings, portion(progress, 0, 0.2))
        run = solve(subspace, shape, settings, rng, portion(progress, 0.2, 0.6))
        fit = assemble(run, settings, progress=portion(progress, 0.6, 0.8))
        waiting = portion(progress, 0.8, 0.8)
        quick = replace(settings, nonnegative=run.nonnegative, rounds=2)
        halves = _halves(run, quick, rng, waiting)
        return fit, Snapshot.of(fit, run, halves, _sensitivity(run, waiting))


def scores_of(subspace: Subspace) -> Array:
    return (subspace.samples().T * subspace.spread).numpy()


def _survey(table: Observations) -> Observations:
    count = int(np.clip(_SURVEYED_CELLS // table.values.shape[1], *_SURVEYED_ROWS))
    if len(table.values) <= count:
        return table
    rows = subsample(table.values, count)
    values, sigma = table.values[rows], table.sigma
    seen = ~np.isnan(values).all(axis=0)
    if sigma is not None:
        sigma = (sigma[rows] if sigma.ndim > 1 else sigma)[..., seen]
    return Observations(values[:, seen], sigma) if seen.any() else table


def _by_feature(values: Array, sigma: Array, usual: Array) -> Observations:
    """With one uncertainty for each feature, and without the cells that are far less sure.

    Weighing each cell would draw most of them towards a fit of some rank, and so change the very
    singular values from which the rank is read.
    """
    relative = usual / np.nanmedian(np.abs(values), axis=0).clip(min=usual)
    unsure = sigma > _UNSURE * np.maximum(usual, relative * np.abs(values))
    return Observations(np.where(unsure, np.nan, values), usual)


def _with_a_trace_of_noise(subspace: Subspace) -> Subspace:
    if subspace.noise is None:
        return subspace
    return replace(subspace, noise=max(subspace.noise, _TRACE * float(subspace.spread[-1])))


def _sources(run: Run, rows: np.ndarray) -> Array:
    weights = run.subspace.prepared.weights[rows, None]
    return replace(run, subspace=replace(run.subspace, rows=rows)).unmixed() / weights


def _halves(
    run: Run, settings: Settings, rng: np.random.Generator, progress: Progress | None
) -> list[Array]:
    """A fit rests on its outermost samples, most of which two draws with replacement share."""
    subspace = _with_a_trace_of_noise(run.subspace)
    count = min(len(subspace.rows), _HALVED_ROWS)
    if count // 2 <= run.polytope.dim:
        return []
    parts = slice(count // 2), slice(count // 2, count), slice(0, count, 2), slice(1, count, 2)
    found: list[Array] = []
    for part in parts:
        try:
            found.append(solve(subspace.subset(part), run.polytope, settings, rng, progress).mixing)
            if len(found) > 1 and max(sir(each, run.mixing) for each in found) < _HOPELESS:
                break
        except (InputError, np.linalg.LinAlgError):  # a half lacks a whole direction
            return []
    return found


def _sensitivity(run: Run, progress: Progress | None) -> list[Array]:
    if run.exact or not run.noise or run.noise <= _TRACE * float(run.subspace.spread[-1]):
        return []
    some = run.subspace.subset(slice(_RESUMED_ROWS))
    if len(some.rows) < len(run.subspace.rows):
        run = resume(run, some, progress=progress)
    return [run.mixing, resume(run, some, _LESS_VOLUME, progress).mixing]
