"""Assess one data set, under each plausible reading of its rank."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pmfviz.arrays import Array, as_generator
from pmfviz.diagnosis import judgement
from pmfviz.diagnosis.candidates import Candidate, Reduced, named_models, ranked_candidates
from pmfviz.diagnosis.evidence import Evidence, gather_evidence
from pmfviz.diagnosis.result import MAX_DIAGNOSED_RANK, Diagnosis, Finding, Model, Readiness
from pmfviz.diagnosis.screening import without_far_rows
from pmfviz.diagnosis.spectrum import Reading, Spectrum
from pmfviz.errors import InputError
from pmfviz.factorization.fit import factorize, normalized
from pmfviz.factorization.prepare.weights import feature_scales
from pmfviz.factorization.result import Factorization
from pmfviz.geometry.named import polytope as named_polytope
from pmfviz.geometry.polytope import Polytope

_STUDIED = 6_000  # samples for the rank, the candidates and the resampling
_INTERVAL = 2.3  # standard errors for 95%, given so few resamples


@dataclass(frozen=True, eq=False)
class Assessment:
    diagnosis: Diagnosis
    contrast: float

    @property
    def merit(self) -> int:
        return self.diagnosis.verdict.merit


class Study:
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
        self.scales = feature_scales(data)

    def may_be_a_cone(self, plain: Assessment) -> bool:
        """Nonnegative data whose plain fit leaves room for doubt."""
        found = plain.diagnosis
        # A sum over features in different units means nothing, so it is a last resort.
        doubtful = found.polytope == "simplex" and not np.ptp(self.scales)
        settled = found.verdict == Readiness.READY and not doubtful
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

    def assess(self, normalize: bool) -> Assessment:
        """The best reading of the rank: a higher one if it holds up, else the lower."""
        try:
            some = without_far_rows(normalized(self.some) if normalize else self.some / self.scales)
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
    ) -> Assessment:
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
            evidence = gather_evidence(_as_fitted(fit), reduced, best, self.rng)
        except InputError as error:
            return _hopeless(spectrum.values, dim, Finding(Readiness.UNSUITABLE, str(error)))
        findings = [
            *judgement.judge_evidence(evidence, best),
            *judgement.judge_choice(ranked, chosen_by_user=self.polytope is not None),
            *judgement.judge_fit(_as_fitted(fit), reading.sure),
        ]
        model = _model(fit, evidence, reduced, ranked, normalize)
        return Assessment(
            Diagnosis(findings, best.polytope.dim, spectrum.values, dim, model), evidence.contrast
        )


def _as_fitted(fit: Factorization) -> Factorization:
    """In the units of the features over their `scales`, which the study works in too."""
    return replace(fit, mixing=fit.mixing / fit.scales[:, None], unmixing=fit.unmixing * fit.scales)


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
    error *= fit.scales[:, None]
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


def _hopeless(values: Array, dim: int, finding: Finding) -> Assessment:
    return Assessment(Diagnosis([finding], dim, values, dim, None), -np.inf)
