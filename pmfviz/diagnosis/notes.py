"""Findings about the table itself."""

from collections.abc import Iterator, Sequence

import numpy as np

from pmfviz.arrays import Array, Indices, blocks, unit_rows
from pmfviz.diagnosis.findings import Code, Finding, Marks, Readiness
from pmfviz.diagnosis.words import counted, share, some_of
from pmfviz.factorization.prepare.prepared import Prepared
from pmfviz.factorization.result import Factorization

READY, RISKY, _ = Readiness

_OWN = 0.25  # of a feature's variance
_TRACE = 0.01


def on_the_table(prepared: Prepared, values: Array, fit: Factorization | None) -> Iterator[Finding]:
    """What `prepare` set aside or weighted. `prepared` may be a survey of the `values`."""
    blank = np.zeros(len(values), dtype=bool)
    blank[fit.blank if fit else []] = True
    gaps, filled, clipped = np.zeros((3, len(values)), dtype=np.intp)
    for block in blocks(*values.shape):
        gaps[block] = np.isnan(values[block]).sum(axis=1)
        for counts, code in ((filled, prepared.fill), (clipped, prepared.ceiling)):
            if code is not None:
                counts[block] = (values[block] == code).sum(axis=1)
    if len(rows := np.flatnonzero(blank)):
        yield _blank_rows(rows, values)
    if count := int(clipped[~blank].sum()):
        text = (
            f"The data is clipped at {prepared.ceiling:g}, in {counted(count, 'cell')}. They were "
            "taken as missing."
        )
        advice = "Measure with less gain, since the clipped samples are often the purest."
        yield Finding(Code.CLIPPED, READY, text, advice, _rows(np.flatnonzero(clipped)))
    if count := int(filled[~blank].sum()):
        text = f"{prepared.fill:g} was taken to mean missing, in {counted(count, 'cell')}."
        yield Finding(Code.MISSING_CODE, READY, text)
    if count := int(gaps[~blank].sum()):
        text = f"The fit fills {counted(count, 'missing cell')} ({share(count / values.size)})."
        yield Finding(Code.GAPS, READY, text)
    if np.ptp(prepared.scales) and prepared.cells.sigma is None:
        yield Finding(
            Code.UNITS, READY, "The features differ in noise, so each was given a weight."
        )


def _blank_rows(rows: Indices, values: Array) -> Finding:
    codes = np.unique(np.fmax.reduce(values[rows[:1000]], axis=1))
    held = " or ".join("nothing" if np.isnan(code) else f"only {code:g}" for code in codes[:3])
    text = (
        f"Left out as fill: {counted(len(rows), 'sample')} holding {held} (number "
        f"{some_of(rows + 1)} of those read)."
    )
    return Finding(Code.FILL_ROWS, READY, text, marks=_rows(rows))


def _rows(rows: Indices) -> Marks:
    return Marks(rows=tuple(rows.tolist()))


def idle_columns(values: Array, probe: Array) -> tuple[list[int], dict[int, int]]:
    """The constant columns, and those that repeat another, each with the one that it repeats."""
    suspects = np.flatnonzero(~(np.fmax.reduce(probe) > np.fmin.reduce(probe))).tolist()
    constant = [k for k in suspects if np.fmax.reduce(values[:, k]) == np.fmin.reduce(values[:, k])]
    first_with: dict[bytes, int] = {}
    repeats = {}
    for column in np.setdiff1d(np.arange(probe.shape[1]), suspects).tolist():
        twin = first_with.setdefault(probe[:, column].tobytes(), column)
        if twin != column and np.array_equal(values[:, twin], values[:, column], equal_nan=True):
            repeats[column] = twin
    return constant, repeats


def on_idle_columns(
    constant: list[int], repeats: dict[int, int], names: Sequence[str]
) -> Iterator[Finding]:
    listed = [f"{names[column]} (constant)" for column in constant]
    listed += [f"{names[column]} (same as {names[twin]})" for column, twin in repeats.items()]
    if listed:
        text = f"These columns add nothing: {some_of(listed)}."
        yield Finding(Code.IDLE_COLUMNS, READY, text, marks=Marks(columns=(*constant, *repeats)))


def stray_column(weighted_mixing: Array, spread: Array, names: Sequence[str]) -> Finding | None:
    """A component that has one feature to itself is that feature, and no source."""
    # Features x sources: how much of each feature's variation is due to each source.
    shares = unit_rows(weighted_mixing * spread) ** 2
    lone = (shares.max(axis=0) > _OWN) & ((shares > _TRACE).sum(axis=0) == 1)
    if lone.sum() > len(lone) / 2:
        text = "Most components are single columns of the table, so little has been unmixed."
        return Finding(
            Code.STRAY_COLUMN, RISKY, text, "If it is a mixture, give a lower rank {rank}."
        )
    if len(shares) <= len(lone) or not lone.any():
        return None
    source = int(lone.argmax())
    column = int(shares[:, source].argmax())
    text = f"Component {source + 1} shows in {names[column]} alone."
    advice = "If that is a label or unrelated to the others, leave it out {drop}."
    return Finding(Code.STRAY_COLUMN, RISKY, text, advice, Marks(columns=(column,)))


def logarithms(base: str) -> Finding:
    text = (
        f"The values look like logarithms, to the base {base}. Logarithms of mixtures do not add "
        "up, so neither the fit nor its bounds hold."
    )
    return Finding(Code.LOGARITHMS, RISKY, text, f"Raise {base} to each value, and check again.")
