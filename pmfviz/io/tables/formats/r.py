"""R's .rda and .rds files, through rdata."""

from collections.abc import Callable, Mapping
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from pmfviz.io.files import File, require_cells
from pmfviz.io.tables.formats.parts import Contents
from pmfviz.io.tables.formats.variables import contents_of, sparse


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
    loaded = _plain(conversion.convert(parsed, classes, default_encoding="utf-8"))
    return contents_of(loaded if isinstance(loaded, dict) else {"": loaded})


def _sequence(expand: Callable[[Any], Any], name: str, state: Any) -> Any:
    require_cells(int(state.value[0]), name)
    return expand(state)


def _filled(array: Any) -> np.ndarray:
    """With NaN for the NA of integers."""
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
    from scipy.sparse import csc_array
    from xarray import DataArray

    if isinstance(value, SimpleNamespace):  # an S4 object, by its slots
        slots = vars(value)
        if {"i", "p", "x", "Dim"} <= slots.keys() and "uplo" not in slots:
            return sparse(csc_array((slots["x"], slots["i"], slots["p"]), tuple(slots["Dim"])))
        return _plain({name: slot for name, slot in slots.items() if name[0] != "."})
    if isinstance(value, Mapping):
        return {str(name): _plain(member) for name, member in value.items()}
    if isinstance(value, list):
        return [*map(_plain, value)]
    if isinstance(value, DataArray):
        if value.ndim != 2:
            return value.to_numpy()
        rows, columns = (value.indexes.get(dim) for dim in value.dims)
        index = None if rows is None else rows.rename(None)
        columns = [""] * value.shape[1] if columns is None else columns
        return pd.DataFrame(value.to_numpy(), index, columns)
    return _filled(value) if isinstance(value, np.ndarray) else value
