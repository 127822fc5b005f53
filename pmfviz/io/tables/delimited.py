"""Text tables: CSV, TSV and columns between spaces."""

import csv
import re
from collections import Counter
from io import StringIO
from itertools import islice

import pandas as pd

from pmfviz.errors import InputError
from pmfviz.io.files import File, require_cells
from pmfviz.io.tables.layout import HEAD_ROWS, Sheet, find_layout
from pmfviz.io.tables.numbers import decimal_mark, is_number

_DELIMITERS = ("\t", ";", ",", "|", " ")
_HEAD_CHARACTERS = 400_000


def read_delimited(file: File, header: bool | None, decimal: str | None) -> Sheet:
    text = file.text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    lines: list[str] = []
    for line in islice(StringIO(text[: 20 * _HEAD_CHARACTERS]), HEAD_ROWS):
        if len(lines) < 12 or sum(map(len, lines)) < _HEAD_CHARACTERS:
            lines.append(line)
    delimiter = max(_DELIMITERS, key=lambda mark: _fit(_split(lines[-40:], mark)))
    if delimiter == " ":
        lines = [line.replace("\t", " ") for line in lines]
    head = _split(lines, delimiter)
    start, names, notes = find_layout(head, header)
    body = [row for row in head[start:] if row and not row[0].startswith("#")]
    if not body:
        raise InputError(f"{file.name} has no rows below its header.")
    decimal = decimal or decimal_mark((cell for row in body for cell in row), delimiter)
    width = max(map(len, body))
    usual = Counter(map(len, body)).most_common(1)[0][0]
    if delimiter == " " and len(names) not in (0, usual - 1, usual):
        names = []  # names with spaces in them cannot be matched to columns
    if len(names) == usual - 1 and all(row[-1].strip() for row in body):
        names.insert(0, "")  # R gives its row labels no heading
    require_cells(width * text.count("\n"), file.name)
    try:
        cells = pd.read_csv(
            StringIO(text),
            sep=r"\s+" if delimiter == " " else delimiter,
            names=range(max(width + 1, len(names))),
            skiprows=start,
            decimal=decimal,
            skipinitialspace=True,
            skip_blank_lines=False,
            keep_default_na=False,
            na_values=[""],
            index_col=False,
            low_memory=False,
        )
    except (ValueError, OverflowError) as error:
        cause = re.sub(r".*C error: ", "", str(error)).strip()
        raise InputError(
            f"{file.name} has rows of different lengths or an open quote: {cause}."
        ) from None
    cells.index += start + 1
    return Sheet(cells, names, decimal, notes)


def _split(lines: list[str], delimiter: str) -> list[list[str]]:
    if delimiter == " ":
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    try:
        return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return []


def _fit(rows: list[list[str]]) -> float:
    """How well a delimiter splits the text: the share of its digits that end up in numbers."""
    cells = [cell for row in rows for cell in row[:60]]
    digits = [sum(map(str.isdigit, cell)) for cell in cells]
    share = sum(n for n, cell in zip(digits, cells, strict=True) if is_number(cell)) / max(
        1, sum(digits)
    )
    widths = Counter(len(row) for row in rows if row).most_common(1)
    # Dates and labels have digits too, so only a clear lead beats the order of `_DELIMITERS`.
    return round(share, 1) + (widths[0][0] > 1) if widths else 0.0


def text_cells(text: str) -> list[list[str]]:
    """A small text's cells as typed, row by row, with no guess at their meaning."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a").splitlines(keepends=True)
    return _split(lines, max(_DELIMITERS, key=lambda mark: _fit(_split(lines[-40:], mark))))
