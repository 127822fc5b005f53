"""Factors as files. docs/formats.md gives their layout."""

import re
from codecs import BOM_UTF8
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from io import BytesIO
from typing import Any

import numpy as np

from pmfviz.factorization.model import Unmixed
from pmfviz.factorization.result import Factorization
from pmfviz.io.tables.table import Table

CSV_FILES = ("mixing.csv", "sources.csv", "amounts.csv", "features.csv", "samples.csv")
FACTOR_FILES = (*CSV_FILES, "factors.npz", "factors.mat")

_NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
Columns = dict[str, np.ndarray]


def spreadsheet_text(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text."""
    formula = text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text)
    return f"'{text}" if formula else text


def factor_file(
    fit: Unmixed, table: Table, file_name: str, components: Sequence[str] | None = None
) -> bytes:
    """The content of one of `FACTOR_FILES`, for a fit to `table` or a model applied to it.

    `components` are names to use in place of s1, s2, ...
    """
    arrays, table = _arrays(fit, table), replace(table, names=fit.model.features or table.names)
    if file_name in CSV_FILES:
        return _csv(_columns(file_name, arrays, table, components))
    texts = {"features": np.array(table.names)}
    if components is not None:
        texts["components"] = np.array(components)
    if table.axis is not None:
        texts["axis_name"] = np.array(table.axis_name)
    if table.labels:
        cells = [_texts(column) for column in table.labels.values()]
        texts |= {"labels": np.array(cells).T, "label_names": np.array([*table.labels])}
    if table.pixels is not None:
        arrays |= {"pixels": table.pixels, "maps": table.image(fit.sources)}
    stream = BytesIO()
    if file_name.endswith(".npz"):
        np.savez(stream, allow_pickle=False, **arrays, **texts)
    else:
        from scipy.io import savemat

        cell_arrays = {name: t.astype(object) if t.ndim else t for name, t in texts.items()}
        savemat(stream, arrays | cell_arrays)
    return stream.getvalue()


def _arrays(fit: Unmixed, table: Table) -> dict[str, Any]:
    """Every number that is exported, under its name in an archive."""
    outliers = fit.outliers if isinstance(fit, Factorization) else fit.blank
    arrays = {
        "mixing": fit.model.mixing,
        "offset": fit.model.offset,
        "proportions": fit.model.proportions,
        "axis": table.axis,
        "sources": fit.sources,
        "amounts": fit.amounts,
        "outlier": _marked(outliers, len(fit.sources)),
        "blank": _marked(fit.blank, len(fit.sources)),
        "misfit": fit.misfit,
        "sum": fit.sums,
    }
    return {name: array for name, array in arrays.items() if array is not None}


def _marked(rows: np.ndarray, count: int) -> np.ndarray:
    return np.bincount(rows, minlength=count).astype(np.int8)


def _columns(
    file_name: str, arrays: dict[str, Any], table: Table, components: Sequence[str] | None
) -> Columns:
    numbered = [f"s{number + 1}" for number in range(arrays["mixing"].shape[1])]
    heads = _named_apart(components or numbered, {"feature", *arrays}, "component")

    def each(name: str, prefix: str = "") -> Columns:
        if name not in arrays:
            return {}
        return {prefix + head: column for head, column in zip(heads, arrays[name].T, strict=True)}

    def present(*names: str) -> Columns:
        return {name: arrays[name] for name in names if name in arrays}

    feature = {"feature": np.array(table.names, dtype=object)}
    match file_name:
        case "mixing.csv":
            return feature | each("mixing") | present("offset")
        case "features.csv":
            mixing = each("mixing") | present("offset")
            return feature | present("axis") | mixing | each("proportions", "proportion_")
        case "samples.csv":
            ours = each("sources") | present("outlier", "sum", "blank", "misfit")
            if "sum" in arrays:
                ours |= each("amounts", "amount_")
            labels = _named_apart(table.labels, ours, "label")
            return dict(zip(labels, table.labels.values(), strict=True)) | ours
    return each(file_name.removesuffix(".csv"))


def _named_apart(names: Iterable[str], taken: Container[str], role: str) -> list[str]:
    """A user's name, such as "sum", must not pass for our column of that name."""
    distinct: dict[str, None] = {}
    for name in names:
        while name in taken or name in distinct:
            name += f" ({role})"
        distinct[name] = None
    return [*distinct]


def _texts(column: np.ndarray) -> list[str]:
    if column.dtype.kind != "f":
        return [str(cell) for cell in column]
    return ["" if np.isnan(cell) else repr(cell).removesuffix(".0") for cell in column.tolist()]


def _csv(columns: Columns) -> bytes:
    import pyarrow
    from pyarrow.csv import write_csv

    def cells(column: np.ndarray) -> Any:
        if column.dtype.kind in "iuf":
            return pyarrow.array(column, from_pandas=True)
        return [*map(spreadsheet_text, _texts(column))]

    stream, names = BytesIO(), [*map(spreadsheet_text, columns)]
    write_csv(pyarrow.table([*map(cells, columns.values())], names=names), stream)
    content = stream.getvalue()
    # Excel reads UTF-8 only after a byte-order mark.
    return content if content.isascii() else BOM_UTF8 + content
