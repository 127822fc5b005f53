"""All the words that the reader knows. Content comes first; these say what content cannot."""

import re
from functools import cached_property

import numpy as np
import pandas as pd

from pmfviz.arrays import Array, Mask
from pmfviz.io.tables.finding import signs
from pmfviz.io.tables.numbers import to_number

ID = re.compile(r"(?i:(.*[\W_])?(sample|subject|patient)?id([\W_].*)?)|.*[a-z]I[Dd]")
PLACE = re.compile(r"(?i)(lat(itude)?|lon(g|gitude)?|easting|northing|depth)( ?[(\[].*|_\D+)?")
SPECTRAL = re.compile(r"(?i)(wave(length|number)s?|raman shift|m/?z)([\W_].*)?")
# These could name a measurement too, so they count only over whole or sorted numbers.
KEY = re.compile(
    r"(?i)(.*[\W_])?(index|number|code|time|m/?z)|sample([\W_]+n[or]\W*)?|(?-i:No\.?)|#"
    r"|rep(licate)?|batch|plate|group|class|label|subject|trial|run|year|month|day|hour|minute"
    r"|((?-i:t)|time(stamp)?|date)([\W_].*)?|" + SPECTRAL.pattern.removeprefix("(?i)")
)
SUMMARY = re.compile(r"(?i)(grand |sub)?(total|sum|mean|average)s?:?")
LIMIT = re.compile(r"(?i).*(detection limit|limit of detection).*|(lod|mdl|dl)(\W.*)?")
SIGMA = re.compile(
    r"(?i)(.*[\W_])?(unc(ertainty)?|err(or)?|sigma|sd|std(ev)?)([\W_].*)?|.*(±|\+/-|σ).*"
)
# R puts an X before a name that starts with a digit.
_ON_AXIS = re.compile(
    r"(?:X|(?i:nm|wl|m/?z)[ _]?)?([-+]?[\d.,]+(?:[eE][-+]?\d+)?)[ _]?"
    r"([nuµμm]m|cm\^?[-⁻][1¹]|k?eV|[kMGT]?Hz|ppm|Da|[nm]?s|min|°|)"
)
_NOTHING, _PLAIN = re.compile(""), re.compile(r".*\D", re.DOTALL)
NONE, PLAIN, NUMBERED, NUMERIC = range(4)  # such as "", "Total", "soil 7" and "412 nm"


class Titles:
    """The names of a table's rows, or of its columns."""

    def __init__(self, names: list[str]) -> None:
        self._codes, self._distinct = pd.factorize(np.array(names, dtype=object))

    def match(self, pattern: re.Pattern[str]) -> Mask:
        """A name that most lines share, as "Sample" or "t=5" may be, singles none out."""
        matches = self._matching(pattern)
        return matches & (2 * matches.sum() <= len(matches) + 1)

    @cached_property
    def kinds(self) -> np.ndarray:
        tests = [self._matching(pattern) for pattern in (_NOTHING, _ON_AXIS, _PLAIN)]
        return np.select(tests, [NONE, NUMERIC, PLAIN], NUMBERED)

    @property
    def odd(self) -> Mask:
        """A plain word or nothing, where most lines have a name of another kind."""
        shares = np.bincount(self.kinds)[self.kinds] / len(self.kinds)
        return (self.kinds <= PLAIN) & (shares <= 1 - signs.MOSTLY)

    @property
    def single(self) -> Mask:
        return np.bincount(self._codes)[self._codes] == 1

    def _matching(self, pattern: re.Pattern[str]) -> Mask:
        return np.fromiter(map(bool, map(pattern.fullmatch, self._distinct)), bool)[self._codes]


def is_axis(names: list[str]) -> bool:
    axis = spelled_axis(names)[0]
    return bool(np.isfinite(axis).sum() >= max(signs.MANY, len(axis) / 2) and signs.ordered(axis))


def spelled_axis(names: list[str]) -> tuple[Array, str]:
    """The number in each name such as 412 or "412 nm", NaN for other names; and the unit."""
    matches = dict(enumerate(map(_ON_AXIS.fullmatch, names)))
    found = {place: match for place, match in matches.items() if match}
    units = {match[2] for match in found.values()}
    axis = np.full(len(names), np.nan)
    if len(units) == 1:
        mark = "," if any("," in match[1] for match in found.values()) else "."
        axis[[*found]] = [to_number(match[1], mark) for match in found.values()]
    return axis, min(units, default="")
