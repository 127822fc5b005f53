"""Choose the model by how tightly it holds the samples, before anything is known of its error.

A model's cost is the samples' negative log likelihood, plus an allowance for what it leaves free.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from pmfviz.arrays import Array
from pmfviz.diagnosis.candidate import Candidate
from pmfviz.diagnosis.likelihood import has_far_side, hold
from pmfviz.diagnosis.result import MAX_DIAGNOSED_RANK
from pmfviz.diagnosis.spectrum import Spectrum
from pmfviz.diagnosis.study import Study
from pmfviz.errors import InputError, SolveError
from pmfviz.factorization.prepare.subspace import too_few_directions
from pmfviz.factorization.scores import USABLE_SIR, sir
from pmfviz.geometry.named import polytope as named
from pmfviz.geometry.polytope import Polytope
from pmfviz.geometry.symmetry import remembered_symmetry

_OTHER_RANKS = 2
_PLAUSIBLE = 0.05
_SMALL = 2_000_000  # cells
_TIE = 0.01  # per dimension: log volumes this close are alike, however many samples there are
_CHANCE = 1.5  # and per dimension and sample, they scatter by this much more
# Most nonnegative data is a simplex or a cone, so another model must be tighter by this much.
_PRESUMPTION = 0.15
_NEARLY = 0.3
# The share of a constant that the sources explain: none if signed, and most if nonnegative.
_SIGNED_BELOW, _NONNEGATIVE_ABOVE = 0.5, 0.1


@dataclass(frozen=True, eq=False)
class Choice:
    """`rival` is the likeliest model with other sources, if one fitted nearly as well."""

    candidate: Candidate
    volumes: dict[str, float]
    runners_up: list[Candidate]
    rival: Candidate | None = None
    rival_chance: float = 0.0


def shortlist(
    study: Study, spectrum: Spectrum, rank: int | None, asked: Polytope | str | None
) -> tuple[int, list[Candidate]]:
    """The number of directions that hold the signal, and the models to compare in them."""
    chances = np.pad(spectrum.chances, (0, MAX_DIAGNOSED_RANK + 1))
    if rank is None:
        dim = int(chances.argmax()) + 1
        found = candidates(study, dim, asked) if dim <= MAX_DIAGNOSED_RANK + 1 else []
        return dim, [each for each in found if each.polytope.dim <= MAX_DIAGNOSED_RANK]
    if rank > spectrum.exact_rank:
        raise too_few_directions(spectrum.exact_rank, rank)
    # One more direction may be an offset.
    for dim in (rank + 1, rank) if chances[rank] > chances[rank - 1] else (rank,):
        if found := [each for each in candidates(study, dim, asked) if each.polytope.dim == rank]:
            return dim, found
    shape = named(asked or "antisparse", rank) if not isinstance(asked, Polytope) else asked
    return rank, [Candidate(shape)]


def other_ranks(study: Study, chosen: Candidate, chances: dict[int, float]) -> list[Choice]:
    """The same kind of model at the plausible ranks; on a small table, at one in any case."""
    name, lowest = chosen.polytope.name, 2 if chosen.polytope.name == "simplex" else 1
    ranks = sorted(set(chances) - {chosen.polytope.dim}, key=lambda rank: -chances[rank])
    highest = min(MAX_DIAGNOSED_RANK, chosen.polytope.dim + _OTHER_RANKS)
    ranks = [rank for rank in ranks if lowest <= rank <= highest]
    plausible = [rank for rank in ranks[:_OTHER_RANKS] if chances[rank] >= _PLAUSIBLE]
    if not plausible and study.table.values.size <= _SMALL:
        plausible = [rank for rank in ranks if abs(rank - chosen.polytope.dim) == 1][:1]
    return [choose(study, [replace(chosen, polytope=named(name, rank))]) for rank in plausible]


def candidates(study: Study, dim: int, asked: Polytope | str | None) -> list[Candidate]:
    """The models that can fill `dim` directions, the simplest first."""
    flat = study.is_flat(dim)
    if asked is not None:
        return _forms_of(asked, dim, flat, study.may_be_a_cone)
    if flat:
        shifted = ("antisparse", "sparse") if dim > 2 else ()
        others = [Candidate(named(name, dim - 1), offset=True) for name in shifted]
        return [Candidate(named("simplex", dim)), *others] if dim > 1 else []
    sidedness, found = study.sidedness(dim), []
    if study.may_be_a_cone and dim > 1:
        found.append(Candidate(named("simplex", dim), normalize=True))
    shapes = ("antisparse", "sparse") if dim > 1 else ("antisparse",)
    if sidedness > _NONNEGATIVE_ABOVE:
        found += [Candidate(named(f"nonnegative-{name}", dim)) for name in shapes]
    if sidedness < _SIGNED_BELOW:
        found += [Candidate(named(name, dim)) for name in shapes]
    return found + [Candidate(named(name, dim), offset=True) for name in shapes if dim > 1]


def _forms_of(asked: Polytope | str, dim: int, flat: bool, cone: bool) -> list[Candidate]:
    """With an offset or without, and normalized or not."""
    if asked == "simplex":
        return _forms_of(named("simplex", dim), dim, flat, cone) if dim > 1 else []
    if isinstance(asked, str):
        ranks = [dim - 1, dim] if flat and dim > 1 else [dim]
        by_rank = (_forms_of(named(asked, rank), dim, flat, cone) for rank in ranks)
        return next(filter(None, by_rank), [])
    if asked.affine_dim < asked.dim:
        normalize = cone and not flat and asked.name == "simplex"
        return [Candidate(asked, normalize=normalize)] if asked.dim == dim else []
    forms = [Candidate(asked)] if asked.dim == dim else []
    if asked.dim == dim - flat and is_identifiable(asked, offset=True):
        forms.append(Candidate(asked, offset=True))
    return forms


def is_identifiable(polytope: Polytope, offset: bool) -> bool:
    """A polytope that is too large to test is not presumed to be."""
    try:
        return remembered_symmetry(polytope, offset).identifiable
    except InputError:
        return False


def choose(study: Study, options: list[Candidate]) -> Choice:
    if len(options) == 1:
        return Choice(options[0], {options[0].label: 1.0}, [])
    sources = study.try_out(options)
    if not sources:
        raise SolveError("No polytope could be fitted to these samples.")
    holds = {each: hold(each, found) for each, found in sources.items()}
    count, dim = next(iter(sources.values())).shape
    scatter = dim * (_TIE + _CHANCE / count)
    costs = {each: holds[each].cost + _allowance(each, study, scatter) for each in sources}
    # A far side rules out the cone, but only in favour of a polytope that has the cone's apex.
    heir = min(costs, key=lambda each: (each.normalize, costs[each]))
    if not heir.offset and any(has_far_side(each, found) for each, found in sources.items()):
        costs = {each: np.inf if each.normalize else cost for each, cost in costs.items()}
    # Among near ties, the order of the options decides.
    best = next(each for each in costs if costs[each] < min(costs.values()) + scatter / 2)
    others = sorted((each for each in costs if each is not best), key=costs.__getitem__)
    ratios = {
        each.label: float(np.exp(holds[each].log_volume - holds[best].log_volume))
        for each in (best, *others)
    }
    near = [each for each in others if holds[each].cost < holds[best].cost + _NEARLY]
    # A centre or a corner at the origin is no coincidence, so a model with an offset is no rival.
    pinned = not best.offset and best.polytope.name != "simplex"
    for other in near:
        if not (pinned and other.offset) and _differ(sources[best], sources[other]):
            chance = expit((costs[best] - costs[other]) / scatter)
            return Choice(best, ratios, near, other, float(chance))
    return Choice(best, ratios, near)


def _allowance(candidate: Candidate, study: Study, scatter: float) -> float:
    allowance = 2 * scatter if candidate.offset else 0.0
    if study.may_be_a_cone and candidate.polytope.name != "simplex":
        allowance += _PRESUMPTION * (1 + candidate.offset)
    return allowance


def _differ(sources: Array, others: Array) -> bool:
    if sources.shape != others.shape:
        return True
    sources, others = sources - sources.mean(axis=0), others - others.mean(axis=0)
    turn = np.linalg.lstsq(others, sources)[0].T
    return sir(turn, np.eye(len(turn)), sources) < USABLE_SIR
