"""Put what limits a fit into words, with what would help."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from pmfviz.diagnosis.candidate import Candidate
from pmfviz.diagnosis.estimate import RIGHT, Estimate
from pmfviz.diagnosis.findings import Code, Finding, Marks, Readiness
from pmfviz.diagnosis.measure import Measures
from pmfviz.diagnosis.result import MAX_DIAGNOSED_RANK
from pmfviz.diagnosis.risks import calibration
from pmfviz.diagnosis.select import Choice
from pmfviz.diagnosis.words import counted, percent, share, some_of
from pmfviz.factorization.result import Factorization, Status
from pmfviz.geometry.conditioning import format_vector
from pmfviz.geometry.named import Cube
from pmfviz.geometry.polytope import Polytope

READY, RISKY, UNSUITABLE = Readiness

_SLIGHT = 0.01  # with less risk than this, only the noise is left to limit a fit
_TRACE = 1e-3  # of a source's variation: less noise is none

# What each of the calibration's numbers speaks of.
_SUBJECTS = {
    Code.UNSTABLE: ("halves",),
    Code.BLURRED_EDGE: ("sensitivity",),
    Code.NOISE: ("noise",),
    Code.BARE_FACET: ("edge", "body", "worst_body", "pile"),
    Code.EMPTY_CORNER: ("void",),
    Code.NO_FACETS: ("contact", "support", "variety"),
    Code.MISFIT: ("colour",),
}


def causes(estimate: Estimate, found: Measures, polytope: Polytope) -> list[tuple[float, Finding]]:
    """What limits the fit, the weightiest first, each with its share of the risk.

    A cause's risk is shared among its numbers by how far each is from a sound fit's.
    """
    if estimate.risks.chance_below(RIGHT) > 1 - _SLIGHT:
        return [(0.0, _cause(Code.NOISE, found, polytope))] if found.noise.max() > _TRACE else []
    risks: dict[Code, float] = defaultdict(float)
    usual = calibration()["usual"]
    for name, chance in estimate.risks.chances_below(RIGHT).items():
        weights = calibration()["sources"][name]["weights"]
        excess = {key: weights[key] * (estimate.numbers[key] - usual[key]) for key in weights}
        blame = {
            code: max(1e-3, sum(excess[key] for key in keys if key in excess))
            for code, keys in _SUBJECTS.items()
            if any(weights.get(key) for key in keys)
        }
        if "solid" in weights:
            blame = {Code.OPEN_ENDS: 1.0}
        for code, part in blame.items():
            risks[code] += (1 - chance) * part / sum(blame.values())
    ranked = sorted(risks, key=lambda code: -risks[code])
    return [(float(risks[code]), _cause(code, found, polytope)) for code in ranked]


def _cause(code: Code, found: Measures, polytope: Polytope) -> Finding:
    simplex = polytope.name == "simplex"
    match code:
        case Code.UNSTABLE:
            text = f"Fits to halves of the samples differ from this one by {share(found.halves)}."
            return Finding(code, RISKY, text, "Collect more samples, above all extreme ones.")
        case Code.NOISE:
            worst = int(found.noise.argmax())
            text = (
                f"Noise and misfit come to {share(found.noise[worst])} of the variation of "
                f"component {worst + 1}."
            )
            advice = "Reduce the noise, or add features in which the components differ."
            return Finding(code, RISKY, text, advice, Marks(corners=(worst,) if simplex else ()))
        case Code.BLURRED_EDGE:
            text = (
                f"The edge of the cloud is blurred: the fit moves by {share(found.sensitivity)} "
                "when less of it is put down to noise."
            )
            return Finding(code, RISKY, text, "Reduce the noise, or add features.")
        case Code.BARE_FACET:
            facet = int(found.outline.body.argmax())
            text = "The samples thin out towards a facet, so the true one may lie farther out."
            advice = "Add samples that lie on it."
            if simplex:
                text = f"Few samples lack component {facet + 1}, so its zero may lie farther out."
                advice = "Add samples without it."
            return Finding(code, RISKY, text, advice, Marks(facets=(facet,)))
        case Code.EMPTY_CORNER:
            corner = int(found.outline.void.argmax())
            text = (
                f"Samples are lacking near the corner {format_vector(polytope.vertices[corner])}."
            )
            advice = "Add samples near it."
            if simplex:
                purest = share(min(1.0, 1 - found.outline.void.max()))
                text = f"The purest sample of component {corner + 1} holds {purest} of it."
                advice = "Add purer ones."
            return Finding(code, RISKY, text, advice, Marks(corners=(corner,)))
        case Code.NO_FACETS:
            text = (
                "The samples touch the facets in spots only, as a round cloud, a curve or a few "
                "groups do. Other factors may fit as well."
            )
            advice = "Add samples of other mixtures. If the sources are unbounded, try ICA."
            facet = int(found.outline.contact.argmin())
            return Finding(code, RISKY, text, advice, Marks(facets=(facet,)))
        case Code.OPEN_ENDS:
            text = (
                "The samples lie along a line, whose ends were taken for the two components. Any "
                "line has ends, so little shows that they are pure."
            )
            advice = "Trust the fit if each component occurs unmixed in some sample."
            return Finding(code, RISKY, text, advice, Marks(corners=(0, 1)))
    text = f"The model leaves {share(found.misfit)} of the data, and that is not all noise."
    return Finding(code, RISKY, text, "Look at the misfit of the samples, and at the next rank.")


def rank_in_doubt(
    rank: int, chances: dict[int, float], gains: dict[int, float], given: bool
) -> Finding:
    """`chances` and `gains` are for each rank; a gain is what its last component adds."""
    other = max((each for each in chances if each != rank), key=chances.__getitem__)
    last = rank if other < rank else rank + 1
    text = (
        f"The rank may be {other} (a chance of {percent(chances[other])}): component {last} adds "
        f"{share(gains.get(last, 0.0))} of the data's norm."
    )
    advice = "Try that one too, {rank}." if given else "If you know the rank, give it {rank}."
    return Finding(Code.RANK_IN_DOUBT, RISKY, text, advice)


def rival(chosen: Candidate, other: Candidate) -> Finding:
    text = f"Another model fits about as tightly, with other sources: {other.label}."
    if chosen.polytope.dim == other.polytope.dim == 2:
        text += " In 2-D a square and a diamond give the same clouds."
    advice = "Choose from what you know of the sources, {polytope}."
    return Finding(Code.RIVAL_MODEL, RISKY, text, advice)


def upside_down(polytope: Polytope) -> Finding:
    text = "Every corner is empty, so a simplex turned upside down holds the samples about as well."
    marks = Marks(corners=tuple(range(len(polytope.vertices))))
    return Finding(Code.RIVAL_MODEL, RISKY, text, "Add a nearly pure sample.", marks)


def not_identifiable() -> Finding:
    text = "This polytope has a symmetry that mixes the sources, so no data can settle them."
    return Finding(Code.NOT_IDENTIFIABLE, RISKY, text, "Choose another {polytope}.")


def not_converged(fit: Factorization) -> Finding:
    if fit.status == Status.UNEXPLAINED:
        text = f"The model leaves {share(fit.residual)} of the data unexplained."
        return Finding(Code.MISFIT, RISKY, text, "If it is a mixture, try a higher rank {rank}.")
    text = {
        Status.NOT_ENCLOSED: "Many samples lie far outside the polytope.",
        Status.TOO_MANY_GAPS: "Too many values are missing for this rank.",
    }.get(fit.status, "The fit had not settled when it stopped.")
    return Finding(Code.NOT_CONVERGED, RISKY, text, "Try a lower rank {rank}, or another polytope.")


def few_samples(count: int, rank: int) -> Finding:
    text = f"{counted(count, 'distinct sample')} cannot vouch for {counted(rank, 'component')}."
    return Finding(Code.FEW_SAMPLES, RISKY, text, "Collect more, of other mixtures.")


def one_component() -> Finding:
    text = "Only one component stands above the noise, so there is nothing to separate."
    return Finding(Code.NO_STRUCTURE, RISKY, text, "If you know the rank, give it {rank}.")


def not_fitted(error: Exception) -> Finding:
    return Finding(Code.NOT_FITTED, RISKY, f"No verdict was reached. {error}")


def no_model(dim: int) -> Finding:
    """For a signal of `dim` directions, in which no model can be compared."""
    if dim > MAX_DIAGNOSED_RANK:
        text = (
            f"No rank up to {MAX_DIAGNOSED_RANK}, the highest that is diagnosed, stands out: "
            f"{dim} directions seem to hold signal."
        )
        advice = "If you expect fewer components, give their number {rank}."
        return Finding(Code.RANK_PAST_LIMIT, RISKY, text, advice)
    text = "The samples differ by nothing that stands above their noise."
    return Finding(Code.NO_STRUCTURE, UNSUITABLE, text, "If you know the rank, give it {rank}.")


def on_the_model(choice: Choice, fit: Factorization) -> Iterator[Finding]:
    """Why this model, what else fitted, and which samples it took for outliers."""
    chosen = choice.candidate
    text = f"The best model is {chosen.label}."
    if chosen.normalize:
        text += " A sample's brightness varies, and only its shares lie in the simplex."
    elif chosen.polytope.name == "simplex":
        text += " The sources are proportions that sum to 1."
    if chosen.offset and isinstance(chosen.polytope, Cube):
        text += " With an offset, the signed and the nonnegative cube are one model."
    if choice.runners_up:
        text += (
            f" These fitted nearly as well: {'; '.join(each.label for each in choice.runners_up)}."
        )
    yield Finding(Code.MODEL, READY, text)
    rows = np.setdiff1d(fit.outliers, fit.blank)
    if len(rows):
        text = (
            f"The fit left out {counted(len(rows), 'outlying sample')} (number "
            f"{some_of(rows + 1)} of those read). Do not trust the sources there."
        )
        yield Finding(Code.OUTLIERS, READY, text, marks=Marks(rows=tuple(rows.tolist())))
