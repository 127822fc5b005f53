"""Estimate from observations alone whether PMF will work, at what rank and in which polytope."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np

from pmfviz.arrays import Array, as_count, as_generator, as_matrix
from pmfviz.diagnosis import judgement
from pmfviz.diagnosis.candidates import Candidate, Reduced, named_models, ranked_candidates
from pmfviz.diagnosis.evidence import Evidence, gather_evidence
from pmfviz.diagnosis.result import Diagnosis, Finding, Model, Readiness
from pmfviz.diagnosis.screening import informative_columns, shape_findings, without_far_rows
from pmfviz.diagnosis.spectrum import Reading, Spectrum
from pmfviz.errors import InputError
from pmfviz.factorization.fit import factorize, normalized
from pmfviz.factorization.result import Factorization
from pmfviz.geometry.named import polytope as named_polytope
from pmfviz.geometry.polytope import Polytope, require_polytope
from pmfviz.geometry.symmetry import require_spanning
from pmfviz.tolerances import MAX_DIAGNOSED_RANK

MAX_SHORTER_SIDE = 4_000  # of the table: the cost grows with its square
_FEWEST_SAMPLES = 4
_STUDIED = 6_000  # samples for the rank, the candidates and the resampling
_INTERVAL = 2.3  # standard errors for 95%, given so few resamples


@dataclass(frozen=True, eq=False)
class _Assessment:
    diagnosis: Diagnosis
    contrast: float

    @property
    def merit(self) -> int:
        return self.diagnosis.verdict.merit


def diagnose(
    data: Any,
    rank: int | None = None,
    polytope: Polytope | str | None = None,
    *,
    seed: Any = 0,
    names: Sequence[str] | None = None,
    progress: Callable[[float], object] | None = None,
) -> Diagnosis:
    """Diagnose observations, one sample a row. `rank` and `polytope` are found if not given.

    `names` name the columns in the findings.

    >>> import pmfviz as pv
    >>> sources = pv.sample(pv.polytope("sparse", 3), 500, "scattered", seed=0)
    >>> found = diagnose(pv.mix(sources, channels=8, snr=40, seed=0).data)
    >>> print(found.verdict, found.rank, found.polytope)
    ready 3 sparse
    """
    data = as_matrix(data, "data")
    rank = _checked_rank(data.shape, rank, polytope)
    names = names or [f"column {index + 1}" for index in range(data.shape[1])]
    columns, notes = informative_columns(data, names)
    notes += shape_findings(*data.shape)
    if not len(columns):
        raise InputError("Every sample is the same, so there is nothing to factorize.")
    steps = count(1)

    def step() -> None:
        if progress:
            progress(1 - 0.75 ** next(steps))

    study = _Study(data, columns, rank, polytope, seed, step)
    best = study.assess(normalize=False)
    if study.may_be_a_cone(best):
        cone = study.assess(normalize=True)
        # Brightness that varies between samples blurs a simplex, or passes for one more source.
        sharper = cone.contrast > 1.5 * best.contrast
        simpler = cone.diagnosis.rank < best.diagnosis.rank and cone.merit >= best.merit
        # It also leaves misfit in a few directions, where noise would be spread over all.
        rest = best.diagnosis.singular_values[best.diagnosis.signal_dim :]
        misfit = (
            len(rest) > 4 and rest[0] > 3 * np.median(rest) and best.diagnosis.polytope == "simplex"
        )
        if cone.merit > 0 and (
            sharper or misfit or (simpler and cone.contrast > best.contrast / 2)
        ):
            best = cone
    findings = sorted([*best.diagnosis.findings, *notes], key=lambda each: each.level.merit)
    return replace(best.diagnosis, findings=findings)


def _checked_rank(
    shape: tuple[int, ...], rank: int | None, polytope: Polytope | str | None
) -> int | None:
    samples, features = shape
    if samples < _FEWEST_SAMPLES:
        raise InputError(
            f"Too few samples: the data has {samples}, and a diagnosis needs {_FEWEST_SAMPLES}. "
            "Rows are samples; transpose the data if yours are columns."
        )
    if min(shape) > MAX_SHORTER_SIDE:
        raise InputError(
            f"The table is {samples:,} x {features:,}; "
            f"one side must be at most {MAX_SHORTER_SIDE:,}."
        )
    if isinstance(polytope, str):
        named_polytope(polytope, 2)
    elif polytope is not None:
        require_spanning(require_polytope(polytope), offset=False)
        if rank not in (None, polytope.dim):
            raise InputError(f"The rank is {rank}, but the polytope's dimension is {polytope.dim}.")
        rank = polytope.dim
    if rank is not None and as_count(rank, "The rank", highest=MAX_DIAGNOSED_RANK) > min(shape):
        raise InputError(f"The rank {rank} is above what {samples} x {features} data can have.")
    return rank


class _Study:
    """One data set, and what the user said about it."""

    def __init__(
        self,
        data: Array,
        columns: np.ndarray,
        rank: int | None,
        polytope: Polytope | str | None,
        seed: Any,
        step: Callable[[], None],
    ) -> None:
        self.data, self.columns, self.rank, self.polytope = data, columns, rank, polytope
        self.seed, self.rng, self.step = seed, as_generator(seed), step
        self.some = data[self.rng.choice(len(data), min(len(data), _STUDIED), replace=False)]

    def may_be_a_cone(self, plain: _Assessment) -> bool:
        """Nonnegative data whose plain fit leaves room for doubt."""
        found = plain.diagnosis
        settled = found.verdict == Readiness.READY and found.polytope != "simplex"
        if self.polytope not in (None, "simplex") or settled or not np.isfinite(plain.contrast):
            return False
        sums = self.data.sum(axis=1)
        positive = self.some.min() >= -0.02 * self.some.max() and sums.min() > 0
        return bool(
            positive
            and sums.std() > 0.01 * sums.mean()
            and len(self.columns) > 2
            and self.rank != 1
        )

    def assess(self, normalize: bool) -> _Assessment:
        """The best reading of the rank: a higher one if it holds up, else the lower."""
        try:
            some = without_far_rows(normalized(self.some) if normalize else self.some)
        except InputError as error:
            return _hopeless(np.zeros(1), 0, Finding(Readiness.UNSUITABLE, str(error)))
        spectrum = Spectrum.of(some[:, self.columns])
        best = None
        for reading in self._readings(spectrum, some[:, self.columns], normalize):
            found = self._assess_reading(some, spectrum, reading, normalize)
            outdone = best is None or (found.merit, found.contrast) > (best.merit, best.contrast)
            if outdone or (reading.sure and self.rank is None):
                best = found
            if found.diagnosis.verdict == Readiness.READY:
                break
        assert best is not None
        return best

    def _readings(self, spectrum: Spectrum, some: Array, normalize: bool) -> list[Reading]:
        if not spectrum.exact_dim:
            return [Reading(0, sure=True)]
        if self.rank is None:
            return spectrum.readings(some)
        # A flat polytope of rank r gives a cloud of one dimension fewer.
        dims = [self.rank, self.rank - 1]
        if isinstance(self.polytope, Polytope):
            dims = [self.polytope.affine_dim]
        elif self.polytope or normalize:
            dims = [self.rank - (normalize or self.polytope == "simplex")]
        possible = [Reading(dim, sure=True) for dim in dims if 0 < dim <= spectrum.exact_dim]
        if not possible and not normalize:
            raise InputError(
                f"The data varies in {spectrum.exact_dim} directions, too few for rank {self.rank}."
            )
        return possible or [Reading(0, sure=True)]

    def _models(self, reduced: Reduced, normalize: bool) -> list[tuple[Polytope, bool]]:
        name = "simplex" if normalize else self.polytope
        if name is None:
            return [model for model in named_models(reduced) if self.rank in (None, model[0].dim)]
        shape = (
            named_polytope(name, reduced.dim + (name == "simplex"))
            if isinstance(name, str)
            else name
        )
        if shape.affine_dim < shape.dim:
            return [(shape, False)]
        return [(shape, False)] * reduced.through_origin + [(shape, True)]

    def _assess_reading(
        self, some: Array, spectrum: Spectrum, reading: Reading, normalize: bool
    ) -> _Assessment:
        self.step()
        dim = reading.dim
        if not 0 < dim <= MAX_DIAGNOSED_RANK:
            return _hopeless(spectrum.values, dim, _rank_finding(spectrum, dim))
        flat = (
            normalize
            or self.polytope == "simplex"
            or (isinstance(self.polytope, Polytope) and self.polytope.dim > dim)
        )
        reduced = Reduced.of(some, self.columns, spectrum, dim, lifted=flat)
        ranked = ranked_candidates(reduced, self._models(reduced, normalize), self.rng)
        self.step()
        try:
            if not ranked:
                raise InputError(f"No polytope of this kind fits a cloud of {dim} dimensions here.")
            best = ranked[0]
            fit = factorize(
                self.data, best.polytope, offset=best.offset, normalize=normalize, seed=self.seed
            )
            self.step()
            evidence = gather_evidence(fit, reduced, best, self.rng)
        except InputError as error:
            return _hopeless(spectrum.values, dim, Finding(Readiness.UNSUITABLE, str(error)))
        findings = [
            *judgement.judge_evidence(evidence, best),
            *judgement.judge_choice(ranked, chosen_by_user=self.polytope is not None),
            *judgement.judge_fit(fit, reading.sure),
        ]
        model = _model(fit, evidence, reduced, ranked, normalize)
        return _Assessment(
            Diagnosis(findings, best.polytope.dim, spectrum.values, dim, model), evidence.contrast
        )


def _model(
    fit: Factorization,
    evidence: Evidence,
    reduced: Reduced,
    ranked: list[Candidate],
    normalize: bool,
) -> Model:
    best = ranked[0]
    # The resampling saw some of the samples, in the signal directions. Noise moves the others.
    resampled = reduced.basis.T**2 @ evidence.deviation**2 * len(reduced.points) / len(fit.sources)
    sources = fit.sources - best.offset * fit.sources.mean(axis=0)
    error = _INTERVAL * np.sqrt(
        resampled + fit.noise**2 * np.diag(np.linalg.pinv(sources.T @ sources))
    )
    volumes = {each.label: float(np.exp(each.log_volume - best.log_volume)) for each in ranked}
    intervals = fit.mixing - error, fit.mixing + error
    return Model(
        best.polytope,
        best.offset,
        normalize,
        fit,
        evidence.margin,
        evidence.stability,
        intervals,
        volumes,
    )


def _rank_finding(spectrum: Spectrum, dim: int) -> Finding:
    if 0 < dim < len(spectrum.values):
        text = f"The rank is about {dim}. Only ranks up to {MAX_DIAGNOSED_RANK} are checked."
        return Finding(Readiness.RISKY, text, "Factorize it directly, and compare several seeds.")
    text = (
        f"The singular values show no structure of rank 1 to {MAX_DIAGNOSED_RANK} above the noise."
    )
    return Finding(Readiness.UNSUITABLE, text, "If you know the rank, give it.")


def _hopeless(values: Array, dim: int, finding: Finding) -> _Assessment:
    return _Assessment(Diagnosis([finding], dim, values, dim, None), -np.inf)
