"""A factorization on the page."""

from functools import partial

import streamlit as st

from pmfviz.arrays import Array
from pmfviz.factorization.result import Factorization
from pmfviz.factorization.scores import USABLE_SIR, allowed_alignment, sir
from pmfviz.figures.charts import factor_figures
from pmfviz.figures.factors import (
    cloud_figure,
    convergence_figures,
    iterates_figure,
    mixture_figure,
)
from pmfviz.figures.traces import RECOVERED
from pmfviz.figures.view import View, view_of
from pmfviz.io.exports import FACTOR_FILES, factor_file
from pmfviz.io.pictures import as_picture
from pmfviz.io.tables.read import Table
from pmfviz.ui.analyse.problems import Problem
from pmfviz.ui.common.chrome import headline
from pmfviz.ui.common.live_chart import live_charts
from pmfviz.ui.explore.scene_controls import scene_view
from pmfviz.ui.explore.scene_store import SceneStore


def problem_view(problem: Problem) -> View:
    from_explore = problem.truth is not None and problem.pictures is None
    return scene_view(SceneStore.of_visitor().scene) if from_explore else view_of(problem.polytope)


def show_finding(problem: Problem, fit: Factorization) -> None:
    truth = problem.truth
    if truth is None:
        title = f"The factors miss {fit.residual:.1%} of the data."
        caveat = "Whether they are the true ones is for Check data to estimate."
        headline(None if fit.converged else False, title, f"{fit.message} {caveat}")
        return
    score = sir(fit.mixing, truth.mixing, truth.sources)
    word = "recovered" if score >= USABLE_SIR else "not recovered"
    headline(score >= USABLE_SIR, f"The sources are {word}: SIR {score:.1f} dB.", fit.message)


def show_clouds(problem: Problem, fit: Factorization | None) -> None:
    """Sources, mixtures and recovered sources, as far as they are known."""
    truth, view = problem.truth, problem_view(problem)
    if truth is not None:
        figures = [
            cloud_figure(truth.sources, view, "Sources"),
            mixture_figure(problem.data, view, truth.mixing),
        ]
    elif fit is not None:
        figures = [mixture_figure(fit.normalized(problem.data), view, fit.mixing, fit.offset)]
    else:
        figures = [mixture_figure(problem.data, view, None)]
    if fit is not None:
        figures.append(cloud_figure(_like_truth(problem, fit), view, "Recovered", RECOVERED))
    live_charts(figures, "clouds", 350, room_below=2.5, linked=True)


def show_pictures(problem: Problem, fit: Factorization | None) -> None:
    assert problem.pictures is not None
    stages = {
        "Source": problem.truth.sources if problem.truth else None,
        "Mixture": problem.data,
        "Recovered": _like_truth(problem, fit).clip(0, 1) if fit else None,
    }
    for place, (title, values) in zip(st.columns(3), stages.items(), strict=True):
        if values is not None:
            for number, column in enumerate(values.T[: problem.polytope.dim], start=1):
                picture = as_picture(column, problem.pictures.shape)
                place.image(picture, f"{title} {number}", output_format="JPEG")


def show_numbers(problem: Problem, fit: Factorization) -> None:
    figures = [f"{fit.iterations:,} steps over all starts", f"residual {fit.residual:.2g}"]
    figures += [f"noise level {fit.noise:.2g}"]
    caveats = f"Order and sign of the sources cannot be known. {fit.outliers_text}"
    st.caption(f"{'; '.join(figures)}. {caveats}")
    table = Table(problem.data, tuple(f"y{index + 1}" for index in range(len(fit.mixing))))
    if problem.loaded is not None:
        table = problem.loaded.table
        rows = factor_figures(fit.mixing, fit.sources, table.names, table.pixels)
        for index, row in enumerate(rows):
            live_charts(row, f"factors-{index}", 320)
    assert fit.history is not None
    live_charts(convergence_figures(fit.history), "convergence", 230)
    st.caption("Early iterates leave the polytope, so their determinant can exceed the result's.")
    if st.toggle("Play the iterates"):
        film = iterates_figure(fit.normalized(problem.data), fit.history, problem_view(problem))
        live_charts([film], "film", 480)
    with st.container(horizontal=True):
        factor_downloads(fit, table)


def factor_downloads(fit: Factorization, table: Table) -> None:
    for name in FACTOR_FILES:
        st.download_button(name, partial(factor_file, fit, table, name), name, on_click="ignore")


def _like_truth(problem: Problem, fit: Factorization) -> Array:
    """The unmixed sources, in the truth's order and sign if the polytope allows those."""
    if (truth := problem.truth) is None:
        return fit.unmixed
    turn = allowed_alignment(fit.mixing, truth.mixing, truth.sources, fit.sources, problem.polytope)
    return fit.unmixed @ turn
