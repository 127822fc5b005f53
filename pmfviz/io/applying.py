"""Use a model on a table that was read from a file."""

from dataclasses import replace

from pmfviz.factorization.model import Model, Unmixed
from pmfviz.factorization.observations import places_of
from pmfviz.io.tables.table import Table
from pmfviz.progress import Progress


def given_names(table: Table) -> tuple[str, ...] | None:
    """None for a file without a header: its columns can only be matched by place."""
    return table.names if table.named else None


def apply_model(model: Model, table: Table, progress: Progress | None = None) -> Unmixed:
    """`Model.unmix`, with the features in the table's order, so that exports rebuild that table."""
    names = given_names(table)
    found = model.unmix(table.values, sigma=table.sigma, names=names, progress=progress)
    if names is None or model.features in (None, names):
        return found
    order = places_of(model.features or (), names, "The model's features are not the table's")
    arranged = replace(
        model,
        mixing=model.mixing[order],
        offset=model.offset[order],
        scales=model.scales[order],
        features=names,
    )
    return replace(found, model=arranged)
