"""`pmfviz apply`: unmix a file with a saved model."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

import pmfviz as pv
from pmfviz.commands import factors, reading, shared
from pmfviz.progress import Progress

SUMMARY = "unmix new observations with a saved model"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "model", metavar="MODEL", type=shared.InputPath, help="from `factorize --save-model`"
    )
    reading.add_arguments(parser)
    factors.add_arguments(parser)


def run(options: Namespace, progress: Progress) -> shared.Outcome:
    from pmfviz.io.applying import apply_model

    shared.require_writable([*factors.targets(options.output)], options)
    model = pv.load_model(options.model)
    table = reading.read(options, model.features)
    found = apply_model(model, table, progress)
    files = factors.files(found, table, options.output)
    lines = [factors.misfit_text(found)]
    if model.features and not table.named:
        lines.append("The file names no features, so they were matched by place.")
    if len(found.blank):
        lines.append(
            f"Marked as blank, with too little to unmix: {len(found.blank):,} of the rows."
        )
    lines.append(factors.written_text(files))
    return shared.Outcome(0, factors.record(found, files), lines, table, files)
