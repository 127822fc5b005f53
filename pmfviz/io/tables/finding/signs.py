"""What the numbers of a row or column show. Each test takes one line, or several as columns."""

import numpy as np

from pmfviz.arrays import Array, Indices, Mask
from pmfviz.subsampling import subsample

MANY = 8  # numbers; so many fall in order by chance once in 20,000 times
FEW = 3  # numbers; fewer show no pattern at all
WILD = 10  # times the size or the variation of the others
EDGE = 12  # lines at each end of a table, where all that is no value stands
MOSTLY = 0.75
_UNEVEN = 0.3  # of a step: rounding and jitter
_SIX_DIGITS = 1e-5  # as many programs print
PROBED = 200_000  # cells, in `_PROBED_LINES`
_PROBED_LINES = (50, 1_000)
_RUN = 10


def probe(places: Indices, length: int) -> Indices:
    """Some of these lines, each so long, that stand for all."""
    count = int(np.clip(PROBED // max(1, length), *_PROBED_LINES))
    if len(places) <= count:
        return places
    # Short runs of lines are drawn, which takes a tenth of the time.
    runs = np.sort(subsample(np.arange(len(places) // _RUN, dtype=np.float64), count // _RUN))
    return places[(_RUN * runs[:, None] + np.arange(_RUN)).ravel()]


def mostly(flags: Mask) -> Mask:
    return np.asarray(flags.sum(axis=0) >= MOSTLY * max(1, len(flags)))


def run(flags: Mask) -> int:
    """How many hold before the first that does not."""
    return int(np.argmin(np.append(flags, False)))


def rare(flags: Mask) -> Mask:
    """What most lines show is the nature of the data, and no sign."""
    return flags & (2 * flags.sum() <= min(len(flags), EDGE))


def ordered(lines: Array, ties: bool = False) -> Mask:
    """Whether it only rises or only falls. Gaps do not count."""
    later = lines[1:]
    above, below = later - np.fmax.accumulate(lines)[:-1], np.fmin.accumulate(lines)[:-1] - later
    steps = np.stack([above, below])
    turns = steps < 0 if ties else steps <= 0
    return np.asarray(np.any((steps > 0).any(axis=1) & ~turns.any(axis=1), axis=0))


def even(lines: Array) -> Mask:
    """Whether it goes in equal steps, but for rounding and a few gaps."""
    steps = np.diff(lines, axis=0)
    usual = np.nanmedian(steps, axis=0)
    # A few numbers are often roughly even by chance.
    slack = (_UNEVEN if len(lines) >= MANY else _UNEVEN / 100) * np.abs(usual)
    regular = np.abs(steps - usual) < slack
    drift = np.cumsum(np.where(regular, steps - np.mean(steps, axis=0, where=regular), 0), axis=0)
    return mostly(regular) & np.all(np.abs(drift) < slack, axis=0) & (len(steps) >= FEW)


def counts(lines: Array) -> Mask:
    """Whether it is 0, 1, 2, ... or 1, 2, 3, ..."""
    return np.isin(lines[0], (0, 1)) & np.all(np.diff(lines, axis=0) == 1, axis=0)


def whole(lines: Array) -> Mask:
    return ~np.any(lines % 1 > 0, axis=0)


def dwarfs(lines: Array, usual: Array) -> Mask:
    """Whether it is mostly far larger than nearly all the lines that are `usual`."""
    ranked = np.sort(np.nan_to_num(np.abs(usual)), axis=1)
    large = ranked[:, [max(0, ranked.shape[1] - (FEW if ranked.shape[1] > FEW + 1 else 2))]]
    return mostly(np.abs(lines) > WILD * np.where(large > 0, large, np.inf))


def undercuts(lines: Array) -> Mask:
    """Whether it is the smallest of the lines throughout, as detection limits are."""
    if min(lines.shape) < FEW:
        return np.zeros(lines.shape[1], dtype=bool)
    return np.all(lines < np.sort(lines, axis=1)[:, 1:2], axis=0)


def steady(lines: Array) -> Mask:
    """Whether it varies far less than the other lines do, as a setting does."""
    variation = np.nanstd(lines, axis=0) / np.nanmean(np.abs(lines), axis=0)
    return WILD * variation < np.nanmedian(variation)


def is_statistic(line: Array, others: Array, suspected: bool) -> bool:
    """Whether a line is the sum, mean, spread or the like of the others, up to its rounding."""
    known = np.isfinite(line) & (np.isfinite(others).sum(axis=1) > 1)
    line, others = line[known], others[known]
    if len(line) < 2 or (len(np.unique(line)) < FEW and not suspected):
        return False
    units = [
        10.0**-digits for digits in range(9) if np.allclose(line, line.round(digits), 1e-12, 0)
    ]
    exact = _SIX_DIGITS * np.abs(line)
    rounded = exact + max(units, default=0) / 2
    spreads = [np.nanstd(others, axis=1, ddof=ddof) for ddof in (0, 1)]
    centres_and_ends = np.nanmean, np.nanmedian, np.nanmin, np.nanmax
    statistics = [*spreads, *(statistic(others, axis=1) for statistic in centres_and_ends)]
    # Where rounding is as coarse as the differences between lines, any line might come close.
    fine = mostly(WILD * rounded < spreads[0])
    matches = np.all(np.abs(line - statistics) <= (rounded if fine else exact), axis=1).any()
    is_sum = np.all(np.abs(line - np.nansum(others, axis=1)) <= rounded)
    return bool(is_sum or (matches and (fine or suspected)))
