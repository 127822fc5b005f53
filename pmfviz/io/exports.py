"""Factors as files."""

import csv
from collections.abc import Sequence
from io import BytesIO, StringIO

import numpy as np

from pmfviz.factorization.result import Factorization

FACTOR_FILES = ("mixing.csv", "sources.csv", "factors.npz", "factors.mat")


def spreadsheet_text(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def factor_file(fit: Factorization, names: Sequence[str], file_name: str) -> bytes:
    """The content of one of `FACTOR_FILES`. `names` are those of the features."""
    components = [f"s{index + 1}" for index in range(fit.mixing.shape[1])]
    if file_name.endswith(".csv"):
        text = StringIO()
        writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
        if file_name == "sources.csv":
            writer.writerow(components)
            writer.writerows(map(np.ndarray.tolist, fit.sources))
        else:
            writer.writerow(["feature", *components, "offset"])
            rows = zip(names, np.column_stack([fit.mixing, fit.offset]).tolist(), strict=True)
            writer.writerows([spreadsheet_text(name), *row] for name, row in rows)
        content = text.getvalue()
        # Excel reads UTF-8 only after a byte-order mark.
        return content.encode("ascii" if content.isascii() else "utf-8-sig")
    arrays = {"mixing": fit.mixing, "sources": fit.sources, "offset": fit.offset}
    stream = BytesIO()
    if file_name.endswith(".npz"):
        np.savez(stream, allow_pickle=False, features=np.array(names), **arrays)
    else:
        from scipy.io import savemat

        savemat(stream, arrays | {"features": np.array(names, dtype=object)})
    return stream.getvalue()
