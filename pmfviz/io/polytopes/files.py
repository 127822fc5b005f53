"""Polytopes in files: cdd/lrs, CSV, JSON and typed inequalities. See docs/geometry.md."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from pmfviz.arrays import Array
from pmfviz.errors import InputError
from pmfviz.geometry.polytope import Polytope, require_polytope
from pmfviz.io.files import open_file
from pmfviz.io.polytopes.cdd import format_cdd, parse_cdd
from pmfviz.io.polytopes.table import parse_table
from pmfviz.io.writing import write_files

FORMATS = (".json", ".csv", ".ine", ".ext", ".txt")
MAX_BYTES = 20 << 20


def read_polytope(source: Any, *, exact: bool = False) -> Polytope:
    """Read a polytope from a cdd or lrs file, a table, JSON or typed inequalities.

    Parameters
    ----------
    source : path or binary stream with a name
        Up to 20 MB. docs/geometry.md describes the formats.
    exact : bool, default False
        As in `Polytope.from_halfspaces`.

    Returns
    -------
    Polytope

    Examples
    --------
    >>> from io import BytesIO
    >>> read_polytope(BytesIO(b"x,y\\n0,0\\n1,0\\n0,1/2"))
    Polytope('custom', dim=2, 3 vertices)
    """
    file = open_file(source, MAX_BYTES)
    text = file.text
    if file.suffix in (".ine", ".ext") or re.search(r"^[ \t]*begin\s*$", text, re.M):
        return parse_cdd(text, exact)
    if file.suffix == ".json":
        return _parse_json(text, exact)
    if file.suffix not in (".csv", ".tsv") and re.search("[<>=≤≥]", text):
        return Polytope.parse(text, exact=exact)
    return parse_table(text, file.name, exact)


def write_polytope(polytope: Polytope, path: str | Path) -> None:
    """Write a file that `read_polytope` reads back.

    Parameters
    ----------
    polytope : Polytope
        Its vertices go into an .ext file, and its halfspaces into any other.
    path : str or Path
        The suffix names the format: .ine or .ext (in rationals, for cdd and lrs), .csv, .json
        or .txt. A file of that name is replaced.

    Examples
    --------
    >>> from pmfviz import polytope
    >>> write_polytope(polytope("sparse", 3), "octahedron.ine")  # doctest: +SKIP
    """
    write_files({Path(path): format_polytope(polytope, Path(path).suffix.lower()).encode()})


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


def _parse_json(text: str, exact: bool) -> Polytope:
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
        return Polytope.from_halfspaces(fields["a"], fields["b"], exact=exact)
    if "vertices" in fields:
        return Polytope.from_vertices(fields["vertices"], exact=exact)
    if "inequalities" in fields:
        return Polytope.parse(fields["inequalities"], exact=exact)
    raise InputError('A JSON polytope needs "A" and "b", or "vertices", or "inequalities".')
