"""`pmfviz scatter`: the exact check of known sources."""

from argparse import ArgumentParser, Namespace
from math import inf

import pmfviz as pv
from pmfviz.commands import reading, shared
from pmfviz.progress import Progress, portion

SUMMARY = "check known sources for sufficient scattering, exactly"


def add_arguments(parser: ArgumentParser) -> None:
    reading.add_arguments(parser)
    shared.add_polytope(parser, required=True)
    parser.add_argument("--tol", type=float, help="default: follows the file's precision")
    parser.add_argument(
        "--time-limit", type=float, default=30, metavar="SECONDS", help="default: 30"
    )
    parser.add_argument(
        "--margin-within",
        type=float,
        metavar="GAP",
        help="after a failure, go on until the margin's bounds are this close",
    )


def run(options: Namespace, progress: Progress) -> shared.Outcome:
    from pmfviz.geometry.conditioning import format_vector

    table = reading.read(options)
    shape = shared.polytope_from(options.polytope, table.values.shape[1])
    report = pv.check_scattering(
        table.values,
        shape,
        tol=options.tol,
        time_limit=options.time_limit,
        margin_within=options.margin_within,
        progress=progress,
    )
    promise = pv.guarantee(report, shape, progress=portion(progress, 1, 1))
    lines = [
        str(promise),
        f"PMF.SS.i {report.ss1}. {report.ss1_reason}",
        f"PMF.SS.ii {report.ss2}. {report.ss2_reason}",
        f"Margin {report.margin_text}, to a tolerance of {report.tol:.1e}.",
    ]
    if report.witness is not None:
        lines.append(f"Witness direction: {format_vector(report.witness)}.")
    if report.rounded and report.ss2 == "undecided":
        lines.append("To take the rounding as a tolerance instead, give --tol, up to 0.1.")
    distance = promise.symmetry.distance if promise.symmetry else inf
    record = {
        "ss1": report.ss1,
        "ss2": report.ss2,
        "margin": report.margin,
        "margin_bounds": report.margin_bounds,
        "witness": None if report.witness is None else report.witness.tolist(),
        "outside": report.outside.tolist(),
        "tol": report.tol,
        "guarantee": promise.verdict,
        "headline": promise.headline,
        "reason": promise.reason,
        "symmetry_distance": distance if distance < inf else None,
    }
    return shared.Outcome(shared.VERDICT_CODES[report.ss2], record, lines, table)
