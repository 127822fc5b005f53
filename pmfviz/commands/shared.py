"""The arguments and the result that the commands have in common."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pmfviz as pv
from pmfviz.errors import InputError
from pmfviz.io import writing

VERDICT_CODES = {"ready": 0, "holds": 0, "unsuitable": 1, "fails": 1, "risky": 3, "undecided": 3}


class InputPath(str):
    """The `type` of every argument that may name a file to read. No output replaces such a file."""


@dataclass(frozen=True)
class Outcome:
    """What a command found: its exit code, for `--json`, for people, and the files to write."""

    code: int
    record: dict[str, Any]
    lines: list[str]
    table: pv.Table
    files: Mapping[Path, bytes] = field(default_factory=dict)


def add_polytope(parser: ArgumentParser, *, required: bool) -> None:
    parser.add_argument(
        "--polytope",
        metavar="P",
        type=InputPath,
        required=required,
        help="antisparse, sparse, nonnegative-antisparse, nonnegative-sparse or simplex; "
        'or a polytope file; or inequalities such as "|s1| + |s2| <= 1"',
    )


def add_rank_and_seed(parser: ArgumentParser) -> None:
    parser.add_argument("--rank", type=int, metavar="R", help="the number of sources")
    parser.add_argument("--seed", type=int, default=0, help="default: 0")


def add_force(parser: ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="overwrite existing files")


def chosen(options: Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(options, name) for name in names}


def polytope_from(text: str, rank: int | None) -> pv.Polytope:
    """The polytope that `--polytope` names, holds in a file, or spells as inequalities."""
    from pmfviz.geometry.named import NAMES

    if text in NAMES:
        if rank is None:
            raise InputError(f"Give the number of sources for {text} with --rank.")
        return pv.polytope(str(text), rank)
    if os.path.exists(text):
        shape = pv.read_polytope(text)
    elif any(sign in text for sign in "<>=≤≥"):
        shape = pv.Polytope.parse(text)
    else:
        raise InputError(f"{text!r} is no file and no inequality, nor one of: {', '.join(NAMES)}.")
    if rank not in (None, shape.dim):
        raise InputError(f"The polytope has {shape.dim} coordinates, but {rank} are called for.")
    return shape


def require_writable(paths: list[Path], options: Namespace) -> None:
    """Call this before the work, so that none of it is lost."""
    inputs = [value for value in vars(options).values() if isinstance(value, InputPath)]
    places = [os.path.normcase(os.path.realpath(path)) for path in paths]
    for path, place in zip(paths, places, strict=True):
        if any(_is_or_holds(name, path) for name in inputs):
            raise InputError(f"{path} is an input. Choose another name.")
        if sum(Path(other).is_relative_to(place) for other in places) > 1:
            raise InputError(f"{path} is named for two outputs. Give each a name of its own.")
        writing.require_writable(path)
        if os.path.lexists(path) and not options.force:
            raise InputError(f"{path} exists. Choose another name, or overwrite it with --force.")


def _is_or_holds(source: str, path: Path) -> bool:
    """Whether `path` exists, and is the file `source` or lies directly in the folder `source`."""
    if not (os.path.exists(source) and os.path.exists(path)):
        return False
    return path.samefile(source) or path.parent.samefile(source)
