"""From what the caller names to a grid of cells."""

import bz2
import gzip
import lzma
import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from io import BytesIO
from mimetypes import MimeTypes
from pathlib import Path
from typing import Any

import numpy as np

from pmfviz.errors import InputError
from pmfviz.io.files import File, open_file, read_up_to, require_cells
from pmfviz.io.tables.delimited import grid_of_text
from pmfviz.io.tables.formats import cubes, matlab, r, sheets, variables
from pmfviz.io.tables.formats.parts import Contents, only
from pmfviz.io.tables.grid import Grid, grid_of_array

FORMATS = "CSV or other text, Excel, Parquet, NumPy, MATLAB, R, ENVI or TIFF"

_BY_SUFFIX = {
    **dict.fromkeys((".parquet", ".pq"), sheets.parquet),
    **dict.fromkeys((".rda", ".rdata", ".rds"), r.r_objects),
    **dict.fromkeys((".tif", ".tiff"), cubes.tiff),
    ".npy": variables.npy,
    ".npz": variables.npz,
    ".mat": matlab.mat,
}
_PACKED: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh": bz2, b"\xfd7zXZ": lzma}
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"  # instruments also call plain text .xls
_NO_TEXT = re.compile(r"\A%PDF|[\0-\x08]")
_MEDIA = {"image": "a picture", "audio": "a sound file", "video": "a film", "pdf": "a PDF document"}
_SNIFFED = 2_000  # characters


@dataclass(frozen=True, eq=False)
class Opened:
    name: str  # of the file
    part: str
    grid: Grid
    unread: list[str]  # the other parts
    vectors: dict[str, np.ndarray]  # the file's other variables that could be an axis, or names


def open_contents(source: Any, decimal: str | None = None) -> tuple[str, Contents]:
    """The file's name, and its parts."""
    file, *others = _files(source)
    with _reading(file.name):
        if file.suffix == ".hdr" and len(others) == 1:
            return file.name, cubes.envi(file, others[0])
        if file.suffix == ".hdr" and not others:
            raise InputError(f"{file.name} is only the header of an ENVI cube. Add its data file.")
        if others:
            raise InputError("Give one file, or the header and the data of one ENVI cube.")
        file = _unpacked(file)
        if file.suffix in (".xlsx", ".xlsm") or (
            file.suffix == ".xls" and file.content.startswith(_OLD_WORKBOOK)
        ):
            return file.name, sheets.workbook(file, decimal)
        if file.suffix in _BY_SUFFIX:
            return file.name, _BY_SUFFIX[file.suffix](file)
    return file.name, only(0, lambda: grid_of_text(_text(file), file.name, decimal))


def open_grid(name: str, contents: Contents, part: str | None, transpose: bool) -> Opened:
    """`transpose` matters here only to arrays that are images."""
    part = contents.choose(part, name)
    require_cells(contents.parts[part].cells, name)
    with _reading(name):
        loaded = contents.parts[part].load()
    if isinstance(loaded, np.ndarray):
        loaded = _array_grid(loaded, transpose, contents.scalars)
    vectors = {key: vector for key, vector in contents.vectors.items() if key != part}
    unread = [key for key in (*contents.offered, *contents.unreadable) if key != part]
    return Opened(name, part, loaded, unread + contents.leftovers, vectors)


def _files(source: Any) -> list[File]:
    """With any ENVI header first."""
    sources = list(source) if isinstance(source, list | tuple) and source else [source]
    if isinstance(source, str | os.PathLike) and (partner := cubes.envi_partner(Path(source))):
        pair = sorted(map(open_file, (source, partner)), key=lambda file: file.suffix != ".hdr")
        if pair[0].text.lstrip().startswith("ENVI"):
            return pair
    return sorted(map(open_file, sources), key=lambda file: file.suffix != ".hdr")


@contextmanager
def _reading(name: str) -> Iterator[None]:
    """Each format's library has its own errors for a damaged file, and its own warnings."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:150] or type(error).__name__
        raise InputError(f"{name} is damaged, or no {Path(name).suffix} file: {cause}") from error


def _unpacked(file: File) -> File:
    for magic, packing in _PACKED.items():
        if file.content.startswith(magic):
            content = read_up_to(packing.open(BytesIO(file.content)), f"Unpacked, {file.name}")
            return open_file(File(re.sub(r"(?i)\.(gz|bz2|xz)$", "", file.name), content))
    return file


def _text(file: File) -> str:
    if file.suffix == ".json":
        raise InputError(f"{file.name} is JSON, not a table. A saved model is for `pmfviz apply`.")
    text = file.text
    if _NO_TEXT.search(text[:_SNIFFED]):
        family, _, kind = (MimeTypes().guess_type(file.name)[0] or "").partition("/")
        if what := _MEDIA.get(family) or _MEDIA.get(kind):
            raise InputError(f"{file.name} is {what}, not a table.")
        hint = " An ENVI cube needs its .hdr file too." if file.suffix in cubes.ENVI_DATA else ""
        raise InputError(
            f"{file.name} is neither text nor a table in a known format ({FORMATS}).{hint}"
        )
    return text


def _array_grid(array: np.ndarray, transpose: bool, scalars: dict[str, float]) -> Grid:
    if array.shape[2:]:
        return grid_of_array(np.moveaxis(array, 0, -1) if transpose else array)
    # Unmixing benchmarks store a scene by columns, with its size in nRow and nCol.
    height, width = scalars.get("nRow", 0.0), scalars.get("nCol", 0.0)
    if height > 0 and height.is_integer() and width.is_integer():
        for matrix in (array.T,) if transpose else (array, array.T):
            if len(matrix) == height * width:
                return replace(grid_of_array(matrix), pixels=by_columns(int(height), int(width)))
    return grid_of_array(array)


def by_columns(height: int, width: int) -> np.ndarray:
    return np.arange(height * width).reshape(width, height).T
