"""The flags that say how to read a file, and the table that they give."""

from __future__ import annotations

import re
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from typing import Any

import pmfviz as pv
from pmfviz.commands.shared import InputPath, chosen

_FLAGS = (
    *("part", "transpose", "keep", "drop", "header", "decimal"),
    *("sigma", "sigma_part", "image", "skip_incomplete"),
)
_ROLES = {"columns": "--column", "rows": "--row"}


def add_arguments(parser: ArgumentParser) -> None:
    formats = "CSV or other text, Excel, Parquet, NumPy, MATLAB, R, ENVI or TIFF"
    parser.add_argument("file", metavar="FILE", type=InputPath, help=formats)
    add = parser.add_argument_group("reading the file").add_argument
    add("--transpose", action="store_true", help="the samples are columns")
    add("--part", metavar="NAME", help="the sheet or variable")
    for name, flag in _ROLES.items():
        add(
            flag,
            dest=name,
            action="append",
            default=[],
            type=_wish,
            metavar="WHICH=ROLE",
            help=f"{name} by name, number or range (3-7): value, axis, label, uncertainty, ignored",
        )
    for flag, effect in (("--keep", "take back"), ("--drop", "leave out")):
        add(flag, action="append", default=[], metavar="COLUMN", help=f"{effect} a column")
    add("--sigma", type=InputPath, metavar="FILE", help="a second file, of uncertainties")
    add("--sigma-part", metavar="NAME", help="the sheet or variable that holds uncertainties")
    add("--image", type=_size, metavar="HxW", help="the samples are pixels, column by column")
    add(
        "--header",
        action=BooleanOptionalAction,
        help="whether a first row of numbers holds names; found if not given",
    )
    add("--decimal", choices=[".", ","], metavar="MARK", help='"." or ","')
    add("--skip-incomplete", action="store_true", help="leave out samples with a missing cell")


def _wish(text: str) -> tuple[str, str]:
    which, _, role = text.rpartition("=")
    if not which:
        raise ArgumentTypeError(f"{text!r} is not of the form WHICH=ROLE, such as 3=label")
    return which, role


def _size(text: str) -> tuple[int, int]:
    if not (sides := re.fullmatch(r"(\d+)[xX×](\d+)", text)):
        raise ArgumentTypeError(f"{text!r} is no height and width, such as 50x80")
    return int(sides[1]), int(sides[2])


def settings(options: Namespace) -> dict[str, Any]:
    """The keywords for `read_table`, where they differ from its defaults."""
    given = chosen(options, *_FLAGS) | {name: dict(getattr(options, name)) for name in _ROLES}
    return {
        name: value for name, value in given.items() if value or (name, value) == ("header", False)
    }


def read(options: Namespace, features: tuple[str, ...] | None = None) -> pv.Table:
    return pv.read_table(options.file, **settings(options), features=features)


def words(options: Namespace) -> list[str]:
    """The arguments with which another command reads the file in the same way."""
    typed = [options.file]
    for name, given in settings(options).items():
        flag = name.replace("_", "-")
        if name in _ROLES:
            typed += [f"{_ROLES[name]}={which}={role}" for which, role in given.items()]
        elif isinstance(given, bool):
            typed.append(f"--{flag}" if given else f"--no-{flag}")
        elif isinstance(given, tuple):
            typed.append("--{}={}x{}".format(flag, *given))
        else:
            typed += [
                f"--{flag}={each}" for each in (given if isinstance(given, list) else [given])
            ]
    return typed


def record(table: pv.Table) -> dict[str, Any]:
    """What was read, for `--json`."""
    samples, features = table.values.shape
    return {
        "samples": samples,
        "features": features,
        "part": table.part or None,
        "missing": table.missing,
        "set_aside": [{"name": column.name, "reason": column.reason} for column in table.set_aside],
        "notes": table.notes,
    }
