"""The uncertainties and detection limits that a table states among its own cells."""

import re

import numpy as np

from pmfviz.arrays import Array
from pmfviz.io.tables.finding.layout import LIMITS, Layout, Role
from pmfviz.io.tables.grid import Grid
from pmfviz.io.tables.table import counted

# A value below a detection limit counts as half the limit, with 5/6 of the limit as its
# uncertainty: the usual rule in receptor modelling.
_BELOW_VALUE, _BELOW_SIGMA = 1 / 2, 5 / 6


def stated_uncertainties(grid: Grid, layout: Layout) -> Array | None:
    """A column serves the one that it names, or else the one before it; a row serves all."""
    rows, columns = layout.rows_with(Role.UNCERTAINTY), layout.columns_with(Role.UNCERTAINTY)
    if not rows and not columns:
        return None
    served = layout.value_columns
    sigma = np.full((len(layout.body), len(served)), np.nan)
    for row in rows:
        # With one such row for each sample, it is that of the sample above.
        above = max(0, int(np.searchsorted(layout.body, row)) - 1)
        sigma[slice(None) if len(rows) == 1 else above] = grid.values([row], served)
    # A feature that the user left out takes its uncertainty along.
    owners = np.setdiff1d(layout.measured_columns, columns)
    by_name = {layout.headings[column]: column for column in owners}
    for column in columns:
        words = re.split(r"[\s_()]+", layout.headings[column])
        before = owners[max(0, int(np.searchsorted(owners, column)) - 1)]
        owner = next((by_name[word] for word in words if word and word in by_name), before)
        sigma[:, served == owner] = grid.values(layout.body, [column])
    # Instruments write 0 where they have no estimate.
    return np.where(sigma > 0, sigma, np.nan)


def halve_limits(
    grid: Grid, layout: Layout, below: np.ndarray, values: Array, sigma: Array
) -> list[str]:
    """In place. "<LOD" takes its limit from a row or column of detection limits, if any."""
    limits = values[below]
    rows, columns = layout.body, layout.value_columns
    for stated in (
        *(grid.values([row], columns) for row, use in layout.rows.items() if use == LIMITS),
        *(grid.values(rows, [column]) for column, use in layout.columns.items() if use == LIMITS),
    ):
        limits = np.where(np.isnan(limits), np.broadcast_to(stated, below.shape)[below], limits)
    values[below], sigma[below] = _BELOW_VALUE * limits, _BELOW_SIGMA * limits
    unknown, notes = np.count_nonzero(np.isnan(limits)), []
    if known := len(limits) - unknown:
        notes.append(
            f"{counted(known, 'value lies', 'values lie')} below a detection limit: taken as half "
            "the limit, with 5/6 of it as the uncertainty."
        )
    if unknown:
        notes.append(
            f"{counted(unknown, 'value lies', 'values lie')} below a detection limit that the file "
            "does not give: taken as missing."
        )
    return notes
