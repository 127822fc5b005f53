"""What the board shows, and what its viewer has chosen."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from pmfviz.arrays import Indices
from pmfviz.diagnosis.findings import Finding, Readiness
from pmfviz.diagnosis.words import counted
from pmfviz.factorization.corners import Remix
from pmfviz.factorization.result import Factorization
from pmfviz.figures.traces import label
from pmfviz.io.tables.table import Table

if TYPE_CHECKING:
    from pmfviz.diagnosis.result import Diagnosis, Hypothesis

# None is the blue of conv(S), the orange of the MVIE or the pink of a failure.
COMPONENT_COLOURS = (
    *("#009e73", "#d55e00", "#8f6fe0", "#b3a200", "#1fb5c9", "#a0714f"),
    *("#6fae2c", "#e0525f", "#5a6fd6", "#c08ac0", "#4f8f8a", "#8a8f98"),
)
BY_MISFIT = "misfit"
_ROW_READ = "sample read"
_MOST_LABELS = 3


@dataclass(frozen=True, eq=False)
class Selection:
    """Rows and features of a table, counted from 0 and ascending."""

    rows: Indices
    features: Indices

    @staticmethod
    def of(rows: Iterable[int] = (), features: Iterable[int] = ()) -> "Selection":
        return Selection(*(np.fromiter(each, dtype=np.intp) for each in (rows, features)))

    def __bool__(self) -> bool:
        return bool(len(self.rows) or len(self.features))

    def __or__(self, other: "Selection") -> "Selection":
        return Selection(
            np.union1d(self.rows, other.rows), np.union1d(self.features, other.features)
        )

    def __xor__(self, other: "Selection") -> "Selection":
        return Selection(
            np.setxor1d(self.rows, other.rows), np.setxor1d(self.features, other.features)
        )

    def __str__(self) -> str:
        counts = {"sample": len(self.rows), "feature": len(self.features)}
        return " and ".join(counted(count, noun) for noun, count in counts.items() if count)

    def rest(self, table: Table) -> "Selection":
        """All that is not selected."""
        samples, features = map(np.arange, table.values.shape)
        return Selection(np.delete(samples, self.rows), np.delete(features, self.features))


@dataclass(frozen=True, eq=False)
class Subject:
    """A fit to a table. `found` is the diagnosis whose model it is, if there is one."""

    table: Table
    fit: Factorization
    found: "Diagnosis | None" = None

    @property
    def rank(self) -> int:
        return self.fit.mixing.shape[1]

    @property
    def model(self) -> "Hypothesis | None":
        return self.found.model if self.found else None

    @property
    def limits(self) -> list[Finding]:
        """The findings that speak against the fit."""
        findings = self.found.limits if self.found else []
        return [each for each in findings if each.level != Readiness.READY]

    def sample_name(self, row: int) -> str:
        """Its labels, and its pixel or else its number from 1 in the table as it was read."""
        labels = dict(self.table.labels)
        number = labels.pop(_ROW_READ)[row] if _ROW_READ in labels else row + 1
        parts = [f"{name}: {label_text(labels[name][row])}" for name in [*labels][:_MOST_LABELS]]
        if self.table.pixels is not None:
            down, across = np.argwhere(self.table.pixels == row)[0] + 1
            parts.append(f"pixel at row {down}, column {across}")
        else:
            parts.append(f"sample {label_text(number)}")
        return ", ".join(parts)


@dataclass(frozen=True, eq=False)
class Look:
    """`colour_by` is `BY_MISFIT`, the name of a label column, or None."""

    names: tuple[str, ...]
    remix: Remix
    selection: Selection
    colour_by: str | None = None
    polar: bool = False

    @staticmethod
    def plain(rank: int) -> "Look":
        names = tuple(f"Component {index + 1}" for index in range(rank))
        return Look(names, Remix.none(rank), Selection.of())

    def name(self, component: int, longest: int = 18) -> str:
        """Ready for plotly."""
        return label(shortened(self.names[component], longest))


def colour_of(component: int) -> str:
    return COMPONENT_COLOURS[component % len(COMPONENT_COLOURS)]


def label_text(cell: object) -> str:
    return f"{cell:.12g}" if isinstance(cell, float) else str(cell)


def shortened(text: str, longest: int) -> str:
    """Both ends stay, since either may be what tells it from its neighbours."""
    if len(text) <= longest:
        return text
    tail = longest // 3
    return f"{text[: longest - tail - 1]}…{text[-tail:]}"


def without(table: Table, left_out: Selection) -> Table:
    """The rest of a table. A label keeps each sample's number, and an image keeps its grid."""
    if not left_out:
        return table
    kept = left_out.rest(table)
    cells = np.ix_(kept.rows, kept.features)
    labels = {name: column[kept.rows] for name, column in table.labels.items()}
    if len(left_out.rows):
        labels.setdefault(_ROW_READ, kept.rows + 1)
    new_rows = np.full(len(table.values) + 1, -1)  # the last answers for pixels without a row
    new_rows[kept.rows] = np.arange(len(kept.rows))
    return replace(
        table,
        values=table.values[cells],
        names=tuple(table.names[feature] for feature in kept.features),
        sigma=None if table.sigma is None else table.sigma[cells],
        axis=None if table.axis is None else table.axis[kept.features],
        pixels=None if table.pixels is None else new_rows[table.pixels],
        labels=labels,
    )
