"""A factorization on the page."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pmfviz.arrays import Array
from pmfviz.factorization.result import Factorization
from pmfviz.factorization.scores import USABLE_SIR, allowed_alignment, sir
from pmfviz.figures.board.maps import png
from pmfviz.figures.factors import (
    cloud_figure,
    convergence_figures,
    iterates_figure,
    mixture_figure,
)
from pmfviz.figures.traces import RECOVERED
from pmfviz.figures.view import View, view_of
from pmfviz.io.analysis_code import fit_code
from pmfviz.io.pictures import as_picture
from pmfviz.io.tables.table import Table
from pmfviz.subsampling import subsample
from pmfviz.ui.analyse import keeping
from pmfviz.ui.analyse.board import show_board
from pmfviz.ui.analyse.problems import Problem
from pmfviz.ui.analyse.workspace import Workspace
from pmfviz.ui.common.chrome import headline, plain
from pmfviz.ui.common.live_chart import live_charts
from pmfviz.ui.explore.scene_controls import scene_view
from pmfviz.ui.explore.scene_store import SceneStore

_FILMED = 1_000  # samples


def show_finding(problem: Problem, fit: Factorization) -> None:
    truth = problem.truth
    if truth is None:
        title = f"The factors miss {fit.residual:.1%} of the data."
        caveat = " Check data estimates whether they are the true ones." if problem.space else ""
        headline(None if fit.converged else False, title, fit.message + caveat)
        return
    score = sir(fit.mixing, truth.mixing, truth.sources)
    word = "recovered" if score >= USABLE_SIR else "not recovered"
    headline(score >= USABLE_SIR, f"The sources are {word}: SIR {score:.1f} dB.", fit.message)


def show_table_fit(
    problem: Problem, space: Workspace, fit: Factorization, tools: DeltaGenerator
) -> None:
    found = space.diagnosis if fit is problem.diagnosed_fit else None
    shown = show_board(space, fit, found and found.at_rank(problem.polytope.dim), tools)
    _show_numbers(problem, fit)
    with st.container(horizontal=True):
        keeping.board_downloads(space, *shown)
    keeping.show_apply(space, fit)
    settings = {"polytope": problem.polytope, **problem.options}
    keeping.show_code(space, lambda origin: fit_code(origin, settings))


def show_mixture(problem: Problem, fit: Factorization | None) -> None:
    """Sources, mixtures and recovered sources, as far as they are known."""
    truth, view = problem.truth, _view(problem)
    recovered = _like_truth(problem, fit) if fit else None
    figures = [cloud_figure(truth.sources, view, "Sources")] if truth else []
    known = truth or fit
    figures.append(mixture_figure(problem.data, view, known.mixing if known else None))
    if recovered is not None:
        figures.append(cloud_figure(recovered, view, "Recovered", RECOVERED))
    if problem.pictures:
        stages = {"Source": truth.sources} if truth else {}
        stages |= {"Mixture": problem.data}
        stages |= {} if recovered is None else {"Recovered": recovered.clip(0, 1)}
        _show_pictures(stages, problem.polytope.dim, problem.pictures.shape)
    live_charts(figures, "clouds", 260, room_below=0.5, linked=True)
    if fit is None or recovered is None:
        return
    _show_numbers(problem, fit)
    names = tuple(f"y{index + 1}" for index in range(len(fit.mixing)))
    with st.container(horizontal=True):
        if pictures := problem.pictures:
            keeping.download("pictures.zip", partial(_picture_files, recovered, pictures.shape))
        keeping.factor_downloads(fit, Table(problem.data, names))


def _view(problem: Problem) -> View:
    from_explore = problem.truth is not None and problem.pictures is None
    return scene_view(SceneStore.of_visitor().scene) if from_explore else view_of(problem.polytope)


def _show_pictures(stages: dict[str, Array], count: int, shape: tuple[int, int, int]) -> None:
    """Each stage's pictures stand side by side, above its cloud."""
    with st.container(key="pictures"):
        for stage, (title, values) in zip(st.columns(len(stages)), stages.items(), strict=True):
            for index, place in enumerate(stage.columns(count, gap="xxsmall")):
                picture = as_picture(values[:, index], shape)
                place.image(picture, f"{title} {index + 1}", output_format="JPEG")


def _picture_files(recovered: Array, shape: tuple[int, int, int]) -> bytes:
    files = [png(as_picture(column.clip(0, 1), shape)) for column in recovered.T]
    return keeping.zipped(["recovered" for _ in files], files)


def _show_numbers(problem: Problem, fit: Factorization) -> None:
    figures = [f"{fit.iterations:,} steps over all starts", f"residual {fit.residual:.2g}"]
    figures.append(f"noise level {fit.noise:.2g}" if fit.q is None else f"Q per cell {fit.q:.2g}")
    caveats = f"Order and sign of the sources cannot be known. {fit.outliers_text}"
    st.caption(plain(f"{'; '.join(figures)}. {caveats}"))
    if fit.history is None:
        st.caption("This is the fit that Check data made. Run makes it again, with its iterates.")
        return
    live_charts(convergence_figures(fit.history), "convergence", 230)
    st.caption("Early iterates leave the polytope, so their determinant can exceed the result's.")
    if st.toggle("Play the iterates"):
        rebuilt = fit.amounts[subsample(fit.amounts, _FILMED)] @ fit.mixing.T + fit.offset
        data = rebuilt if problem.space and problem.space.has_gaps else problem.data
        live_charts(
            [iterates_figure(fit.normalized(data), fit.history, _view(problem))], "film", 480
        )


def _like_truth(problem: Problem, fit: Factorization) -> Array:
    """The unmixed sources, in the truth's order and sign if the polytope allows those."""
    if (truth := problem.truth) is None:
        return fit.unmixed
    turn = allowed_alignment(fit.mixing, truth.mixing, truth.sources, fit.sources, problem.polytope)
    return fit.unmixed @ turn
