"""What `pmfviz check`, `scatter` and `factorize` do."""

import json
import os
import shlex
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import pmfviz as pv
from pmfviz.errors import InputError, printable
from pmfviz.geometry.conditioning import format_vector
from pmfviz.geometry.named import NAMES
from pmfviz.geometry.polytope import Polytope
from pmfviz.io.exports import CSV_FILES, factor_file
from pmfviz.io.tables.read import Table, read_table

_CODES = {"ready": 0, "holds": 0, "unsuitable": 1, "fails": 1, "risky": 3, "undecided": 3}
_READING = ("part", "transpose", "keep", "drop", "header", "decimal", "skip_incomplete")
_FITTING = ("seed", "offset", "normalize", "method", "rounds", "device")


class _Outcome(NamedTuple):
    code: int
    record: dict[str, Any]
    lines: list[str]


def run(options: Namespace) -> int:
    for path in _targets(options):
        _require_writable(path, options)
    table = read_table(options.file, **_chosen(options, *_READING))
    command = {"check": _check, "scatter": _scatter, "factorize": _factorize}[options.command]
    with _progress(options.command) as advance:
        outcome = command(options, table, advance)
    if options.json:
        samples, features = table.values.shape
        aside = [{"name": column.name, "reason": column.reason} for column in table.set_aside]
        read = {"samples": samples, "features": features, "set_aside": aside, "notes": table.notes}
        print(json.dumps(outcome.record | {"read": read}, allow_nan=False))
    else:
        text = printable("\n".join([table.summary, *outcome.lines]))
        encoding = sys.stdout.encoding or "utf-8"
        print(text.encode(encoding, errors="replace").decode(encoding))
    return outcome.code


def _check(options: Namespace, table: Table, advance: Callable[[float], None]) -> _Outcome:
    shape = (
        options.polytope
        if options.polytope in (None, *NAMES)
        else _polytope(options.polytope, None)
    )
    found = pv.diagnose(
        table.values,
        rank=options.rank,
        polytope=shape,
        seed=options.seed,
        names=table.names,
        progress=advance,
    )
    lines = [
        f"{found.verdict.capitalize()}. {found.summary}",
        *(f"- {each}" for each in found.findings),
    ]
    if found.model and found.verdict != "unsuitable":
        lines.append(f"Next: {_factorize_command(options, found)}")
    if options.report:
        from pmfviz.figures.report import diagnosis_report

        settings = _chosen(options, *_READING, "rank", "polytope", "seed")
        page = diagnosis_report(found, table, Path(options.file).name, settings)
        _write(Path(options.report), page.encode(), options)
    return _Outcome(_CODES[found.verdict], found.record(), [*lines, found.CAVEAT])


def _factorize_command(options: Namespace, found: "pv.Diagnosis") -> str:
    """The command that fits the suggested model, and reads the file in the same way."""
    words = ["pmfviz", "factorize", options.file]
    flags = _chosen(options, *_READING) | {
        "polytope": options.polytope or found.polytope,
        "rank": found.rank,
        "offset": found.offset,
        "normalize": found.normalize,
    }
    for name, given in flags.items():
        flag = "--" + name.replace("_", "-")
        for value in given if isinstance(given, list) else [given]:
            if value is not None and value is not False:
                words.append(flag if value is True else f"{flag}={value}")
    return shlex.join([*words, *["--no-header"] * (options.header is False), "-o", "factors"])


def _scatter(options: Namespace, table: Table, advance: Callable[[float], None]) -> _Outcome:
    shape = _polytope(options.polytope, table.values.shape[1])
    report = pv.check_scattering(
        table.values, shape, tol=options.tol, time_limit=options.time_limit, progress=advance
    )
    promise = pv.guarantee(report, shape)
    lines = [
        f"PMF.SS.i {report.ss1}. {report.ss1_reason}",
        f"PMF.SS.ii {report.ss2}. {report.ss2_reason}",
        f"Margin {report.margin_text}, to a tolerance of {report.tol:.1e}.",
        *(
            []
            if report.witness is None
            else [f"Witness direction: {format_vector(report.witness)}."]
        ),
        f"The guarantee of recovery: {promise.verdict}. {promise.reason}",
    ]
    record = {
        "ss1": report.ss1,
        "ss2": report.ss2,
        "margin": report.margin,
        "margin_bounds": report.margin_bounds,
        "witness": None if report.witness is None else report.witness.tolist(),
        "outside": report.outside.tolist(),
        "tol": report.tol,
        "guarantee": promise.verdict,
        "reason": promise.reason,
    }
    return _Outcome(_CODES[report.ss2], record, lines)


def _factorize(options: Namespace, table: Table, advance: Callable[[float], None]) -> _Outcome:
    shape = _polytope(options.polytope, options.rank)
    fit = pv.factorize(table.values, shape, progress=advance, **_chosen(options, *_FITTING))
    targets = _targets(options)
    for path, kind in targets.items():
        _write(path, factor_file(fit, table, kind), options)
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
    return _Outcome(int(not fit.converged), record, lines)


def _chosen(options: Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(options, name) for name in names}


def _polytope(text: str, rank: int | None) -> Polytope:
    if text in NAMES:
        if rank is None:
            raise InputError(f"Give the number of sources for {text} with --rank.")
        return pv.polytope(text, rank)
    if os.path.exists(text):
        shape = pv.read_polytope(text)
    elif any(sign in text for sign in "<>=≤≥"):
        shape = Polytope.parse(text)
    else:
        raise InputError(f"{text!r} is no file and no inequality, nor one of: {', '.join(NAMES)}.")
    if rank not in (None, shape.dim):
        raise InputError(f"The polytope has {shape.dim} coordinates, but {rank} are called for.")
    return shape


def _targets(options: Namespace) -> dict[Path, str]:
    """The files to write, each with its kind."""
    if options.command != "factorize":
        return {Path(options.report): "report"} if getattr(options, "report", None) else {}
    path = Path(options.output)
    if path.suffix.lower() in (".npz", ".mat"):
        return {path: "factors" + path.suffix.lower()}
    if path.suffix.lower() == ".csv":
        beside = [name for name in CSV_FILES if name != "sources.csv"]
        return {path: "sources.csv"} | {path.with_name(f"{path.stem}-{n}"): n for n in beside}
    return {path / name: name for name in CSV_FILES}


def _require_writable(path: Path, options: Namespace) -> None:
    """Before the work, so that none of it is lost."""
    if os.path.lexists(path) and not options.force:
        raise InputError(f"{path} exists. Choose another name, or overwrite it with --force.")
    if path.exists() and os.path.exists(options.file) and path.samefile(options.file):
        raise InputError(f"{path} is the input file. Choose another name.")


def _write(path: Path, content: bytes, options: Namespace) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb" if options.force else "xb") as stream:
            stream.write(content)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


@contextmanager
def _progress(name: str) -> Iterator[Callable[[float], None]]:
    """One line on a terminal, wiped at the end; nothing into a pipe."""
    stream = sys.stderr

    def show(text: str) -> None:
        if stream.isatty():
            print(f"\r{text:<20}\r", end="", file=stream, flush=True)

    show(f"{name} 0%")
    try:
        yield lambda share: show(f"{name} {share:.0%}")
    finally:
        show("")
