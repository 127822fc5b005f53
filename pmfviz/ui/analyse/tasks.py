"""The long work of Check data and Factorize. It runs in a worker, without Streamlit."""

from typing import Any

import pmfviz as pv
from pmfviz.arrays import Array
from pmfviz.diagnosis.result import Diagnosis
from pmfviz.factorization.model import Model, Unmixed
from pmfviz.factorization.result import Factorization
from pmfviz.figures.board.subject import Selection, without
from pmfviz.geometry.polytope import Polytope
from pmfviz.io.applying import apply_model, given_names
from pmfviz.io.tables.table import Table
from pmfviz.progress import Progress


def diagnose(table: Table, asked: dict[str, Any], progress: Progress) -> Diagnosis:
    found = pv.diagnose(
        table.values, **asked, sigma=table.sigma, names=given_names(table), progress=progress
    )
    for hypothesis in found.ranks:
        hypothesis.bands  # noqa: B018 (found now, so that stepping through the ranks never waits)
    return found


def factorize(
    data: Table | Array, shape: Polytope, options: dict[str, Any], progress: Progress
) -> Factorization:
    if isinstance(data, Table):
        options = options | {"sigma": data.sigma, "names": given_names(data)}
        data = data.values
    return pv.factorize(data, shape, **options, history=True, progress=progress)


def apply(
    model: Model, table: Table, left_out: set[str], progress: Progress
) -> tuple[Table, Unmixed]:
    """The features that the model was fitted without are left out of the new table too."""
    features = [index for index, name in enumerate(table.names) if name in left_out]
    table = without(table, Selection.of(features=features))
    return table, apply_model(model, table, progress)
