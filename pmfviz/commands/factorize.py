"""`pmfviz factorize`: fit a file, and write the factors."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path

import pmfviz as pv
from pmfviz.commands import factors, reading, shared
from pmfviz.progress import Progress

SUMMARY = "factorize observations by Det-Max"
_FITTING = (
    *("offset", "normalize", "nonnegative", "noise"),
    *("method", "init", "rounds", "iterations", "seed", "device"),
)
_REPORTED = ("status", "converged", "starts_agree", "noise", "iterations", "message")


def add_arguments(parser: ArgumentParser) -> None:
    reading.add_arguments(parser)
    shared.add_polytope(parser, required=True)
    shared.add_rank_and_seed(parser)
    factors.add_arguments(parser)
    parser.add_argument("--save-model", metavar="MODEL", type=Path, help="for `pmfviz apply`")
    add = parser.add_argument_group("the fit").add_argument
    add("--offset", action="store_true", help="the data has an unknown mean")
    add("--normalize", action="store_true", help="each sample has a brightness of its own")
    add(
        "--nonnegative",
        action=BooleanOptionalAction,
        help="whether the mixing must be; by default the data decides",
    )
    add("--noise", type=float, metavar="SD", help="its standard deviation, if known; 0 is exact")
    add("--method", help="det-max (default), projected-ascent or alternating")
    add("--init", help="random (default), or nndsvd to add that start")
    add("--rounds", type=int, metavar="N", help="more search longer; default: 6")
    add("--iterations", type=int, metavar="N", help="of a published method; default: 10000")
    add("--device", help="a torch device, such as cuda; default: cpu")


def run(options: Namespace, progress: Progress) -> shared.Outcome:
    from pmfviz.io.applying import given_names
    from pmfviz.io.models import model_file

    targets = [*factors.targets(options.output), options.save_model]
    shared.require_writable([path for path in targets if path is not None], options)
    shape = shared.polytope_from(options.polytope, options.rank)
    table = reading.read(options)
    flags = shared.chosen(options, *_FITTING)
    fit = pv.factorize(
        table.values,
        shape,
        sigma=table.sigma,
        names=given_names(table),
        progress=progress,
        **{name: value for name, value in flags.items() if value is not None},
    )
    files = factors.files(fit, table, options.output)
    if options.save_model:
        files[options.save_model] = model_file(fit.model)
    record = {name: getattr(fit, name) for name in _REPORTED} | factors.record(fit, files)
    record["outliers"] = fit.outliers.tolist()
    lines = [
        fit.message,
        f"{factors.misfit_text(fit)} {fit.outliers_text}".strip(),
        "Whether they are the true ones is for `pmfviz check` to estimate.",
        factors.written_text(files),
    ]
    return shared.Outcome(int(not fit.converged), record, lines, table, files)
