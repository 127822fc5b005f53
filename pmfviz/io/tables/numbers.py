"""Numbers as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from typing import Any

from pmfviz.errors import InputError

_DECISIVE = 500  # votes
_MISSING = {"", "na", "n/a", "nan", "null", "none", "-", "--", "?", "#n/a", ".", "<na>", "nat"}
_TIDY = str.maketrans({"−": "-", "–": "-", "\xa0": " ", "\u202f": " ", "’": "'", "\u200b": ""})


def _pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{grouping} ']\d{{3}})+|\d+)"
    return re.compile(
        rf"[-+]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eEdD][-+]?\d+)?", re.A
    )


_NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_PLAIN = {".": str.maketrans("dD", "ee", ", '"), ",": str.maketrans(",dD", ".ee", ". '")}


def cell_text(cell: Any) -> str:
    return "" if cell is None or cell != cell else str(cell).translate(_TIDY).strip()


def is_missing(cell: Any) -> bool:
    return cell_text(cell).lower() in _MISSING


def to_number(cell: Any, decimal: str = ".") -> float | None:
    """The cell's value, or None if it is no number."""
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return float(cell) if cell == cell else None
    text = cell_text(cell)
    return float(text.translate(_PLAIN[decimal])) if _NUMBER[decimal].fullmatch(text) else None


def is_number(cell: Any) -> bool:
    return to_number(cell, ".") is not None or to_number(cell, ",") is not None


def decimal_mark(cells: Iterable[Any], delimiter: str = "") -> str:
    """Whether these cells use a decimal point or comma. Refuses to guess at 1,234."""
    votes, unclear, whole = {".": 0, ",": 0}, [], False
    for cell in cells:
        point, comma = to_number(cell, "."), to_number(cell, ",")
        if (point is None) != (comma is None):
            votes["," if point is None else "."] += 1
            if abs(votes["."] - votes[","]) > _DECISIVE:
                break
        elif point != comma:
            unclear.append(cell_text(cell))
        elif point is not None:
            whole = True
    if votes["."] or votes[","] or not unclear:
        return "," if votes[","] > votes["."] else "."
    # 1.234 is a decimal, unless semicolons and shorter whole numbers suggest German thousands.
    if all("." in text for text in unclear) and not (delimiter == ";" and whole):
        return "."
    raise InputError(
        f"The value {unclear[0]} is ambiguous: its mark may separate decimals or thousands. "
        'Say which is the decimal mark, "." or ",".'
    )
