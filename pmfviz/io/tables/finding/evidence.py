"""Which rows or columns of numbers measure nothing. Both are judged by the same signs."""

from typing import NamedTuple

import numpy as np

from pmfviz.arrays import Array, Indices, Mask
from pmfviz.io.tables.finding import names, signs
from pmfviz.io.tables.finding.layout import AXIS, CODES, INDEX, LIMITS, POSITION, SUMMARY, Use
from pmfviz.io.tables.grid import Grid

# Any one sign may be chance or a quirk of the measurement. So a line leaves the values only with
# this much evidence, and with one point less it is kept and the user is asked to check it.
ENOUGH = 3
_COMPARED = 40  # numbers of a line, to see whether it is a statistic
_NEIGHBOURLY = 0.2  # of a line's size


class Lines(NamedTuple):
    """The rows or the columns of a table."""

    grid: Grid
    are_rows: bool
    places: Indices  # of all these lines
    across: Indices  # the lines that cross them
    judged: Indices  # those of the `places` that are looked at: the ends, and some for the rest
    titles: names.Titles  # of those

    def values(self, places: Indices, across: Indices) -> Array:
        """Each line as a column."""
        if self.are_rows:
            return self.grid.values(places, across).T
        return self.grid.values(across, places)


class Verdicts(NamedTuple):
    """For each line that was judged."""

    leaves: Mask
    uses: list[Use]  # if it leaves
    doubtful: Mask  # if it stays


def judge(lines: Lines, known: np.ndarray, may_lead: Mask | bool = True) -> Verdicts:
    """`known` is the evidence that the caller has against each line."""
    sample = lines.values(lines.judged, signs.probe(lines.across, len(lines.judged)))
    is_sorted, strict, even, counting = _orders(lines, sample)
    whole = signs.whole(sample)
    if lines.are_rows:
        apart = signs.rare(signs.dwarfs(sample, sample))
        aside = apart | signs.undercuts(sample)
    else:  # each may have a unit of its own, which alone makes a great difference
        peaks = np.fmax.reduce(np.abs(sample), keepdims=True)
        aside = apart = signs.rare(signs.dwarfs(sample, signs.WILD * peaks))
    # A short line is often in order by chance, and a few samples often follow a design.
    long = np.isfinite(sample).sum(axis=0) >= signs.MANY
    telling = apart | (signs.rare(is_sorted) & long)
    spacing = long | lines.are_rows
    patterns = names.ID, names.PLACE, names.SUMMARY, names.LIMIT, names.KEY
    ids, places, totals, limits, keys = map(lines.titles.match, patterns)
    weighed = [
        (ENOUGH, np.any([ids, places, totals, limits], axis=0)),
        (ENOUGH, keys & (whole | is_sorted)),
        (1, telling & is_sorted),
        (1, telling & strict),
        (1, spacing & signs.rare(even)),
        (1, spacing & signs.rare(even | counting)),
        (1, signs.rare(whole) | signs.rare(signs.steady(sample))),
        (1, aside),
        (1, lines.titles.odd),
        (-2, strict & _like_the_next(sample)),
    ]
    evidence = known + sum(points * shown for points, shown in weighed)
    # What is no value comes first. After an axis, though, the values are due.
    passed = (evidence >= ENOUGH - 1) & (counting | ~strict)
    evidence += may_lead & (np.arange(len(passed)) <= signs.run(passed))
    statistics = _statistics(lines, lines.judged[evidence >= ENOUGH])
    # A closing total is often followed by more of its kind, such as a count or a share.
    beyond = np.zeros_like(totals)
    beyond[-signs.EDGE :] = np.cumsum((totals | statistics)[-signs.EDGE :]) > 0
    beyond &= lines.titles.odd | lines.are_rows
    evidence += ENOUGH * statistics + (ENOUGH - 1) * beyond

    meanings = {
        LIMITS: limits,
        SUMMARY: totals | statistics | beyond,
        POSITION: places,
        INDEX: counting,
        CODES: (ids | whole & ~strict) & ~even,
        AXIS: is_sorted & (telling | keys | even),
    }
    first = np.select([*meanings.values()], range(len(meanings)), -1)
    uses = [*map([*meanings, CODES].__getitem__, first)]
    return Verdicts(evidence >= ENOUGH, uses, signs.rare(evidence == ENOUGH - 1) | apart | keys)


def _orders(lines: Lines, sample: Array) -> np.ndarray:
    """Whether each line is sorted, strictly so, evenly so, and whether it counts."""
    found = np.zeros((4, len(lines.judged)), dtype=bool)
    likely = signs.ordered(sample, ties=True)
    full = lines.values(lines.judged[likely], lines.across)
    found[:2, likely] = signs.ordered(full, ties=True), signs.ordered(full)
    found[2:, likely] = found[1, likely] & [signs.even(full), signs.counts(full)]
    return found


def _like_the_next(sample: Array) -> Mask:
    """As neighbouring channels are, and an axis is not."""
    distances = np.abs(np.diff(sample, append=np.nan))
    return signs.mostly(distances < _NEIGHBOURLY * np.fmax.reduce(np.abs(sample)))


def _statistics(lines: Lines, gone: Indices) -> Mask:
    """The lines with plain titles, at either end, that are statistics of those inside."""
    found = np.zeros(len(lines.judged), dtype=bool)
    plain, odd = lines.titles.kinds == names.PLAIN, lines.titles.odd
    count = int(np.clip(signs.PROBED // len(lines.places), signs.FEW, _COMPARED))
    across = np.unique(lines.across[np.linspace(0, len(lines.across) - 1, count, dtype=int)])
    for step in (-1, 1):
        depth = min(signs.EDGE, len(plain) - signs.FEW, signs.run(plain[::step]))
        if depth < 1:
            continue
        inwards = lines.places[::step]
        numbers = lines.values(inwards, across)
        numbers[:, np.isin(inwards, [*gone, *lines.judged[found]])] = np.nan
        for place in reversed(range(depth)):
            line, inside = numbers[:, place], numbers[:, place + 1 :]
            if signs.is_statistic(line, inside, suspected=odd[::step][place]):
                found[::step][place], line[:] = True, np.nan
    return found
