"""Fit a chosen model, measure the fit, estimate its error and explain it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pmfviz.arrays import Array
from pmfviz.diagnosis import explain
from pmfviz.diagnosis.estimate import (
    RIGHT,
    USELESS,
    Estimate,
    estimate,
    may_be_upside_down,
    rank_trust,
)
from pmfviz.diagnosis.findings import Finding, Readiness
from pmfviz.diagnosis.measure import measure, standard_errors
from pmfviz.diagnosis.notes import stray_column
from pmfviz.diagnosis.result import Hypothesis
from pmfviz.diagnosis.risks import calibration
from pmfviz.diagnosis.select import Choice, is_identifiable
from pmfviz.diagnosis.snapshot import Snapshot
from pmfviz.diagnosis.spectrum import Spectrum
from pmfviz.diagnosis.study import Study
from pmfviz.factorization.result import Factorization, Status
from pmfviz.progress import Progress

READY_FROM = 0.95
_EVEN = 0.5  # the chance that is left by a doubt that nothing measures
_WORTH_NAMING = 0.02  # the risk from which a limit is named; the weightiest always is
_FEWEST_SAMPLES = 5  # for each component: the calibration has seen no fewer
_SLACK = 2.0  # standard errors

Doubt = tuple[float, Finding]  # the chance that it makes the fit wrong


@dataclass(frozen=True, eq=False)
class Assessment:
    """A fit and its error, as they would stand if its rank were sure."""

    choice: Choice
    fit: Factorization
    estimate: Estimate
    causes: list[Doubt]
    doubts: list[Doubt]
    slack: tuple[Array, Array] | None

    @property
    def rank(self) -> int:
        return self.choice.candidate.polytope.dim

    def trust(self, plausibility: float) -> float:
        if self.rank == 1:
            return plausibility
        return rank_trust(self.estimate, plausibility, calibration())

    def chance_below(self, error: float) -> float:
        """One component has nothing to be mixed up with."""
        return 1.0 if self.rank == 1 else float(self.estimate.risks.chance_below(error))


def assess(
    study: Study, choice: Choice, names: Sequence[str], progress: Progress | None
) -> Assessment:
    chosen = choice.candidate
    fit, snapshot = study.fit(chosen, progress)
    measures = measure(snapshot)
    found = estimate(snapshot, measures, calibration())
    doubts: list[Doubt] = []
    if choice.rival is not None:
        doubts.append((choice.rival_chance, explain.rival(chosen, choice.rival)))
    if may_be_upside_down(snapshot, measures):
        doubts.append((_EVEN, explain.upside_down(chosen.polytope)))
    if not is_identifiable(chosen.polytope, chosen.offset):
        doubts.append((_EVEN, explain.not_identifiable()))
    elif not fit.converged:
        doubts.append((_EVEN, explain.not_converged(fit)))
    if chosen.polytope.dim == 1:
        doubts.append((_EVEN, explain.one_component()))
    distinct = int(study.prepared(study.may_be_a_cone).distinct.sum())
    if distinct < _FEWEST_SAMPLES * chosen.polytope.dim:
        doubts.append((_EVEN, explain.few_samples(distinct, chosen.polytope.dim)))
    spread = snapshot.amounts.std(axis=0)
    if stray := stray_column(fit.mixing / fit.scales[:, None], spread, names):
        doubts.append((_EVEN, stray))
    causes = explain.causes(found, measures, chosen.polytope) if chosen.polytope.dim > 1 else []
    return Assessment(choice, fit, found, causes, doubts, _slack(snapshot))


def hypothesis(
    found: Assessment, study: Study, spectrum: Spectrum, plausibility: float, doubts: list[Doubt]
) -> Hypothesis:
    """`doubts` come from outside the fit. The first is the one about the rank, if there is any."""
    chosen, doubts = found.choice.candidate, [*doubts, *found.doubts]
    confidence = found.chance_below(RIGHT) * float(np.prod([1 - risk for risk, _ in doubts]))
    verdict = Readiness.READY if confidence >= READY_FROM else Readiness.RISKY
    # A solver that stopped early says nothing about the data.
    hopeless = plausibility * (1 - found.chance_below(USELESS)) > _EVEN
    if found.fit.status == Status.UNEXPLAINED or (
        hopeless and found.fit.status != Status.NOT_SETTLED
    ):
        verdict = Readiness.UNSUITABLE
    dim, settings = min(found.rank + chosen.offset, len(spectrum.values)), chosen.settings
    if study.nonnegative is not None:
        settings["nonnegative"] = study.nonnegative
    return Hypothesis(
        settings=settings,
        fit=found.fit,
        misfit=spectrum.misfit(dim),
        gain=spectrum.gain(dim),
        plausibility=plausibility,
        error=found.estimate.error,
        radius=found.estimate.radius,
        confidence=confidence,
        verdict=verdict,
        limits=_limits(found.causes, doubts, verdict),
        notes=list(explain.on_the_model(found.choice, found.fit)),
        intervals=found.estimate.intervals,
        volumes=found.choice.volumes,
        slack=found.slack,
    )


def _limits(causes: list[Doubt], doubts: list[Doubt], verdict: Readiness) -> list[Finding]:
    ranked = sorted([*doubts, *causes], key=lambda doubt: -doubt[0])
    named = [finding for risk, finding in ranked if risk >= _WORTH_NAMING]
    if verdict == Readiness.READY:
        return [replace(each, level=verdict) for each in named or [f for _, f in causes[:1]]]
    first, *others = named or [ranked[0][1]]
    return [replace(first, level=verdict), *others]


def _slack(fit: Snapshot) -> tuple[Array, Array] | None:
    """How far noise may have moved the mixing, and a sample's amounts."""
    if not fit.nonnegative or fit.offset or fit.polytope.dim == 1 or fit.amounts.min() < 0:
        return None
    noise = np.linalg.norm(fit.noise_map, axis=1)
    return _SLACK * fit.noise * standard_errors(fit), fit.noise * noise
