"""Which of a sheet's rows are samples."""

import re

import numpy as np
import pandas as pd

from pmfviz.arrays import Mask
from pmfviz.errors import InputError
from pmfviz.io.tables.layout import Sheet
from pmfviz.io.tables.numbers import cell_text, is_missing, to_number

SUMMARY = re.compile(r"(grand )?(total|sum|summe|mean|average|avg|gesamt|mittelwert)s?:?", re.I)
# These may also name a sample, so they count only below one of the above.
STATISTIC = re.compile(
    r"(%? ?r?sd|st(an)?d(ard)?\.? ?(dev(iation)?)?|se|sem|cv|median|min|max|count|n)[ .:%]*", re.I
)


def data_rows(sheet: Sheet) -> tuple[pd.DataFrame, list[str]]:
    """Without empty rows and comments, and without the remarks and totals at the end."""
    cells = sheet.cells
    blank = cells.isna().to_numpy(copy=True)
    for place, (_, column) in enumerate(cells.items()):
        if not pd.api.types.is_numeric_dtype(column):
            texts = column.map(cell_text, na_action="ignore")
            blank[:, place] |= (texts == "").to_numpy()
            if place == 0:
                # A label or a spreadsheet's error may start with # too; a comment has no numbers.
                for row in np.flatnonzero(texts.astype(str).str.startswith("#")).tolist():
                    if all(to_number(cell, sheet.decimal) is None for cell in cells.iloc[row]):
                        blank[row] = True
    cells = cells[~blank.all(axis=1)]
    notes: list[str] = []
    pending: list[str] = []
    while len(cells) > 1 + len(pending):
        row = -1 - len(pending)
        last = [cell for cell in cells.iloc[row] if not is_missing(cell)]
        words = [cell_text(cell) for cell in last if to_number(cell, sheet.decimal) is None]
        remark = len(words) == len(last) == 1 and cells.shape[1] > 1
        closing = remark or any(map(SUMMARY.fullmatch, words))
        if not closing and not any(map(STATISTIC.fullmatch, words)):
            break
        pending.append(f"Passed over below the table: row {cells.index[row]} ({words[0][:30]}).")
        if closing and not (remark and len(pending) > 1):
            cells, notes, pending = cells.iloc[:row], notes + pending, []
    if not len(cells):
        raise InputError("The table has no rows below its header.")
    return cells, notes


def complete_rows(incomplete: Mask, numbers: np.ndarray, notes: list[str]) -> Mask | slice:
    """The rows to keep. The others go into `notes`, by their `numbers`."""
    if incomplete.all():
        raise InputError("Every row has a missing cell. Leave out the columns with the most gaps.")
    if not (count := int(incomplete.sum())):
        return slice(None)
    listed = ", ".join(map(str, numbers[incomplete][:5])) + ", ..." * (count > 5)
    notes.append(f"Skipped {count:,} incomplete row{'s' * (count > 1)}: {listed}.")
    return ~incomplete
