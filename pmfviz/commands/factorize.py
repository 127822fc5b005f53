"""`pmfviz factorize`: fit a file, and write the factors."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import pmfviz as pv
from pmfviz.commands import reading, shared
from pmfviz.progress import Progress

SUMMARY = "factorize observations by Det-Max"
_FITTING = ("seed", "offset", "normalize", "method", "rounds", "device")


def add_arguments(parser: ArgumentParser) -> None:
    reading.add_arguments(parser)
    shared.add_polytope(parser, required=True)
    shared.add_rank_and_seed(parser)
    parser.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        type=Path,
        required=True,
        help="a .npz or .mat file, or a folder for CSV files",
    )
    shared.add_force(parser)
    parser.add_argument("--offset", action="store_true", help="the data has an unknown mean")
    parser.add_argument("--normalize", action="store_true", help="scale each sample to sum 1")
    parser.add_argument("--method", default="det-max", help="or projected-ascent, alternating")
    parser.add_argument("--rounds", type=int, default=6, help="more search longer; default: 6")
    parser.add_argument("--device", default="cpu", help="a torch device, such as cuda")


def run(options: Namespace, progress: Progress) -> shared.Outcome:
    from pmfviz.io.exports import factor_file

    targets = _targets(options.output)
    shared.require_writable(list(targets), options)
    shape = shared.polytope_from(options.polytope, options.rank)
    table = reading.read(options)
    fit = pv.factorize(table.values, shape, progress=progress, **shared.chosen(options, *_FITTING))
    fields = ("converged", "starts_agree", "residual", "noise", "iterations", "message")
    record = {name: getattr(fit, name) for name in fields} | {
        "polytope": shape.name,
        "rank": shape.dim,
        "outliers": fit.outliers.tolist(),
        "files": [*map(str, targets)],
    }
    lines = [
        fit.message,
        f"The factors miss {fit.residual:.1%} of the data. {fit.outliers_text}".strip(),
        "Whether they are the true ones is for `pmfviz check` to estimate.",
        f"Wrote {', '.join(map(str, targets))}.",
    ]
    files = {path: factor_file(fit, table, kind) for path, kind in targets.items()}
    return shared.Outcome(int(not fit.converged), record, lines, table, files)


def _targets(path: Path) -> dict[Path, str]:
    """The files to write, each with its kind."""
    from pmfviz.io.exports import CSV_FILES

    if path.suffix.lower() in (".npz", ".mat"):
        return {path: "factors" + path.suffix.lower()}
    if path.suffix.lower() == ".csv":
        beside = [name for name in CSV_FILES if name != "sources.csv"]
        return {path: "sources.csv"} | {path.with_name(f"{path.stem}-{n}"): n for n in beside}
    return {path / name: name for name in CSV_FILES}
