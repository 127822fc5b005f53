"""The signs by which a row or column shows what it is. Names only support what content cannot."""

import re

import numpy as np

from pmfviz.arrays import Array, Indices, Mask
from pmfviz.io.tables.grid import Grid
from pmfviz.subsampling import subsample

# Fewer numbers than this fall in order too often by chance: 8 do so once in 20,000 times.
ORDERED_BY_DESIGN = 8
FEW = 3  # numbers; fewer show no pattern at all
WILD = 10  # times the spread of the others
APART = 100  # times the size of all other columns; units alone may differ by less
_PROBED = 200_000  # cells, in `_PROBED_ROWS`
_PROBED_ROWS = (50, 1_000)
_RUN = 10
_UNEVEN = 0.3  # of a step: rounding and jitter
_MOSTLY = 0.75

ID_NAME = re.compile(r"(?i:(.*[\W_])?(sample|subject|patient)?id([\W_].*)?)|.*[a-z]I[Dd]")
CODE_NAME = re.compile(
    r"(?i)(.*[\W_])?(index|number|code)|sample([\W_]+n[or]\W*)?|(?-i:No\.?)|#"
    r"|rep(licate)?|batch|plate|group|class|label|subject|trial|run|year|month|day|hour"
)
AXIS_NAME = re.compile(
    r"(?i)\W*(t|time(stamp)?|date|index|frame|pixel|wave.*|(raman )?shift|m/?z|ppm)([\W_].*)?"
    r"|.*[\W_](time|m/z)"
)
PLACE_NAME = re.compile(r"(?i)(lat(itude)?|lon(g|gitude)?|easting|northing|depth)([\W_].*)?")
SUMMARY_NAME = re.compile(r"(?i)(grand |sub)?(total|sum|mean|average)s?:?")
LIMIT_NAME = re.compile(r"(?i).*(detection limit|limit of detection).*|(lod|mdl|dl)(\W.*)?")
SIGMA_NAME = re.compile(
    r"(?i)(.*[\W_])?(unc(ertainty)?|err(or)?|sigma|sd|std(ev)?)([\W_].*)?|.*(±|\+/-|σ).*"
)


def probe(grid: Grid, body: Indices) -> Indices:
    """Some rows of the body that stand for all."""
    count = int(np.clip(_PROBED // grid.kinds.shape[1], *_PROBED_ROWS))
    if len(body) <= count:
        return body
    # Short runs of rows are drawn, which takes a tenth of the time.
    runs = np.sort(subsample(np.arange(len(body) // _RUN, dtype=np.float64), count // _RUN))
    return body[(_RUN * runs[:, None] + np.arange(_RUN)).ravel()]


def mostly(flags: Mask) -> bool:
    return flags.size > 0 and bool(flags.mean() >= _MOSTLY)


def ordered(lines: Array, ties: bool = False) -> Mask:
    """Which columns only rise or only fall. Gaps do not count."""
    rising, falling = np.fmax.accumulate(lines)[:-1], np.fmin.accumulate(lines)[:-1]
    later = lines[1:]
    stalls = (later < rising, later > falling) if ties else (later <= rising, later >= falling)
    moves = (later > rising) | (later < falling)
    return np.asarray(moves.any(axis=0) & ~(stalls[0].any(axis=0) & stalls[1].any(axis=0)))


def is_ordered(line: Array, ties: bool = False) -> bool:
    return bool(ordered(line, ties))


def even(line: Array) -> bool:
    """Whether an ordered line goes in equal steps, but for rounding and a few gaps."""
    steps = np.abs(np.diff(line[np.isfinite(line)]))
    if len(steps) < FEW:
        return False
    usual = np.median(steps)
    # A few numbers are often roughly even by chance.
    slack = (_UNEVEN if len(steps) >= ORDERED_BY_DESIGN - 1 else _UNEVEN / 100) * usual
    regular = np.abs(steps - usual) <= slack
    drift = np.abs(np.cumsum(steps[regular] - steps[regular].mean())) if regular.any() else 0
    return bool(regular.mean() > _MOSTLY and np.max(drift) <= slack)


def counts(line: Array) -> bool:
    """Whether it is 0, 1, 2, ... or 1, 2, 3, ..."""
    return bool(len(line) and line[0] in (0, 1) and np.all(np.diff(line) == 1))


def whole(lines: Array) -> Mask:
    """Which columns have no fractions."""
    return ~np.any(lines % 1 > 0, axis=0)


def beyond(line: Array, others: Array, spreads: float) -> Mask:
    """Where a row lies outside the other rows' range, by more than so many times that range."""
    low, high = np.fmin.reduce(others, initial=np.nan), np.fmax.reduce(others, initial=np.nan)
    margin = spreads * (high - low)
    return ((line < low - margin) | (line > high + margin))[np.isfinite(line)]


def is_statistic(line: Array, others: Array) -> bool:
    """Whether a row is the sum, mean, spread or the like of other rows, up to its own rounding."""
    known = np.isfinite(line) & (np.isfinite(others).sum(axis=0) > 1)
    line, others = line[known], others[:, known]
    if len(np.unique(line)) < FEW:
        return False
    digits = next((d for d in range(9) if np.allclose(line, line.round(d), 1e-12, 0)), 9)
    slack = 0.5 * 10.0**-digits + 1e-9 * np.abs(line)
    low, quartile, median, high = np.nanquantile(others, [0, 0.25, 0.5, 1], axis=0)
    total, spread = np.nansum(others, axis=0), np.nanstd(others, axis=0, ddof=1)
    # Where rounding is as coarse as the differences between rows, any row would match.
    fine = mostly(WILD * slack < median - quartile + spread / WILD)
    statistics = [total, np.nanmean(others, axis=0), low, high, median, spread] if fine else [total]
    return any(np.all(np.abs(line - each) <= slack) for each in statistics)
