"""`pmfviz check`: the diagnosis of a file."""

from __future__ import annotations

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

import pmfviz as pv
from pmfviz.commands import reading, shared
from pmfviz.progress import Progress

SUMMARY = "estimate whether observations are fit to factorize"


def add_arguments(parser: ArgumentParser) -> None:
    reading.add_arguments(parser)
    shared.add_polytope(parser, required=False)
    shared.add_rank_and_seed(parser)
    parser.add_argument("--report", metavar="HTML", type=Path, help="write a self-contained report")
    shared.add_force(parser)


def run(options: Namespace, progress: Progress) -> shared.Outcome:
    from pmfviz.geometry.named import NAMES

    if options.report:
        shared.require_writable([options.report], options)
    shape = options.polytope
    if shape not in (None, *NAMES):
        shape = shared.polytope_from(shape, None)
    table = reading.read(options)
    found = pv.diagnose(
        table.values,
        rank=options.rank,
        polytope=shape,
        sigma=table.sigma,
        seed=options.seed,
        names=table.names,
        progress=progress,
    )
    lines = [
        f"{found.verdict.capitalize()}. {found.summary}",
        *(f"- {each.worded('command')}" for each in found.findings),
    ]
    if len(found.ranks) > 1:
        lines += _ranks_table(found)
    if found.model and found.verdict != "unsuitable":
        lines.append(f"Next: {_factorize_command(options, found)}")
    files = {}
    if options.report:
        from pmfviz.figures.report import diagnosis_report

        settings = reading.settings(options) | shared.chosen(options, "rank", "polytope", "seed")
        page = diagnosis_report(found, table, Path(options.file).name, settings)
        files[options.report] = page.encode()
    code = shared.VERDICT_CODES[found.verdict]
    return shared.Outcome(code, found.record("command"), [*lines, found.CAVEAT], table, files)


def _ranks_table(found: pv.Diagnosis) -> list[str]:
    from pmfviz.diagnosis.words import degrees, percent, share

    rows = [("Rank", "Chance", "Misfit", "Last adds", "Error")]
    for each in found.ranks:
        figures = share(each.misfit), share(each.gain), degrees(each.error.max())
        rows.append((str(each.rank), percent(each.plausibility), *figures))
    return ["".join(f"{cell:>11}" for cell in row) for row in rows]


def _factorize_command(options: Namespace, found: pv.Diagnosis) -> str:
    """The command that fits the suggested model, and reads the file in the same way."""
    words = ["pmfviz", "factorize", *reading.words(options)]
    words += [f"--polytope={options.polytope or found.polytope}", f"--rank={found.rank}"]
    if found.offset:
        words.append("--offset")
    if found.normalize:
        words.append("--normalize")
    if options.seed:
        words.append(f"--seed={options.seed}")
    return shlex.join([*words, "-o", "factors"])
