"""Text as a grid of cells: CSV, TSV and columns between spaces."""

import csv
import re
from collections import Counter
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import ConvertOptions, InvalidRow, ParseOptions, ReadOptions, read_csv

from pmfviz.errors import InputError
from pmfviz.io.files import require_cells
from pmfviz.io.tables.grid import Grid, any_holds, grid_of_texts
from pmfviz.io.tables.numbers import ABSENT, decimal_mark, is_number

_DELIMITERS = ("\t", ";", ",", "|", " ")  # a tie goes to the earlier
_WINDOW = 2_500  # characters, taken at each of `_PLACES`
_PLACES = (0, 0.2, 0.4, 0.6, 0.8)
_JUDGED = 12  # cells of a line
_SPARE = 2  # columns past the usual width; a longer row's other cells share the last
_BLOCK = 1 << 22  # bytes that are parsed at a time
_CLEARLY_WORSE = 0.8
_JOINED, _WORDS = 0.3, 1e-4  # what such a row counts for, beside a well split one


def text_cells(text: str) -> list[list[str]]:
    """A small text's cells as typed, row by row, with no guess at their meaning."""
    text = _with_plain_line_ends(text)
    delimiter = _delimiter(_some_lines(text))
    return _split(text.split("\n")[:-1], delimiter)


def grid_of_text(text: str, name: str, decimal: str | None) -> Grid:
    text = _with_plain_line_ends(text)
    lines = _some_lines(text)
    delimiter = _delimiter(lines)
    rows = _split(lines, delimiter)
    width = _usual_width(rows)
    if decimal is None:
        # Where all the numbers seen are whole, a comma may still come later.
        later = re.finditer(r",\d+", text) if delimiter != "," else ()
        seen = [*dict.fromkeys(cell for row in rows if len(row) == width for cell in row)]
        if not any(mark in cell for cell in seen for mark in ".,"):
            seen += ["1" + match[0] for match, _ in zip(later, range(_JUDGED), strict=False)]
        decimal = decimal_mark(seen, delimiter)
    require_cells(width * text.count("\n"), name)
    content = _single_spaced(_names_joined(text, width)) if delimiter == " " else text.encode()
    block = max(_BLOCK, 32 * max(map(len, lines)))
    try:
        texts, lengths = _parse(content, delimiter, width, block)
    except pa.ArrowInvalid:
        raise InputError(f"{name} has a quote that is never closed, or an endless line.") from None
    if any_holds(texts, "\n"):
        for place in pc.indices_nonzero(pc.match_substring(texts, "\n")).to_pylist():
            _require_no_rows(texts[place].as_py(), place % len(lengths) + 1, delimiter, width)
    grid = grid_of_texts(texts, len(lengths), decimal)
    for column in range(lengths.min(), grid.kinds.shape[1]):
        grid.kinds[lengths <= column, column] = ABSENT
    return grid


def _with_plain_line_ends(text: str) -> str:
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    text = text.rstrip("\x1a")
    return text if text.endswith("\n") else text + "\n"


def _some_lines(text: str) -> list[str]:
    """Whole lines from all over the text, so that no long preamble or log decides its form."""
    lines, end = [], 0
    for place in _PLACES:
        start = max(end, text.rfind("\n", 0, int(place * len(text))) + 1)
        end = text.find("\n", start + _WINDOW) + 1 or len(text)
        lines += text[start:end].split("\n")[:-1]
    return lines


def _split(lines: list[str], delimiter: str) -> list[list[str]]:
    if delimiter == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    try:
        return [
            next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) for line in lines
        ]
    except csv.Error:  # one endless cell
        return [[line] for line in lines]


def _usual_width(rows: list[list[str]]) -> int:
    """The length of the rows that hold the most numbers."""
    weights: Counter[int] = Counter()
    for row in rows:
        ends = row[:_JUDGED] + row[_JUDGED:][-_JUDGED:]
        weights[len(row)] += sum(map(is_number, ends)) * len(row) // max(1, len(ends))
    return max(1, weights.most_common(1)[0][0])


def _delimiter(lines: list[str]) -> str:
    """The one that gives most of the text rows of one length, with no numbers joined in a cell."""
    scores = {}
    for delimiter in _DELIMITERS:
        if delimiter == "\t" or any(delimiter in line for line in lines):
            rows = _split(lines, delimiter)
            width = _usual_width(rows)
            usual = (pair for pair in zip(lines, rows, strict=True) if len(pair[1]) == width)
            fit = sum(len(line) * _fit(row, delimiter) for line, row in usual)
            scores[delimiter] = fit if width > 1 else fit / 2
    best = max(scores.values())
    return next(mark for mark, score in scores.items() if score >= _CLEARLY_WORSE * best)


def _fit(row: list[str], delimiter: str) -> float:
    cells = [cell[:_WINDOW] for cell in row[:_JUDGED] + row[_JUDGED:][-2:]]
    others = [cell for cell in cells if not is_number(cell)]
    pieces = (re.split(r"[\s;,|]+", cell.strip()) for cell in others)
    joined = any(sum(map(is_number, each)) > 1 and is_number(each[-1]) for each in pieces)
    # Spaces split a sentence too.
    if len(others) > (len(cells) / 2 if delimiter == " " else len(cells) - 1):
        return _WORDS
    return _JOINED if joined else 1


def _names_joined(text: str, width: int) -> bytes:
    """In aligned text, wide gaps part the names, which may hold single spaces of their own."""
    head = text[:_WINDOW].split("\n")
    for place, line in enumerate(head[:-1]):
        names = re.split(r"\s{2,}", line.strip())
        if len(names) == width > 1 and not any(map(is_number, names)) and '"' not in line:
            head[place] = " ".join(name.replace(" ", "\N{NO-BREAK SPACE}") for name in names)
    joined = "\n".join(head)
    return (text if text.startswith(joined) else joined + text[_WINDOW:]).encode()


def _single_spaced(content: bytes) -> bytes:
    """With one space between cells, and none at the ends of a line."""
    letters = np.frombuffer(content.replace(b"\t", b" "), np.uint8)
    spare = letters == ord(" ")
    trailing = np.any(spare[:-1] & (letters[1:] == ord("\n")))
    spare[1:] &= letters[:-1] <= ord(" ")
    # Spare spaces become a byte that UTF-8 never has, and go; that is quicker than a mask.
    marked = spare.view(np.uint8)
    marked *= 0xFF
    marked |= letters
    content = marked.tobytes().translate(None, b"\xff")
    return content.replace(b" \n", b"\n") if trailing else content


def _parse(content: bytes, delimiter: str, width: int, block: int) -> tuple[pa.Array, np.ndarray]:
    """All cells, column after column, and how many each row has."""
    lines: dict[int, str] = {}

    def take_odd(row: InvalidRow) -> str:
        lines[row.number] = row.text
        return "skip"

    names = [*map(str, range(width))]
    table = read_csv(
        pa.BufferReader(content),
        ReadOptions(use_threads=False, column_names=names, block_size=block),
        ParseOptions(
            delimiter=delimiter,
            newlines_in_values=b'"' in content,
            ignore_empty_lines=False,
            invalid_row_handler=take_odd,
        ),
        ConvertOptions(
            check_utf8=False,
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
        ),
    )
    odd = {number - 1: _odd_cells(line, number, delimiter, width) for number, line in lines.items()}
    extra = pa.array([cell or None for cell in chain.from_iterable(odd.values())], pa.string())
    texts = pa.concat_arrays([*chain.from_iterable(each.chunks for each in table.columns), extra])
    lengths = np.full(table.num_rows + len(odd), width)
    if not odd:
        return texts, lengths
    rows = np.fromiter(odd, np.intp)
    lengths[rows] = [*map(len, odd.values())]
    require_cells(len(lengths) * int(lengths.max()), "The text")
    places = np.full((max(width, lengths.max()), len(lengths)), -1, dtype=np.int32)
    usual = np.ones(len(lengths), dtype=bool)
    usual[rows] = False
    places[:width, usual] = np.arange(width * table.num_rows, dtype=np.int32).reshape(width, -1)
    which, columns = np.nonzero(np.arange(len(places)) < lengths[rows, None])
    places[columns, rows[which]] = width * table.num_rows + np.arange(len(extra))
    return texts.take(pa.array(places.ravel(), mask=places.ravel() < 0)), lengths


def _odd_cells(line: str, number: int, delimiter: str, width: int) -> list[str]:
    """Of a row that has another length than the usual one."""
    _require_no_rows(line.partition("\n")[2], number, delimiter, width)
    cells = _split([line.replace("\n", " ")], delimiter)[0] or [""]
    if delimiter == " " and 2 * sum(map(is_number, cells)) < len(cells):
        # Between spaces, words are names only if there is one for each column.
        names = re.split(r"(?<!^#) (?![(\[])", line) if '"' not in line else cells
        return names if len(names) in (width - 1, width) else [line]
    if delimiter == " " and cells[0] == "#":
        return ["#" + " ".join(cells[1:2]), *cells[2 : width + _SPARE]]
    filled = [*filter(None, cells)]
    if delimiter == "\t" and cells[0] and len(filled) == width and not any(map(is_number, filled)):
        return filled  # names, lined up with more than one tab
    last = width + _SPARE - 1
    return cells[:last] + [delimiter.join(cells[last:]).rstrip(delimiter)][: len(cells[last:])]


def _require_no_rows(quoted: str, number: int, delimiter: str, width: int) -> None:
    """A stray quote makes one cell of the rows that follow it."""
    for row in _split(quoted.replace('"', "").split("\n"), delimiter):
        if len(row) >= width and 2 * sum(map(is_number, row)) >= width:
            raise InputError(f"A quote in row {number} is not closed, and hides the rows below it.")
