"""The .ine and .ext files of cddlib and lrslib."""

import re
from fractions import Fraction

import numpy as np

from pmfviz.arrays import Array
from pmfviz.errors import InputError
from pmfviz.geometry.conditioning import unbounded
from pmfviz.geometry.polytope import Polytope
from pmfviz.tolerances import FLAT

_SIMPLE_DENOMINATOR = 1000
_SHORT_DECIMAL = 10**12


def fraction(text: str) -> float:
    """A number such as 0.5, 1e-3 or -10/3."""
    top, slash, bottom = text.replace("−", "-").partition("/")
    try:
        whole = slash and re.fullmatch(r"[-+]?[0-9]+/[0-9]+", f"{top}/{bottom}")
        value = int(top) / int(bottom) if whole else float(top) / float(bottom if slash else 1)
    except (ValueError, ZeroDivisionError, OverflowError):
        value = np.nan
    if not np.isfinite(value):
        raise InputError(f"{text[:30]!r} is not a number. Write it as 0.5, 1e-3 or 1/2.")
    return value


def parse_cdd(text: str, exact: bool) -> Polytope:
    lines = [line.strip() for line in text.splitlines()]
    # lrs writes ***** for a number of rows that it does not know yet.
    lines = [line for line in lines if not re.match(r"[#%]|\*(?!\*{4} +\d+ +[a-z]+$)", line)]
    keywords = [line.lower() for line in lines]
    if "begin" not in keywords or "end" not in keywords[keywords.index("begin") :]:
        raise InputError("A cdd file needs its matrix between the lines begin and end.")
    end = keywords.index("end", keywords.index("begin"))
    # When its integers overflow, lrs breaks off and begins again.
    begin = max(line for line in range(end) if keywords[line] == "begin")
    matrix = _matrix(" ".join(lines[begin + 1 : end]).split())
    options = keywords[:begin] + keywords[end + 1 :]
    linear = _linearity(options, len(matrix))
    # To cdd and lrs, a file that does not say otherwise holds halfspaces, whatever its name.
    if "v-representation" in options or "hull" in options:
        return _from_generators(matrix, linear, exact)
    rows = np.vstack([matrix, -matrix[linear]])
    if "nonnegative" in options:
        rows = np.vstack([rows, np.eye(matrix.shape[1])[1:]])
    return Polytope.from_halfspaces(0.0 - rows[:, 1:], rows[:, 0], exact=exact)


def format_cdd(polytope: Polytope, vertices: bool) -> str:
    if vertices:
        head = ["V-representation"]
        matrix = np.column_stack([np.ones(len(polytope.vertices)), polytope.vertices])
    else:
        (normals, bounds), (across, levels) = polytope.facets, polytope.equalities
        matrix = np.column_stack([np.append(levels, bounds), 0.0 - np.vstack([across, normals])])
        equal = " ".join(map(str, range(1, len(levels) + 1)))
        head = ["H-representation"]
        if equal:
            head.append(f"linearity {len(levels)} {equal}")
    rows = [" ".join(str(_rational(value)) for value in row) for row in matrix.tolist()]
    return "\n".join([*head, "begin", "{} {} rational".format(*matrix.shape), *rows, "end", ""])


def _rational(value: float) -> Fraction:
    """The fraction that the number stands for: lrs computes exactly, and takes no decimals."""
    typed = Fraction(repr(value))
    simple = typed.limit_denominator(_SIMPLE_DENOMINATOR)
    if abs(simple - typed) <= FLAT * abs(value):
        return simple
    if _SHORT_DECIMAL % typed.denominator == 0:
        return typed
    limit = _SIMPLE_DENOMINATOR
    while float(simple) != value:
        limit *= _SIMPLE_DENOMINATOR
        simple = typed.limit_denominator(limit)
    return simple


def _matrix(tokens: list[str]) -> Array:
    if not re.fullmatch(r"([0-9]{1,9}|\*+) [0-9]{1,9} [A-Za-z]+", " ".join(tokens[:3])):
        raise InputError("The line after begin must give rows, columns and type, as in: 6 4 real")
    columns, numbers = int(tokens[1]), tokens[3:]
    rows = int(tokens[0]) if tokens[0].isdigit() else len(numbers) // max(1, columns)
    if rows < 1 or columns < 2 or len(numbers) != rows * columns:
        raise InputError(
            f"The file announces {rows} rows of {columns} numbers and holds {len(numbers)}. "
            "Correct the line after begin."
        )
    return np.array([fraction(number) for number in numbers]).reshape(rows, columns)


def _linearity(options: list[str], rows: int) -> list[int]:
    listed = []
    for line in options:
        keyword, *numbers = line.split() or [""]
        if keyword in ("linearity", "equality", "partial_enum"):
            whole = [int(n) if re.fullmatch("[0-9]{1,9}", n) else -1 for n in numbers]
            count, *chosen = whole or [-1]
            if count != len(chosen) or not all(1 <= row <= rows for row in chosen):
                raise InputError("A linearity line must give a count, then that many row numbers.")
            listed += [row - 1 for row in chosen]
    return listed


def _from_generators(matrix: Array, linear: list[int], exact: bool) -> Polytope:
    weights, points = matrix[:, 0], matrix[:, 1:]
    if len(rays := points[(weights == 0) & points.any(axis=1)]):
        raise unbounded(rays[0])
    if linear or np.any(weights < 0) or not weights.any():
        raise InputError(
            "Each row of a V-representation must be 1 and a vertex, with no linearity."
        )
    with np.errstate(over="ignore"):
        return Polytope.from_vertices(points[weights > 0] / weights[weights > 0, None], exact=exact)
