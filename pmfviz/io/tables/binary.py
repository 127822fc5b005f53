"""Spreadsheets, Parquet and the array formats. Sizes are checked before anything is unpacked."""

import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from pmfviz.errors import InputError
from pmfviz.io.files import File, require_cells, require_size
from pmfviz.io.tables.layout import HEAD_ROWS, Sheet, find_layout
from pmfviz.io.tables.numbers import decimal_mark, is_number

_MAT_NUMBERS = re.compile(r"double|single|logical|u?int\d+")


@dataclass(frozen=True, eq=False)
class Container:
    """A file's sheets or variables, by name, with their shapes where those are known."""

    shapes: dict[str, tuple[int, ...] | None]
    load: Callable[[str], Any]  # gives an array, a DataFrame, or rows of cells


def open_container(file: File) -> Container | None:
    """None for text."""
    sheets = {".xlsx": _xlsx, ".xlsm": _xlsx, ".parquet": _parquet, ".pq": _parquet}
    opener = (sheets | {".npy": _npy, ".npz": _npz, ".mat": _mat}).get(file.suffix)
    if file.suffix in (".xls", ".ods", ".pkl", ".pickle", ".zip", ".gz"):
        raise InputError(f"{file.suffix} files are not read. Save the table as .xlsx or .csv.")
    return opener(file) if opener else None


def sheet_of_rows(rows: list[list[Any]], header: bool | None, decimal: str | None) -> Sheet:
    head = rows[:HEAD_ROWS]
    start, names, notes = find_layout(head, header)
    texts = (cell for row in head[start:] for cell in row if isinstance(cell, str))
    cells = pd.DataFrame(rows[start:], index=range(start + 1, len(rows) + 1))
    return Sheet(cells, names, decimal or decimal_mark(texts, ""), notes)


def _archive(file: File) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(BytesIO(file.content))
    require_size(sum(entry.file_size for entry in archive.infolist()), f"Unpacked, {file.name}")
    return archive


def _xlsx(file: File) -> Container:
    from python_calamine import CalamineWorkbook

    archive = _archive(file)
    # A sheet is laid out in full, so one stray cell far away costs as much as a full table.
    for entry in archive.namelist():
        cells = re.findall(rb'<(?:\w+:)?c [^>]*?r="([A-Z]+)(\d+)"[^>]*[^/]>', archive.read(entry))
        if cells:
            letters = max({column for column, _ in cells}, key=lambda name: (len(name), name))
            columns = sum(26**place * (letter - 64) for place, letter in enumerate(letters[::-1]))
            require_cells(columns * max(int(row) for _, row in cells), file.name)
    book = CalamineWorkbook.from_filelike(BytesIO(file.content))
    sheets = {
        name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
    }

    def count_numbers(name: str) -> int:
        head = sheets[name].to_python(nrows=HEAD_ROWS)
        return sum(is_number(cell) for row in head for cell in row[:100])

    return Container(
        {name: None for name in sheets if count_numbers(name) > 2},
        lambda name: sheets[name].to_python(skip_empty_area=False),
    )


def _parquet(file: File) -> Container:
    from pyarrow.parquet import ParquetFile

    parquet = ParquetFile(BytesIO(file.content))
    meta = parquet.metadata
    sizes = (meta.row_group(group).total_byte_size for group in range(meta.num_row_groups))
    require_size(sum(sizes), f"Unpacked, {file.name}")
    return Container({"": (meta.num_rows, meta.num_columns)}, lambda _: parquet.read().to_pandas())


def _npy_shape(stream: Any) -> tuple[int, ...]:
    """The shape of an array of plain numbers; () for any other."""
    old = np.lib.format.read_magic(stream) == (1, 0)
    read = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
    shape, _, dtype = read(stream)
    return shape if dtype.kind in "biufc" else ()


def _npy(file: File) -> Container:
    shapes: dict[str, tuple[int, ...] | None] = {"": _npy_shape(BytesIO(file.content))}
    return Container(shapes, lambda _: np.load(BytesIO(file.content), allow_pickle=False))


def _npz(file: File) -> Container:
    archive = _archive(file)
    return Container(
        {
            name[:-4]: _npy_shape(archive.open(name))
            for name in archive.namelist()
            if name.endswith(".npy")
        },
        lambda name: np.lib.format.read_array(archive.open(name + ".npy"), allow_pickle=False),
    )


def _mat(file: File) -> Container:
    if b"\x89HDF" in (file.content[:4], file.content[512:516]):
        return _mat_hdf5(file)
    from scipy.io import loadmat, whosmat

    listed = whosmat(BytesIO(file.content))
    return Container(
        {name: shape for name, shape, kind in listed if _MAT_NUMBERS.fullmatch(kind)},
        lambda name: loadmat(BytesIO(file.content), variable_names=[name])[name],
    )


def _mat_hdf5(file: File) -> Container:
    import h5py

    root = h5py.File(BytesIO(file.content))
    # Links and external storage would read other files of this machine.
    own = {
        name: root[name] for name in root if isinstance(root.get(name, getlink=True), h5py.HardLink)
    }
    arrays = {
        name: item
        for name, item in own.items()
        if isinstance(item, h5py.Dataset)
        and not (item.external or item.is_virtual)
        and item.dtype.kind in "biuf"
        and item.attrs.get("MATLAB_class") != b"char"
    }
    # MATLAB stores its axes in reverse.
    return Container(
        {name: item.shape[::-1] for name, item in arrays.items()}, lambda name: arrays[name][()].T
    )


def table_names(container: Container) -> list[str]:
    """The parts that could be the data, largest first."""
    sizes = {
        name: 0 if shape is None else prod(shape)
        for name, shape in container.shapes.items()
        if shape is None or (prod(shape) > 1 and len(shape) <= 3)
    }
    matrices = [name for name in sizes if sum(n > 1 for n in container.shapes[name] or (2, 2)) > 1]
    return sorted(matrices or sizes, key=lambda name: -sizes[name])
