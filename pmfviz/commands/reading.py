"""The flags that say how to read a file, and the table that they give."""

from __future__ import annotations

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any

import pmfviz as pv
from pmfviz.commands.shared import InputPath, chosen

_FLAGS = ("part", "transpose", "keep", "drop", "header", "decimal", "skip_incomplete")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", type=InputPath, help="CSV, text, xlsx, Parquet, npy, npz or mat"
    )
    reading = parser.add_argument_group("reading the file")
    reading.add_argument("--transpose", action="store_true", help="the samples are columns")
    reading.add_argument("--part", metavar="NAME", help="the sheet or variable")
    for flag, effect in (("--keep", "take back"), ("--drop", "leave out")):
        reading.add_argument(
            flag, action="append", default=[], metavar="COLUMN", help=f"{effect} a column"
        )
    reading.add_argument(
        "--header",
        action=BooleanOptionalAction,
        help="whether row 1 holds names; found if not given",
    )
    reading.add_argument("--decimal", choices=[".", ","], metavar="MARK", help='"." or ","')
    reading.add_argument(
        "--skip-incomplete", action="store_true", help="pass over rows with a missing cell"
    )


def settings(options: Namespace) -> dict[str, Any]:
    """The keywords for `read_table`."""
    return chosen(options, *_FLAGS)


def read(options: Namespace) -> pv.Table:
    return pv.read_table(options.file, **settings(options))


def words(options: Namespace) -> list[str]:
    """The arguments with which another command reads the file in the same way."""
    typed = [options.file]
    for name, given in settings(options).items():
        flag = "--" + name.replace("_", "-")
        for value in given if isinstance(given, list) else [given]:
            if value is not None and value is not False:
                typed.append(flag if value is True else f"{flag}={value}")
    if options.header is False:
        typed.append("--no-header")
    return typed


def record(table: pv.Table) -> dict[str, Any]:
    """What was read, for `--json`."""
    samples, features = table.values.shape
    aside = [{"name": column.name, "reason": column.reason} for column in table.set_aside]
    return {"samples": samples, "features": features, "set_aside": aside, "notes": table.notes}
