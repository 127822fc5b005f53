"""R's .rda and .rds files, through rdata."""

from collections.abc import Callable, Mapping
from functools import partial
from math import prod
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from pmfviz.io.files import MAX_CELLS, File, require_cells
from pmfviz.io.tables.formats.parts import Contents
from pmfviz.io.tables.formats.variables import Unreadable, contents_of, sparse


def r_objects(file: File) -> Contents:
    from rdata import conversion, parser

    # R stores 1:n as three numbers, however large n is.
    stored_as = dict(parser.DEFAULT_ALTREP_MAP)
    for kind in (b"compact_intseq", b"compact_realseq"):
        stored_as[kind] = partial(_sequence, stored_as[kind], file.name)
    classes = {
        "factor": conversion.DEFAULT_CLASS_MAP["factor"],
        "data.frame": _frame,
        "Date": lambda days, _: pd.to_datetime(_filled(days), unit="D"),
        "POSIXct": lambda seconds, _: pd.to_datetime(_filled(seconds), unit="s"),
    }
    parsed = parser.parse_data(file.content, altrep_constructor_dict=stored_as)

    def converted(stored: Any) -> Any:
        return _plain(conversion.convert(stored, classes, default_encoding="utf-8"))

    link = parsed.object
    if link.info.type != parser.RObjectType.LIST:
        loaded = converted(link)
        return contents_of(loaded if isinstance(loaded, dict) else {"": loaded})
    # A workspace is a chain of variables. One that rdata cannot convert must not spoil the rest.
    variables = {}
    while link.info.type == parser.RObjectType.LIST:
        name, (stored, link) = str(converted(link.tag)), link.value
        if stored.info.type != parser.RObjectType.CLO:  # a function
            try:
                variables[name] = converted(stored)
            except (AssertionError, NotImplementedError, TypeError, ValueError):
                variables[name] = Unreadable("an R object of an unknown kind")
    return contents_of(variables)


def _sequence(expand: Callable[[Any], Any], name: str, state: Any) -> Any:
    require_cells(int(state.value[0]), name)
    return expand(state)


def _filled(array: Any) -> np.ndarray:
    """With NaN for the NA of integers, and None for that of flags."""
    if np.ma.isMaskedArray(array) and array.dtype == bool and array.ndim == 1:
        return np.array(array.tolist(), dtype=object)
    if np.ma.isMaskedArray(array):
        return np.ma.filled(array.astype(np.float64), np.nan)
    return np.asarray(array)


def _frame(columns: Mapping[str, Any], attributes: Mapping[str, Any]) -> pd.DataFrame:
    """Unlike rdata's own, this takes a column that is a matrix, as spectra often are."""
    pieces = []
    for name, column in columns.items():
        values = _plain(column)
        if np.ndim(values) == 1:
            pieces.append(pd.DataFrame({name: values}))
        elif isinstance(values, pd.DataFrame):
            pieces.append(values.reset_index(drop=True))
        else:
            pieces.append(pd.DataFrame(values).rename(columns=lambda k, n=name: f"{n} {k + 1}"))
    frame = pd.concat(pieces, axis=1) if pieces else pd.DataFrame()
    names = attributes["row.names"]
    return frame if np.ma.is_masked(names) or len(names) != len(frame) else frame.set_axis(names)


def _plain(value: Any) -> Any:
    from xarray import DataArray

    if isinstance(value, SimpleNamespace):  # an S4 object, by its slots
        slots = vars(value)
        if {"i", "p", "x", "Dim"} <= slots.keys() and "uplo" not in slots:
            return _sparse(slots)
        return _plain({name: slot for name, slot in slots.items() if name[0] != "."})
    if isinstance(value, Mapping):
        return {str(name): _plain(member) for name, member in value.items()}
    if isinstance(value, list):
        return [*map(_plain, value)]
    if isinstance(value, DataArray):
        if value.ndim != 2:
            return value.to_numpy()
        return _named_matrix(value.to_numpy(), *(value.indexes.get(dim) for dim in value.dims))
    return _filled(value) if isinstance(value, np.ndarray) else value


def _named_matrix(matrix: np.ndarray, rows: Any, columns: Any) -> pd.DataFrame:
    index = None if rows is None else np.asarray(rows)
    return pd.DataFrame(matrix, index, [""] * matrix.shape[1] if columns is None else columns)


def _sparse(slots: Mapping[str, Any]) -> Any:
    from scipy.sparse import csc_array

    shape, names = tuple(slots["Dim"].tolist()), slots.get("Dimnames", [None, None])
    stored = sparse(csc_array((slots["x"], slots["i"], slots["p"]), shape))
    names = list(names.values()) if isinstance(names, Mapping) else names
    if prod(shape) > MAX_CELLS or len(names) != len(shape) or all(each is None for each in names):
        return stored
    return _named_matrix(stored.load(), *names)
