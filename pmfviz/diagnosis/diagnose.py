"""Estimate from observations alone whether PMF will work, at what rank and in which polytope."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pmfviz.arrays import as_count
from pmfviz.devices import torch_has_the_cores
from pmfviz.diagnosis import explain, notes, select
from pmfviz.diagnosis.assess import Assessment, Doubt, assess, hypothesis
from pmfviz.diagnosis.findings import Finding
from pmfviz.diagnosis.logarithms import logarithm_base
from pmfviz.diagnosis.result import MAX_DIAGNOSED_RANK, Diagnosis
from pmfviz.diagnosis.spectrum import Spectrum, spectrum_of
from pmfviz.diagnosis.study import Study
from pmfviz.errors import InputError, LimitError, SolveError
from pmfviz.factorization.observations import Observations
from pmfviz.factorization.settings import Settings
from pmfviz.geometry.named import polytope as named_polytope
from pmfviz.geometry.polytope import Polytope, require_polytope
from pmfviz.geometry.symmetry import require_spanning
from pmfviz.progress import Progress, portion, report

MAX_SHORTER_SIDE = 4_000  # of the table: the cost grows with its square
_FEWEST_SAMPLES = 4
_USERS_WORD = 30.0  # what it multiplies the odds of a rank by
_LOGARITHMS = 0.9  # the chance that a fit to what looks like them is wrong


@torch_has_the_cores()
def diagnose(
    data: Any,
    rank: int | None = None,
    polytope: Polytope | str | None = None,
    *,
    sigma: Any = None,
    nonnegative: bool | None = None,
    seed: Any = 0,
    names: Iterable[Any] | None = None,
    progress: Progress | None = None,
) -> Diagnosis:
    """Choose the model that explains the data best, fit it, and estimate how wrong the fit may be.

    Parameters
    ----------
    data : array-like of shape (N, M), or a cube of shape (height, width, M)
        One sample a row. NaN and masked cells are missing.
    rank : int, optional
        The number of components, up to 12. By default it is found.
    polytope : Polytope or str, optional
        The polytope, or the name of one. By default the named ones are compared.
    sigma : array-like of shape (N, M) or (M,), optional
        The uncertainty of each cell or feature.
    nonnegative : bool, optional
        Whether the mixing is nonnegative. By default the data decides, as in `factorize`.
    seed : int, default 0
    names : sequence of str, optional
        The features' names, for the findings. By default those of a DataFrame.
    progress : callable, optional
        Called with the share of the work that is done. If it returns False, `Stopped` is raised.

    Returns
    -------
    Diagnosis

    Examples
    --------
    >>> import pmfviz as pv
    >>> sources = pv.sample(pv.polytope("sparse", 3), 500, "scattered", seed=0)
    >>> found = diagnose(pv.mix(sources, channels=8, snr=40, seed=0).data)
    >>> print(found.verdict, found.rank, found.polytope)
    ready 3 sparse
    """
    table = Observations.of(data, sigma, names)
    rank = _checked_rank(table.values.shape, rank, polytope)
    report(progress, 0.0)
    study = Study(
        table, Settings(nonnegative=nonnegative).nonnegative, seed, portion(progress, 0, 0)
    )
    labels = table.names or [f"column {index + 1}" for index in range(table.values.shape[1])]
    surveyed = study.prepared(study.may_be_a_cone)
    if surveyed.distinct.sum() <= 1:
        raise InputError("No two samples differ, so there is nothing to factorize.")
    constant, repeats = notes.idle_columns(table.values, surveyed.probe())
    idle = list(notes.on_idle_columns(constant, repeats, labels))
    spectrum = spectrum_of(
        study, len(repeats) + sum(not table.values[:, k].any() for k in constant)
    )
    report(progress, 0.1)
    study.tick = portion(progress, 0.1, 0.1)
    try:
        found = _diagnosis(study, spectrum, rank, polytope, labels, progress)
    except SolveError as error:
        found = _without_model(explain.not_fitted(error), spectrum)
    report(progress, 1.0)
    on_table = notes.on_the_table(surveyed, table.values, found.model.fit if found.model else None)
    return replace(found, notes=[*found.notes, *on_table, *idle])


def _checked_rank(
    shape: tuple[int, ...], rank: int | None, polytope: Polytope | str | None
) -> int | None:
    samples, features = shape
    if samples < _FEWEST_SAMPLES:
        raise InputError(
            f"Too few samples: the data has {samples} (its rows), and a diagnosis needs "
            f"{_FEWEST_SAMPLES}."
        )
    if min(shape) > MAX_SHORTER_SIDE:
        raise LimitError(
            f"The table is {samples:,} x {features:,}; "
            f"one side must be at most {MAX_SHORTER_SIDE:,}."
        )
    if isinstance(polytope, str):
        named_polytope(polytope, 2 if rank is None else as_count(rank, "The rank"))
    elif polytope is not None:
        require_spanning(require_polytope(polytope), offset=False)
        if rank not in (None, polytope.dim):
            raise InputError(f"The rank is {rank}, but the polytope's dimension is {polytope.dim}.")
        rank = polytope.dim
    if rank is not None and as_count(rank, "The rank", highest=MAX_DIAGNOSED_RANK) > min(shape):
        raise InputError(f"The rank {rank} is above what {samples} x {features} data can have.")
    return rank


def _diagnosis(
    study: Study,
    spectrum: Spectrum,
    rank: int | None,
    polytope: Polytope | str | None,
    names: Sequence[str],
    progress: Progress | None,
) -> Diagnosis:
    dim, options = select.shortlist(study, spectrum, rank, polytope)
    if not options:
        return _without_model(explain.no_model(dim), spectrum)
    choice = select.choose(study, options)
    chosen = choice.candidate
    # With an offset, the model takes one direction more than its rank.
    spare = dim - chosen.polytope.dim
    chances = {k - spare: chance for k, chance in enumerate(spectrum.chances, 1) if k > spare}
    others = [] if rank else select.other_ranks(study, chosen, chances)
    ends = np.linspace(0.3, 1, len(others) + 2).tolist()
    best = assess(study, choice, names, portion(progress, *ends[:2]))
    assessments = [best]
    for other, start, end in zip(others, ends[1:], ends[2:], strict=False):
        try:
            assessments.append(assess(study, other, names, portion(progress, start, end)))
        except InputError:  # the data has too few directions or values for this one
            continue
    chances = _after_the_fit(chances, best, given=rank is not None)
    gains = {each: spectrum.gain(each + spare) for each in chances}
    doubts: list[Doubt] = []
    if base := logarithm_base(study.prepared(cone=False), int(spectrum.chances.argmax()) + 1):
        doubts.append((_LOGARITHMS, notes.logarithms(base)))
    ranks = {}
    for each in assessments:
        chance, own = chances.get(each.rank, 0.0), []
        if set(chances) - {each.rank}:
            own = [(1 - chance, explain.rank_in_doubt(each.rank, chances, gains, given=bool(rank)))]
        ranks[each.rank] = hypothesis(each, study, spectrum, chance, own + doubts)
    return Diagnosis(
        ranks[best.rank], tuple(map(ranks.__getitem__, sorted(ranks))), [], spectrum.values
    )


def _after_the_fit(chances: dict[int, float], best: Assessment, given: bool) -> dict[int, float]:
    """The other ranks share what the best fit, and the user's word, leave of the chance."""
    before = chances.get(best.rank, 0.0)
    # A poor fit lowers its own confidence, and makes no other rank likelier than this one.
    trust = max(best.trust(before), min(before, 0.5))
    if given:
        trust = _USERS_WORD * trust / (_USERS_WORD * trust + 1 - trust)
    rest = sum(chance for rank, chance in chances.items() if rank != best.rank) + 1e-300
    return {rank: float((1 - trust) * chance / rest) for rank, chance in chances.items()} | {
        best.rank: float(trust)
    }


def _without_model(why: Finding, spectrum: Spectrum) -> Diagnosis:
    return Diagnosis(None, (), [why], spectrum.values)
