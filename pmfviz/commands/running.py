"""Run a command: show its progress, write its files, print what it found."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pmfviz.commands import reading
from pmfviz.commands.shared import Outcome, require_writable
from pmfviz.errors import printable
from pmfviz.io.writing import write_files
from pmfviz.progress import Progress


def run(command: Callable[[Namespace, Progress], Outcome], options: Namespace) -> int:
    with _progress_line(options.command) as progress:
        outcome = command(options, progress)
    if options.json:
        text = json.dumps(outcome.record | {"read": reading.record(outcome.table)}, allow_nan=False)
    else:
        text = printable("\n".join([outcome.table.summary, *outcome.lines]))
    require_writable(list(outcome.files), options)  # a file may have appeared during the work
    write_files(outcome.files)
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, errors="replace").decode(encoding))
    return outcome.code


@contextmanager
def _progress_line(name: str) -> Iterator[Progress]:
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
