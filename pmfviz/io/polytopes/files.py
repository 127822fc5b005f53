"""Polytopes in files: cdd/lrs, CSV, JSON and typed inequalities. See docs/formats.md."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pmfviz.arrays import Array
from pmfviz.errors import InputError
from pmfviz.geometry.inequalities import coordinate_order
from pmfviz.geometry.polytope import Polytope, require_polytope
from pmfviz.io.files import File, open_file
from pmfviz.io.polytopes.cdd import format_cdd, fraction, parse_cdd
from pmfviz.io.tables.columns import features_of
from pmfviz.io.tables.delimited import read_delimited

FORMATS = (".json", ".csv", ".ine", ".ext", ".txt")
MAX_BYTES = 20 << 20
_BOUND_NAMES = ("b", "rhs", "bound")


def read_polytope(source: Any) -> Polytope:
    """Read a polytope from a path or a named binary stream."""
    file = open_file(source, MAX_BYTES)
    text = file.text
    if file.suffix in (".ine", ".ext") or re.search(r"^[ \t]*begin\s*$", text, re.M):
        return parse_cdd(text, file.suffix)
    if file.suffix == ".json":
        return _parse_json(text)
    if file.suffix not in (".csv", ".tsv") and re.search("[<>=≤≥]", text):
        return Polytope.parse(text)
    return _parse_table(file)


def write_polytope(polytope: Polytope, path: str | Path) -> None:
    """Write a file that `read_polytope` reads back, in the format that its suffix names."""
    Path(path).write_text(format_polytope(polytope, Path(path).suffix.lower()), encoding="utf-8")


def format_polytope(polytope: Polytope, suffix: str) -> str:
    if suffix not in FORMATS:
        raise InputError(f"Polytopes are written as {', '.join(FORMATS)}, not {suffix!r}.")
    if suffix in (".ine", ".ext"):
        return format_cdd(require_polytope(polytope), vertices=suffix == ".ext")
    normals, bounds = require_polytope(polytope).halfspaces
    if suffix == ".json":
        return json.dumps({"A": normals.tolist(), "b": bounds.tolist()}) + "\n"
    rows = np.column_stack([normals, bounds])
    if suffix == ".txt":
        return as_inequalities(rows)
    names = ",".join([*(f"a{i + 1}" for i in range(polytope.dim)), "b"])
    return "\n".join([names, *(",".join(map(repr, row)) for row in rows.tolist()), ""])


def as_inequalities(rows: Array) -> str:
    """Rows (a, b) as text for `Polytope.parse`."""
    return "".join(
        " ".join(f"{a:+} s{i + 1}" for i, a in enumerate(normal) if a) + f" <= {bound!r}\n"
        for *normal, bound in rows.tolist()
    )


def from_rows(rows: Array) -> Polytope:
    """From rows (a, b), each meaning a·x <= b."""
    if rows.ndim != 2 or rows.shape[1] < 2:
        raise InputError("Each halfspace needs its coefficients and then its bound b.")
    return Polytope.from_halfspaces(rows[:, :-1], rows[:, -1])


def _parse_json(text: str) -> Polytope:
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The file is not valid JSON: {error}.") from None
    fields = (
        {key.strip().lower(): value for key, value in content.items()}
        if isinstance(content, dict)
        else {}
    )
    if "a" in fields and "b" in fields:
        return Polytope.from_halfspaces(fields["a"], fields["b"])
    if "vertices" in fields:
        return Polytope.from_vertices(fields["vertices"])
    if "inequalities" in fields:
        return Polytope.parse(fields["inequalities"])
    raise InputError('A JSON polytope needs "A" and "b", or "vertices", or "inequalities".')


def _parse_table(file: File) -> Polytope:
    ratio = r"(?<![\w./])[0-9]+/[0-9]+(?![\w./])"
    text = re.sub(ratio, lambda match: repr(fraction(match.group())), file.text)
    sheet = read_delimited(replace(file, content=text.encode()), header=None, decimal=None)
    headings = [name.lower() for name in sheet.names]
    counted = [
        name or "column 1" for name in sheet.names[:1] if name.lower() in ("", "id", "index")
    ]
    values, names, aside, *_ = features_of(sheet, (), counted, of_samples=False)
    if any(column.reason == "labels" for column in aside) and re.search("[>≥]|[^<]=", text):
        raise InputError(
            "A table of halfspaces means a·x <= b in every row. Negate the other rows."
        )
    if empty := [column.name for column in aside if column.reason == "empty"]:
        raise InputError(f"The column {empty[0]!r} is empty. Fill it in, or delete it.")
    columns = dict(zip(names, values.T, strict=True))
    bound = [name for name in names if name.lower() in _BOUND_NAMES]
    if bound and "c" not in headings:
        bounds = columns.pop(bound[0])
        return Polytope.from_halfspaces(_in_coordinate_order(columns), bounds)
    if "a1" in headings:
        raise InputError("Halfspaces need their bounds too, in a column named b.")
    if not any(headings):
        as_halfspaces = None
        with suppress(InputError):
            as_halfspaces = from_rows(values)
        if as_halfspaces is not None and as_halfspaces.affine_dim == as_halfspaces.dim:
            raise InputError(
                f"The rows of {file.name} could be vertices or halfspaces. Add a header: "
                "s1,s2,... for vertices, or a1,a2,...,b for halfspaces."
            )
    return Polytope.from_vertices(_in_coordinate_order(columns))


def _in_coordinate_order(columns: dict[str, Array]) -> Array:
    """Columns named s1, s2, ... or x, y, z go by their names, and any others by their places."""
    by_name = {name.lower(): column for name, column in columns.items()}
    with suppress(InputError):
        if len(by_name) == len(columns) and all(
            re.fullmatch(r"[xyzw]|[a-z]+\d+", n) for n in by_name
        ):
            columns = {name: by_name[name] for name in coordinate_order(set(by_name), len(by_name))}
    return np.array([*columns.values()]).T
