"""Where `factorize` and `apply` write their factors, and what both say of them."""

from __future__ import annotations

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import pmfviz as pv
from pmfviz.commands import shared


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        type=Path,
        required=True,
        help="a .npz, .mat or .csv file, or a folder for CSV files",
    )
    shared.add_force(parser)


def targets(output: Path) -> dict[Path, str]:
    """The files to write, each with the one of `FACTOR_FILES` that it holds."""
    from pmfviz.io.exports import CSV_FILES

    if output.suffix.lower() in (".npz", ".mat"):
        return {output: "factors" + output.suffix.lower()}
    if output.suffix.lower() == ".csv":
        beside = [name for name in CSV_FILES if name != "sources.csv"]
        return {output: "sources.csv"} | {output.with_name(f"{output.stem}-{n}"): n for n in beside}
    return {output / name: name for name in CSV_FILES}


def files(found: pv.Unmixed, table: pv.Table, output: Path) -> dict[Path, bytes]:
    from pmfviz.io.exports import factor_file

    return {path: factor_file(found, table, name) for path, name in targets(output).items()}


def record(found: pv.Unmixed, written: dict[Path, bytes]) -> dict[str, Any]:
    return {
        "polytope": found.model.polytope.name,
        "rank": found.model.polytope.dim,
        "residual": found.residual,
        "q": found.q,
        "blank": found.blank.tolist(),
        "files": [*map(str, written)],
    }


def misfit_text(found: pv.Unmixed) -> str:
    text = f"The factors miss {found.residual:.1%} of the data."
    return text if found.q is None else f"{text} Q per cell is {found.q:.3g}."


def written_text(written: dict[Path, bytes]) -> str:
    return f"Wrote {', '.join(map(str, written))}."
