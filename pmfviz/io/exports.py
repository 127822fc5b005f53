"""Factors as files. docs/formats.md gives their layout."""

from codecs import BOM_UTF8
from io import BytesIO
from typing import Any

import numpy as np

from pmfviz.factorization.result import Factorization
from pmfviz.io.tables.numbers import cell_text
from pmfviz.io.tables.read import Table

CSV_FILES = ("mixing.csv", "sources.csv", "samples.csv")
FACTOR_FILES = (*CSV_FILES, "factors.npz", "factors.mat")


def spreadsheet_text(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def factor_file(fit: Factorization, table: Table, file_name: str) -> bytes:
    """The content of one of `FACTOR_FILES`, for a fit to `table`."""
    components = [f"s{index + 1}" for index in range(fit.mixing.shape[1])]
    outlier = np.isin(np.arange(len(fit.sources)), fit.outliers).astype(np.int8)
    extras = {"outlier": outlier} | ({} if fit.sums is None else {"sum": fit.sums})
    match file_name:
        case "mixing.csv":
            columns = [np.array(table.names, dtype=object), *fit.mixing.T, fit.offset]
            return _csv(["feature", *components, "offset"], columns)
        case "sources.csv":
            return _csv(components, [*fit.sources.T])
        case "samples.csv":
            columns = [*table.labels.values(), *fit.sources.T, *extras.values()]
            return _csv([*table.labels, *components, *extras], columns)
    arrays: dict[str, Any] = {"mixing": fit.mixing, "sources": fit.sources, "offset": fit.offset}
    arrays |= extras
    texts = {"features": np.array(table.names)}
    if table.labels:
        cells = [[*map(cell_text, column)] for column in table.labels.values()]
        texts |= {"labels": np.array(cells).T, "label_names": np.array([*table.labels])}
    stream = BytesIO()
    if file_name.endswith(".npz"):
        np.savez(stream, allow_pickle=False, **arrays, **texts)
    else:
        from scipy.io import savemat

        savemat(stream, arrays | {name: text.astype(object) for name, text in texts.items()})
    return stream.getvalue()


def _csv(names: list[str], columns: list[np.ndarray]) -> bytes:
    import pyarrow
    from pyarrow.csv import write_csv

    def cells(column: np.ndarray) -> Any:
        if column.dtype.kind in "iuf":
            return pyarrow.array(column, from_pandas=True)
        return [spreadsheet_text(cell_text(cell)) for cell in column]

    stream = BytesIO()
    write_csv(pyarrow.table([*map(cells, columns)], names=[*map(spreadsheet_text, names)]), stream)
    # Excel reads UTF-8 only after a byte-order mark.
    return BOM_UTF8 * (not stream.getvalue().isascii()) + stream.getvalue()
