"""Workbooks, Parquet and data frames. Sizes are checked before anything is unpacked."""

import re
import zipfile
from dataclasses import replace
from datetime import datetime, time
from functools import partial
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from pmfviz.errors import InputError
from pmfviz.io.files import File, require_cells, require_size
from pmfviz.io.tables.formats.parts import Contents, Part, only
from pmfviz.io.tables.grid import EXACT_WHOLE, Grid, grid_of_array, grid_of_texts, spell
from pmfviz.io.tables.numbers import decimal_mark, is_number

_COUNTED_ROWS = 200
_FEWEST_NUMBERS = 3  # on a sheet that may hold a table


def open_archive(file: File) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(BytesIO(file.content))
    require_size(sum(entry.file_size for entry in archive.infolist()), f"Unpacked, {file.name}")
    return archive


def workbook(file: File, decimal: str | None) -> Contents:
    from python_calamine import CalamineWorkbook

    if file.suffix != ".xls":  # whose sheets are small by design
        _require_small_sheets(file)
    book = CalamineWorkbook.from_filelike(BytesIO(file.content))
    parts = {}
    for name in book.sheet_names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        head = sheet.to_python(nrows=_COUNTED_ROWS)
        count = sum(_is_stored_number(cell) or is_number(str(cell)) for row in head for cell in row)
        if count >= _FEWEST_NUMBERS:
            parts[name] = Part(count * sheet.height // len(head), partial(_sheet, sheet, decimal))
    return Contents(parts)


def _require_small_sheets(file: File) -> None:
    """A sheet is laid out in full, so one stray cell far away costs as much as a full table."""
    archive = open_archive(file)
    for entry in archive.namelist():
        cells = re.findall(rb'<(?:\w+:)?c [^>]*?r="([A-Z]+)(\d+)"[^>]*[^/]>', archive.read(entry))
        if cells:
            letters = max({column for column, _ in cells}, key=lambda name: (len(name), name))
            columns = sum(26**place * (letter - 64) for place, letter in enumerate(letters[::-1]))
            require_cells(columns * max(int(row) for _, row in cells), file.name)


def _sheet(sheet: Any, decimal: str | None) -> Grid:
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    return grid_of_cells(np.array(rows, dtype=object), decimal)


def grid_of_cells(cells: np.ndarray, decimal: str | None = None) -> Grid:
    """From a matrix of Python objects: numbers, text, dates."""
    flat = cells.ravel(order="F")
    stored = np.fromiter(map(_is_stored_number, flat), bool, len(flat))
    texts = np.full(len(flat), None)
    texts[~stored] = [_cell_text(cell) or None for cell in flat[~stored]]
    mark = decimal or decimal_mark(filter(None, texts[~stored]))
    grid = grid_of_texts(pa.array(texts, pa.string()), len(cells), mark)
    numbers = grid_of_array(flat[stored].astype(np.float64))
    grid.numbers.T[stored.reshape(cells.shape[::-1])] = numbers.numbers[:, 0]
    grid.kinds.T[stored.reshape(cells.shape[::-1])] = numbers.kinds[:, 0]
    return grid


def _is_stored_number(cell: Any) -> bool:
    return isinstance(cell, float | int | np.number) and not isinstance(cell, bool)


def _cell_text(cell: Any) -> str:
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return "" if cell is None or np.size(cell) == 0 else str(cell)


def parquet(file: File) -> Contents:
    from pyarrow.parquet import ParquetFile

    stored = ParquetFile(BytesIO(file.content))
    meta = stored.metadata
    sizes = (meta.row_group(group).total_byte_size for group in range(meta.num_row_groups))
    require_size(sum(sizes), f"Unpacked, {file.name}")

    def load() -> Grid:
        table = stored.read()
        require_size(table.nbytes, f"Unpacked, {file.name}")  # lists and repeats pack tightly
        return grid_of_frame(table.to_pandas(integer_object_nulls=True))

    return only(meta.num_rows * meta.num_columns, load)


def grid_of_frame(frame: pd.DataFrame) -> Grid:
    """The index leads, unless it only counts. A column of equally long lists is spread out."""
    index = frame.index
    if frame.empty:
        raise InputError("The table has no rows.")
    counting = isinstance(index, pd.RangeIndex) and index.start in (0, 1) and index.step == 1
    levels = range(0 if counting and index.name is None else index.nlevels)
    columns = [(index.names[k] or "", index.get_level_values(k).to_series()) for k in levels]
    for name, column in frame.items():
        columns += _spread(" ".join(map(str, name)) if isinstance(name, tuple) else name, column)
    stored = [_holds_numbers(column) for _, column in columns]
    texts = [
        pa.nulls(len(frame), pa.string()) if is_stored else _column_text(column)
        for (_, column), is_stored in zip(columns, stored, strict=True)
    ]
    grid = grid_of_texts(pa.concat_arrays(texts), len(frame), ".")
    for place in np.flatnonzero(stored):
        numbers = grid_of_array(columns[place][1].to_numpy(np.float64, na_value=np.nan))
        grid.numbers[:, place], grid.kinds[:, place] = numbers.numbers[:, 0], numbers.kinds[:, 0]
    names = (spell(name) if isinstance(name, float) else str(name) for name, _ in columns)
    coded = (k for k, (_, column) in enumerate(columns) if column.dtype == "category")
    return replace(grid, names=tuple(names), keys=(*levels, *coded))


def _holds_numbers(column: pd.Series) -> bool:
    if pd.api.types.is_integer_dtype(column):
        return not (column.abs() >= EXACT_WHOLE).any()
    return bool(pd.api.types.is_float_dtype(column))


def _column_text(column: pd.Series) -> pa.Array:
    gaps = column.isna().to_numpy()
    return pa.array(column.astype(str).to_numpy(dtype=object), pa.string(), mask=gaps)


def _spread(name: Any, column: pd.Series) -> list[tuple[Any, pd.Series]]:
    lists = column.dropna() if column.dtype == object else column[:0]
    first = next(iter(lists), None)
    if not isinstance(first, np.ndarray) or first.dtype.kind not in "iuf":
        return [(name, column)]
    if len(lengths := {*map(len, lists)}) > 1:
        raise InputError(
            f"The lists in the column {name!r} have {min(lengths)} to {max(lengths)} numbers. "
            "Give them one length."
        )
    matrix = np.full((len(column), *lengths), np.nan)
    matrix[column.notna().to_numpy()] = np.stack(lists.to_list())
    return [(f"{name} {k}", pd.Series(line)) for k, line in enumerate(matrix.T, start=1)]
