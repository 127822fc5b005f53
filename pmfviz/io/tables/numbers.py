"""What a cell holds: numbers and gaps as people, instruments and spreadsheets write them."""

import re
from collections.abc import Iterable

from pmfviz.errors import InputError

# The kinds of cell. ABSENT lies past the end of a short row; MISSING is written out, as NA is;
# BELOW is under a detection limit, and its number is that limit.
ABSENT, EMPTY, MISSING, WORD, NUMBER, BELOW = range(6)

_DECISIVE = 100  # votes
_MISSING = re.compile(
    # "Na" is sodium. Excel's errors start with #, in every language.
    r"NA|na|(?i:n/a|n\.a\.|[-+]?nan|null|none|<na>|nat|--?|—|[?.])"
    r"|#N/?[ABDV]|#[¡¿]?[A-ZÄÖÜ/0_]+[!?]"
)
_BELOW = re.compile(r"(?:<=?|≤) ?(?:(?i:[lm][lod]?[dlq]|[dr]l)|(.+))|BDL|bdl")
_TIDY = str.maketrans(
    {"−": "-", "–": "-", "\xa0": " ", "\u202f": " ", "\u2009": " ", "’": "'", "\u200b": ""}
    | dict(zip("０１２３４５６７８９．－", "0123456789.-", strict=True))
)


def _pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{grouping} ']\d{{3}})+|\d+)"
    return re.compile(
        rf"[-+]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eEdD][-+]?\d+)?", re.A
    )


_NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_PLAIN = {".": str.maketrans("dD", "ee", ", '"), ",": str.maketrans(",dD", ".ee", ". '")}


def _tidy(cell: str) -> str:
    return (cell if cell.isascii() else cell.translate(_TIDY)).strip().strip('"')


def to_number(cell: str, decimal: str = ".") -> float | None:
    """The cell's value, or None if it is no number."""
    text = _tidy(cell)
    return float(text.translate(_PLAIN[decimal])) if _NUMBER[decimal].fullmatch(text) else None


def is_number(cell: str) -> bool:
    text = _tidy(cell)
    return bool(_NUMBER["."].fullmatch(text) or _NUMBER[","].fullmatch(text))


def read_cell(cell: str, decimal: str) -> tuple[int, float | None]:
    """The cell's kind, and its number if it has one."""
    text = _tidy(cell)
    number = to_number(text, decimal)
    if number is not None:
        return NUMBER, number
    if below := _BELOW.fullmatch(text):
        limit = to_number(below[1] or "", decimal)
        return (BELOW, limit) if below[1] is None or (limit or 0) > 0 else (WORD, None)
    if _MISSING.fullmatch(text):
        return MISSING, None
    return WORD if text else EMPTY, None


def decimal_mark(cells: Iterable[str], delimiter: str = "") -> str:
    """Whether these cells use a decimal point or comma. Refuses to guess at 1,234."""
    votes, unclear, whole = {".": 0, ",": 0}, [], False
    for cell in cells:
        point, comma = (to_number(cell.lstrip("<"), mark) for mark in ".,")
        if (point is None) != (comma is None):
            votes["," if point is None else "."] += 1
            if abs(votes["."] - votes[","]) > _DECISIVE:
                break
        elif point != comma:
            unclear.append(cell.strip())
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
