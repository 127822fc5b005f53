"""Files of named variables: NumPy's, MATLAB's and R's. Structs and lists are opened."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from pmfviz.io.files import File
from pmfviz.io.tables.formats.parts import Contents, Part
from pmfviz.io.tables.formats.sheets import grid_of_cells, grid_of_frame, open_archive

_DEEPEST = 8
_MOST_VARIABLES = 2_000
_LONGEST_VECTOR = 5_000_000  # that is loaded unasked, to see whether it is an axis
_CUBE = 3


@dataclass(frozen=True)
class Stored:
    """An array that has not been loaded yet."""

    shape: tuple[int, ...]
    dtype: np.dtype
    load: Callable[[], np.ndarray]


@dataclass(frozen=True)
class Unreadable:
    what: str


def contents_of(variables: Mapping[str, Any]) -> Contents:
    """Vectors are offered only where there is no matrix."""
    contents = Contents()
    for name, variable in variables.items():
        _add(contents, name, variable, 0)
    if not contents.parts:
        for name, vector in contents.vectors.items():
            if vector.dtype.kind in "biuf":
                contents.parts[name] = Part(len(vector), partial(np.reshape, vector, (-1, 1)))
    return contents


def sparse(matrix: Any) -> Stored:
    def load() -> np.ndarray:
        columns = matrix.tocsc()
        columns.check_format()  # indices past the shape would write outside the array
        return columns.toarray()

    return Stored(matrix.shape, matrix.dtype, load)


def _add(contents: Contents, name: str, variable: Any, depth: int) -> None:
    if depth > _DEEPEST or len(contents.parts) + len(contents.vectors) > _MOST_VARIABLES:
        contents.unreadable.setdefault(name.partition(".")[0], "too deep or too long a list")
    elif isinstance(variable, Unreadable):
        contents.unreadable[name] = variable.what
    elif isinstance(variable, pd.DataFrame):
        if variable.size > 1:
            contents.parts[name] = Part(variable.size, partial(grid_of_frame, variable))
    elif isinstance(variable, Mapping):
        for key, member in variable.items():
            _add(contents, f"{name}.{key}" if name else str(key), member, depth + 1)
    elif isinstance(variable, list):
        _add_list(contents, name, np.fromiter(variable, object, len(variable)), depth)
    elif isinstance(variable, Stored):
        _add_array(contents, name, variable)
    elif isinstance(variable, np.ndarray) and variable.dtype == object:
        _add_list(contents, name, variable, depth)
    elif isinstance(variable, np.ndarray | np.number | int | float):
        array = np.asarray(variable)
        _add_array(contents, name, Stored(array.shape, array.dtype, lambda: array))


def _add_list(contents: Contents, name: str, members: np.ndarray, depth: int) -> None:
    if members.size > 1 and all(isinstance(member, str | None) for member in members.flat):
        if members.squeeze().ndim == 1:
            contents.vectors[name] = members.ravel()
    elif members.squeeze().ndim == 2 and all(map(_is_cell, members.flat)):
        contents.parts[name] = Part(members.size, partial(grid_of_cells, members.squeeze()))
    else:
        _add(contents, name, dict(enumerate(members.flat, start=1)), depth)


def _is_cell(member: Any) -> bool:
    return np.isscalar(member) or (isinstance(member, np.ndarray) and not member.size)


def _add_array(contents: Contents, name: str, array: Stored) -> None:
    size, kind, axes = prod(array.shape), array.dtype.kind, sum(n > 1 for n in array.shape)
    if array.dtype.hasobject:
        contents.unreadable[name] = "an array of Python objects"
    elif array.dtype.names and axes == 1:
        cells = size * len(array.dtype.names)
        contents.parts[name] = Part(
            cells, lambda: grid_of_frame(pd.DataFrame(array.load().ravel()))
        )
    elif size == 1 and kind in "iuf":
        contents.scalars[name] = float(array.load().item())
    elif axes == 1 and kind in "biufU" and 0 < size <= _LONGEST_VECTOR:
        contents.vectors[name] = array.load().ravel()
    elif size and axes and kind == "c":
        contents.unreadable[name] = "complex"
    elif size and axes > _CUBE and kind in "biuf":
        contents.unreadable[name] = f"an array of {axes} dimensions"
    elif size and axes and kind in "biuf":
        contents.parts[name] = Part(size, lambda: _without_spare_axes(array.load()))


def _without_spare_axes(array: np.ndarray) -> np.ndarray:
    return array if array.ndim == 2 else array.squeeze()


def npy(file: File) -> Contents:
    return contents_of({"": _stored_npy(partial(BytesIO, file.content))})


def npz(file: File) -> Contents:
    archive = open_archive(file)
    entries = [name for name in archive.namelist() if name.endswith(".npy")]
    return contents_of({name[:-4]: _stored_npy(partial(archive.open, name)) for name in entries})


def _stored_npy(opened: Callable[[], Any]) -> Stored:
    stream, formats = opened(), np.lib.format
    old = formats.read_magic(stream) == (1, 0)
    shape, _, dtype = (formats.read_array_header_1_0 if old else formats.read_array_header_2_0)(
        stream
    )
    return Stored(shape, dtype, lambda: formats.read_array(opened(), allow_pickle=False))
