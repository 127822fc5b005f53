"""What a table gets from outside its grid: uncertainties, an axis, names."""

from dataclasses import replace

import numpy as np

from pmfviz.arrays import Indices
from pmfviz.errors import InputError
from pmfviz.factorization.observations import name_key
from pmfviz.io.tables.finding import signs
from pmfviz.io.tables.finding.layout import unique_names
from pmfviz.io.tables.grid import spell
from pmfviz.io.tables.table import Table, listed


def with_vectors(table: Table, vectors: dict[str, np.ndarray]) -> Table:
    """A variable as long as one side of the table describes it, if it is text or an axis."""
    samples, features = table.values.shape
    if samples == features:
        return table
    texts = {name: each for name, each in vectors.items() if each.dtype.kind in "OU"}
    axes = {
        name: each.astype(np.float64)
        for name, each in vectors.items()
        if name not in texts and len(each) == features and np.isfinite(each).all()
    }
    axes = {name: each for name, each in axes.items() if signs.ordered(each)}
    if len(axes) == 1 and table.axis is None:
        ((name, axis),) = axes.items()
        names = table.names if table.named else tuple(map(spell, axis.tolist()))
        table = replace(table, names=names, axis=axis, axis_name=name.rpartition(".")[2])
    for name, vector in texts.items():
        cells = [str(cell or "").strip() for cell in vector]
        if len(cells) == samples:
            table = replace(table, labels=table.labels | {name: np.array(cells, dtype=object)})
        elif len(cells) == features and not table.named:
            table = replace(table, names=tuple(unique_names(cells, "feature")))
    return table


def with_uncertainties(table: Table, stated: Table, origin: str) -> Table:
    """`stated` has a row for each sample, or one for all; its columns are matched by name."""
    sigma = stated.values[:, _matching_features(table, stated)]
    if len(sigma) > 1:
        sigma = sigma[_matching_samples(table, stated)]
    sigma = np.broadcast_to(sigma, table.values.shape)
    if len(faults := np.argwhere((sigma <= 0) & np.isfinite(table.values))):
        sample, feature = faults[0]
        raise InputError(
            f"Uncertainties must be positive, but that of sample {sample + 1}, "
            f"{table.names[feature]!r} is {sigma[sample, feature]:g} ({len(faults):,} in all). "
            "Correct them, or leave their cells empty."
        )
    own = np.nan if table.sigma is None else table.sigma
    notes = (*table.notes, f"The uncertainties come from {origin}.")
    return replace(table, sigma=np.where(sigma > 0, sigma, own), notes=notes)


def _matching_features(table: Table, stated: Table) -> Indices:
    places = {
        key(name): place for key in (name_key, str) for place, name in enumerate(stated.names)
    }
    found = [places.get(name, places.get(name_key(name), -1)) for name in table.names]
    lacking = [name for name, place in zip(table.names, found, strict=True) if place < 0]
    if not lacking:
        return np.array(found)
    # Such as "Cu unc" for "Cu", or no names at all.
    alike = not (table.named and stated.named) or all(
        map(str.__contains__, stated.names, table.names)
    )
    if alike and len(stated.names) == len(table.names):
        return np.arange(len(table.names))
    raise InputError(f"The uncertainties have no column for {listed(lacking)}.")


def _matching_samples(table: Table, stated: Table) -> Indices:
    """By the first label that both have, under one name or with the same entries; else by place."""
    ours, theirs = (
        {name: column.astype(str).tolist() for name, column in each.labels.items()}
        for each in (table, stated)
    )
    shared = [(name, name) for name in ours if name in theirs] or [
        (one, other) for one in ours for other in theirs if {*ours[one]} == {*theirs[other]}
    ]
    if shared:
        name, wanted, given = shared[0][0], ours[shared[0][0]], theirs[shared[0][1]]
        places = {label: place for place, label in enumerate(given)}
        if wanted == given:
            return np.arange(len(given))
        if lacking := [label for label in wanted if label not in places]:
            raise InputError(f"The uncertainties have no row for {name} {listed(lacking, 3)}.")
        if len(places) < len(given):
            raise InputError(f"The uncertainties' rows are in another order, by their {name}.")
        return np.array([places[label] for label in wanted])
    if len(stated.values) != len(table.values):
        raise InputError(
            f"There are {len(table.values):,} samples, but {len(stated.values):,} rows of "
            "uncertainties. Give one for each sample, or one for all."
        )
    return np.arange(len(table.values))
