"""Read a researcher's file into samples by features."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from pmfviz.arrays import Array
from pmfviz.errors import InputError
from pmfviz.io.files import File, open_file, require_cells
from pmfviz.io.tables.binary import Container, open_container, sheet_of_rows, table_names
from pmfviz.io.tables.columns import (
    LEFT_OUT,
    SUMMARY_COLUMN,
    bad_cells,
    features_of,
    require_columns,
)
from pmfviz.io.tables.delimited import read_delimited
from pmfviz.io.tables.layout import Sheet
from pmfviz.io.tables.numbers import cell_text
from pmfviz.io.tables.rows import complete_rows
from pmfviz.io.tables.table import SetAside, Table, numbered_features


def read_table(
    source: Any,
    *,
    part: str | None = None,
    transpose: bool = False,
    keep: Collection[str] = (),
    drop: Collection[str] = (),
    header: bool | None = None,
    decimal: str | None = None,
    skip_incomplete: bool = False,
) -> Table:
    """Read text, .xlsx, .parquet, .npy, .npz or .mat, from a path or a named binary stream.

    - `part`: the sheet or variable, where there are several; see `table_parts`.
    - `transpose`: the samples are columns; for a cube, the bands come first and not last.
    - `keep`, `drop`: names of columns to take back, or to leave out.
    - `header`, `decimal`: whether the first row holds names, and "." or ","; found if not given.
    - `skip_incomplete`: pass over the rows with a missing cell, or one that is no number.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f'decimal must be "." or ",", not {decimal!r}.')
    file = open_file(source)
    with _reading(file):
        container = open_container(file)
        content = _load(container, part, file) if container else None
    if container and isinstance(content, np.ndarray):
        rows_fit, columns_fit = (_pixels(container, content.shape[k]) is not None for k in (0, -1))
        transpose |= content.ndim == 2 and columns_fit and not rows_fit
        if content.ndim == 3 or transpose:
            return _table_of_array(content, transpose, container, drop, skip_incomplete)
    if container is None:
        sheet = read_delimited(file, header, decimal)
    elif isinstance(content, list):
        sheet = sheet_of_rows(content, header, decimal)
    else:
        frame = pd.DataFrame(_real(content) if isinstance(content, np.ndarray) else content)
        names = [] if isinstance(content, np.ndarray) else list(map(str, frame.columns))
        sheet = Sheet(frame.set_axis(range(1, len(frame) + 1)), names)
    values, names, aside, labels, notes = features_of(sheet, keep, drop, True, skip_incomplete)
    pixels = _pixels(container, len(values)) if container else None
    if transpose:
        samples = {"sample": np.array(names, dtype=object)} if sheet.names else {}
        values, names, labels = (
            np.ascontiguousarray(values.T),
            _row_names(aside, labels, len(values)),
            samples,
        )
    return Table(values, tuple(names), tuple(aside), (*sheet.notes, *notes), pixels, labels)


def table_parts(source: Any) -> list[str]:
    """The sheets or variables of a file that could hold the data, largest first."""
    file = open_file(source)
    with _reading(file):
        container = open_container(file)
    return [name for name in table_names(container) if name] if container else []


@contextmanager
def _reading(file: File) -> Iterator[None]:
    """Each format's library has its own errors for a damaged file."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = str(error).partition("\n")[0][:150] or type(error).__name__
        raise InputError(f"{file.name} is damaged, or no {file.suffix} file: {cause}") from error


def _load(container: Container, part: str | None, file: File) -> Any:
    names = table_names(container)
    if not names:
        raise InputError(f"{file.name} holds no table or cube of plain numbers.")
    if (len(names) > 1 and part is None) or (part is not None and part not in names):
        raise InputError(f"Choose the sheet or variable of {file.name}: {', '.join(names[:20])}.")
    name = names[0] if part is None else part
    require_cells(prod(container.shapes[name] or ()), file.name)
    return container.load(name)


def _real(array: np.ndarray) -> Array:
    if array.dtype.kind == "c":
        raise InputError("The array is complex. Save its real and imaginary parts as columns.")
    return array.astype(np.float64, copy=False)


def _row_names(aside: list[SetAside], labels: dict[str, np.ndarray], count: int) -> list[str]:
    """Of a table whose rows are features: its axis, or else its labels."""
    unasked = [column for column in aside if column.reason not in (LEFT_OUT, SUMMARY_COLUMN)]
    for column in unasked:
        if column.values is not None:
            return [f"{value:g}" for value in column.values]
    named = (labels[column.name] for column in unasked if column.name in labels)
    return [*map(cell_text, next(named, numbered_features(count)))]


def _table_of_array(
    array: np.ndarray,
    transpose: bool,
    container: Container,
    drop: Collection[str],
    skip_incomplete: bool,
) -> Table:
    array = np.moveaxis(_real(array), 0, -1) if transpose else _real(array)
    values = np.ascontiguousarray(array.reshape(-1, array.shape[-1]))
    names = numbered_features(values.shape[1])
    require_columns(drop, names)
    if drop:
        values = values[:, [name not in drop for name in names]]
        names = [name for name in names if name not in drop]
    aside = tuple(SetAside(name, LEFT_OUT, None) for name in drop)
    if skip_incomplete and (incomplete := np.asarray(~np.isfinite(values).all(axis=1))).any():
        notes: list[str] = []
        numbers = np.arange(1, len(values) + 1)
        rows = complete_rows(incomplete, numbers, notes)
        return Table(
            values[rows], tuple(names), aside, tuple(notes), None, {"sample": numbers[rows]}
        )
    if len(bad := np.argwhere(~np.isfinite(values))):
        rows_and_columns = bad[:3, ::-1] if array.ndim == 2 else bad[:3]
        first = [
            (row + 1, f"column {column + 1}", "NaN or infinity") for row, column in rows_and_columns
        ]
        raise bad_cells(first, len(bad))
    cube = np.arange(len(values)).reshape(array.shape[:2]) if array.ndim == 3 else None
    pixels = _pixels(container, len(values)) if cube is None else cube
    return Table(values, tuple(names), aside, pixels=pixels)


def _pixels(container: Container, samples: int) -> np.ndarray | None:
    """Unmixing benchmarks store a scene by columns, with its size in nRow and nCol."""
    if any(container.shapes.get(name) != (1, 1) for name in ("nRow", "nCol")):
        return None
    height, width = (float(container.load(name).real.item()) for name in ("nRow", "nCol"))
    fits = height > 0 and height * width == samples and height.is_integer() and width.is_integer()
    return np.arange(samples).reshape(int(width), int(height)).T if fits else None
