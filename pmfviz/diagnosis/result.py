"""What a diagnosis found."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from pmfviz.arrays import Array
from pmfviz.diagnosis.bands.feasible import Bands, feasible_bands
from pmfviz.diagnosis.findings import Audience, Finding, Readiness
from pmfviz.diagnosis.outline import margin
from pmfviz.diagnosis.words import counted, degrees, percent
from pmfviz.errors import InputError
from pmfviz.factorization.result import Factorization
from pmfviz.geometry.polytope import Polytope

MAX_DIAGNOSED_RANK = 12
_NAMED_LIMITS = 2


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """One rank, the model that explains the data best at that rank, and how wrong it may be.

    Attributes
    ----------
    settings : dict
        For `factorize(data, **settings)`.
    fit : Factorization
        What that call gives.
    misfit, gain : float
        The shares of the weighted data's norm that this rank leaves, and that its last component
        adds.
    plausibility : float
        The chance that this is the rank.
    error : r
        For each component, the degrees that its true error stays under in 9 of 10 cases.
    radius : r
        The same bound as a distance from the component's corner, in source coordinates.
    confidence : float
        The chance that the fit is right to 20 dB. Doubt about the rank or the model lowers it.
    verdict : Readiness
    limits : list of Finding
        What lowers the confidence, the weightiest first.
    notes : list of Finding
        What else there is to know about the model.
    intervals : two M x r arrays
        Low and high for each entry of `fit.mixing`. They hold 9 of 10 true entries or more.
    volumes : dict
        Each candidate's volume around the data, over that of the one chosen.
    slack : pair of arrays, or None
        How far noise may have moved the mixing and the amounts; None unless both are nonnegative.
    """

    settings: dict[str, Any]
    fit: Factorization
    misfit: float
    gain: float
    plausibility: float
    error: Array
    radius: Array
    confidence: float
    verdict: Readiness
    limits: list[Finding]
    notes: list[Finding]
    intervals: tuple[Array, Array]
    volumes: dict[str, float]
    slack: tuple[Array, Array] | None

    @property
    def polytope(self) -> Polytope:
        return self.settings["polytope"]

    @property
    def offset(self) -> bool:
        return self.settings["offset"]

    @property
    def normalize(self) -> bool:
        return self.settings["normalize"]

    @property
    def rank(self) -> int:
        return self.polytope.dim

    @property
    def signal_dim(self) -> int:
        """The number of singular values that it explains; an offset takes one."""
        return min(self.rank + self.offset, len(self.fit.mixing))

    @property
    def findings(self) -> list[Finding]:
        return [*self.limits, *self.notes]

    @cached_property
    def margin(self) -> float:
        """γ of the unprojected sources, by descent. Only known sources can be checked exactly."""
        return margin(np.delete(self.fit.unmixed, self.fit.outliers, axis=0), self.polytope)

    @cached_property
    def bands(self) -> Bands | None:
        """What nonnegativity alone allows; None unless mixing and sources are nonnegative."""
        if self.slack is None:
            return None
        amounts = np.delete(self.fit.amounts, self.fit.outliers, axis=0)
        return feasible_bands(self.fit.mixing, amounts + self.slack[1], self.slack[0])

    def record(self) -> dict[str, Any]:
        """The evidence, ready for JSON."""
        figures = ("rank", "offset", "normalize", "misfit", "gain", "plausibility", "confidence")
        return {name: getattr(self, name) for name in figures} | {
            "polytope": self.polytope.name,
            "error": self.error.tolist(),
        }

    def __repr__(self) -> str:
        return (
            f"Hypothesis(rank {self.rank}, {self.polytope.name}, misfit {self.misfit:.2%}, "
            f"error {degrees(self.error.max())}, plausibility {self.plausibility:.0%})"
        )


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """The model that explains a data set best, and how wrong its fit may be.

    Attributes
    ----------
    model : Hypothesis or None
        The chosen one of `ranks`, with its `fit`, `margin` and `intervals`; None if nothing was
        fitted.
    ranks : tuple of Hypothesis
        The ranks that were compared, in ascending order, each with its own fit.
    notes : list of Finding
        About the table itself. Without a model, the first says why there is none.
    singular_values : array
        Of the weighted data, not centred. The first `signal_dim` count as signal.

    Examples
    --------
    >>> import pmfviz as pv
    >>> sources = pv.sample(pv.polytope("simplex", 3), 500, "inflated", seed=0)
    >>> found = pv.diagnose(pv.mix(sources, channels=8, snr=45, seed=0).data)
    >>> found.rank, found.confidence > 0.95, found.error.shape
    (3, True, (3,))
    """

    CAVEAT: ClassVar[str] = (
        "This verdict is an estimate from a fit. Only known sources can be checked exactly."
    )

    model: Hypothesis | None
    ranks: tuple[Hypothesis, ...]
    notes: list[Finding]
    singular_values: Array

    @property
    def verdict(self) -> Readiness:
        """Ready from a confidence of 95%; unsuitable if even 10 dB is unlikely; else risky."""
        return self.model.verdict if self.model else self.notes[0].level

    @property
    def confidence(self) -> float:
        """The chance that the fit is right to 20 dB."""
        return self.model.confidence if self.model else 0.0

    @property
    def error(self) -> Array:
        """For each component, the degrees that its true error stays under in 9 of 10 cases."""
        return self.model.error if self.model else np.empty(0)

    @property
    def bands(self) -> Bands | None:
        """What nonnegativity alone allows; None unless mixing and sources are nonnegative."""
        return self.model.bands if self.model else None

    @property
    def rank(self) -> int:
        """The number of components; 0 without a model."""
        return self.model.rank if self.model else 0

    @property
    def signal_dim(self) -> int:
        """The number of singular values that the model explains."""
        return self.model.signal_dim if self.model else 0

    @property
    def polytope(self) -> str | None:
        """The name of the suggested polytope."""
        return self.model.polytope.name if self.model else None

    @property
    def offset(self) -> bool:
        """Whether the model adds a constant to each feature."""
        return bool(self.model and self.model.offset)

    @property
    def normalize(self) -> bool:
        """Whether the model lets the samples' brightness vary."""
        return bool(self.model and self.model.normalize)

    @property
    def settings(self) -> dict[str, Any]:
        """For `factorize(data, **settings)`; empty if there is no model."""
        return dict(self.model.settings) if self.model else {}

    @property
    def findings(self) -> list[Finding]:
        """What limits the fit, the weightiest first; then notes on the table and on the model."""
        if self.model is None:
            return self.notes
        return [*self.model.limits, *self.notes, *self.model.notes]

    @property
    def limits(self) -> list[Finding]:
        """The one or two findings that limit the fit most."""
        return self.model.limits[:_NAMED_LIMITS] if self.model else self.notes[:1]

    @property
    def headline(self) -> str:
        """Such as "3 components, each within about 2°"."""
        if self.model is None:
            return "No model was fitted"
        within = "each within" if self.rank > 1 else "within"
        return f"{counted(self.rank, 'component')}, {within} about {degrees(self.error.max())}"

    @property
    def summary(self) -> str:
        """The headline, the model and the confidence."""
        if self.model is None:
            return f"{self.headline}."
        model = f"polytope {self.polytope}"
        if self.offset:
            model += ", with an offset"
        if self.normalize:
            model += ", in samples of varying brightness"
        chance = f"The chance that they are cleanly separated is {percent(self.confidence)}."
        return f"{self.headline} ({model}). {chance}"

    def at_rank(self, rank: int) -> "Diagnosis":
        """The same diagnosis with another of `ranks` as its model. Nothing is fitted again.

        Parameters
        ----------
        rank : int

        Returns
        -------
        Diagnosis
        """
        for hypothesis in self.ranks:
            if hypothesis.rank == rank:
                return replace(self, model=hypothesis)
        raise InputError(f"The ranks that were compared are {[each.rank for each in self.ranks]}.")

    def record(self, audience: Audience | str = Audience.LIBRARY) -> dict[str, Any]:
        """The findings and figures, ready for JSON.

        Parameters
        ----------
        audience : {"library", "command", "page"}, default "library"
            Whose controls the advice names.

        Returns
        -------
        dict
        """
        model = self.model
        return {
            "verdict": self.verdict,
            "headline": self.headline,
            "confidence": self.confidence,
            "error": self.error.tolist(),
            "rank": self.rank,
            "polytope": self.polytope,
            "offset": self.offset,
            "normalize": self.normalize,
            "noise": model and model.fit.noise,
            "margin": model and model.margin,
            "volumes": model and model.volumes,
            "ranks": [each.record() for each in self.ranks],
            "singular_values": self.singular_values.tolist(),
            "findings": [finding.record(audience) for finding in self.findings],
            "caveat": self.CAVEAT,
        }

    def __repr__(self) -> str:
        return f"Diagnosis({self.verdict}. {self.summary})"
