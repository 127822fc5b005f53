"""The lesson's figures. Each public function draws one, and says whether its challenge is met."""

from itertools import permutations, product

import numpy as np
import streamlit as st

import pmfviz as pv
from pmfviz.factorization.scores import allowed_alignment
from pmfviz.figures.domains import domains
from pmfviz.figures.factors import cloud_figure, mixture_figure
from pmfviz.figures.traces import RECOVERED, Figure
from pmfviz.figures.view import view_of
from pmfviz.geometry.gallery import GALLERY
from pmfviz.io.scenes import Scene, as_rows
from pmfviz.scattering.report import ScatteringReport, Verdict
from pmfviz.simulation.by_hand import hand_map
from pmfviz.ui.common.chrome import kept, remember
from pmfviz.ui.common.live_chart import live_charts
from pmfviz.ui.explore.details import show_cone
from pmfviz.ui.explore.findings import condition_lines, show_conditions
from pmfviz.ui.explore.scene_store import SceneStore
from pmfviz.ui.explore.stage import show_domains
from pmfviz.ui.explore.verdicts import checked

_PENTAGON = Scene("vertices", rows=((-1.0, -0.8), (0.9, -1.0), (1.3, 0.3), (0.1, 1.2), (-1.2, 0.5)))
_ALMOST = ((1, 0.6), (0.6, 1), (-0.6, 1), (-1, 0.6), (-1, -0.6), (-0.6, -1), (0.6, -1), (0.6, -0.2))


def _octagon(t: float) -> Scene:
    """The signed permutations of (1, t) in the square."""
    points = [
        np.multiply(p, signs) for p in permutations((1, t)) for signs in product((1, -1), repeat=2)
    ]
    return Scene(points=as_rows(np.array(points, dtype=float)))


def _hexagon_in_simplex(a: float) -> Scene:
    return Scene("simplex", 3, points=tuple(permutations((a, 1 - a, 0.0))), cone=True)


def _show(figures: list[Figure]) -> None:
    # A chart for each step, or plotly would keep the margins of the one before.
    live_charts(figures, f"lesson-{st.session_state.step}", 300, room_below=0.5)


def _draggable(
    name: str, start: Scene, polar: bool = False, only: tuple[str, ...] = ()
) -> tuple[Scene, ScatteringReport]:
    store = SceneStore.of_visitor(name, start)
    report = checked(store.scene)
    if not only:
        show_conditions(condition_lines(report, brief=True))
    show_domains(store, None if only else report, 6.5 if only else 4, lambda *_: {}, polar, only)
    st.button("Reset the figure", on_click=store.reset)
    store.show_problem()
    return store.scene, report


def mixing() -> bool:
    angle = st.slider(
        "Angle between the columns of H, in degrees", 0, 180, 60, 5, **kept("l:angle")
    )
    scene = Scene(n=300)
    matrix = np.column_stack([[1, 0], hand_map(angle)[:, 0]])
    view = view_of(scene.polytope)
    mixed = mixture_figure(scene.samples @ matrix.T, view, matrix)
    _show([cloud_figure(scene.samples, view, "Sources"), mixed])
    return angle in (0, 180)


def two_forms() -> bool:
    scene, _ = _draggable("forms", _PENTAGON, only=("P", "vertices"))
    st.caption(
        f"{len(scene.polytope.vertices)} vertices, {len(scene.polytope.facets[1])} halfspaces"
    )
    return len(scene.polytope.vertices) <= 4


def john() -> bool:
    scene, _ = _draggable("john", _PENTAGON, only=("P", "vertices", "MVIE", "contacts"))
    ellipsoid = scene.polytope.ellipsoid
    weights = ", ".join(f"{weight:.2f}" for weight in ellipsoid.certificate.weights)
    st.caption(f"{len(ellipsoid.contacts)} contacts, with the weights {weights}")
    return len(ellipsoid.contacts) < len(scene.polytope.facets[1])


def first_condition() -> bool:
    return _draggable("scatter", Scene(points=_ALMOST))[1].ss1 == Verdict.HOLDS


def polars() -> bool:
    start = Scene(points=((1, 0.3), (-0.4, 1), (-1, -0.2), (0.3, -1)))
    return _draggable("polar", start, polar=True)[1].margin == 0


def second_condition() -> bool:
    choices = {"0.2": 0.2, "0.3": 0.3, "0.4": 0.4, "√2 − 1": 2**0.5 - 1, "0.5": 0.5, "0.7": 0.7}
    scene = _octagon(choices[st.select_slider("t", list(choices), "0.7", **kept("l:t"))])
    report, view = checked(scene), view_of(scene.polytope)
    show_conditions(condition_lines(report, brief=True))
    turned = cloud_figure(scene.samples @ hand_map(45).T, view, "Turned by 45°", RECOVERED, 1e-9)
    _show([domains(scene.samples, view, report).sample, turned])
    return report.ss1 == Verdict.HOLDS and report.ss2 == Verdict.FAILS


def cone() -> bool:
    choices = {"0.55": 0.55, "0.6": 0.6, "2/3": 2 / 3, "0.75": 0.75, "0.9": 0.9, "1": 1.0}
    a = choices[st.select_slider("a", list(choices), "0.6", **kept("l:a"))]
    scene = _hexagon_in_simplex(a)
    show_cone(scene, alone=True)
    report = pv.check_nmf(scene.samples)
    return bool(report.ss2 == Verdict.HOLDS and not report.separable)


def hexagon() -> bool:
    angle = st.slider("Turn, in degrees", 0, 180, 20, 5, **kept("l:turn"))
    scene = Scene("inequalities", text=GALLERY["Regular hexagon (not identifiable)"], n=60)
    turned, view = scene.samples @ hand_map(angle).T, view_of(scene.polytope)
    figures = [
        cloud_figure(scene.samples, view, "Sources"),
        cloud_figure(turned, view, "Turned", RECOVERED, 1e-9),
    ]
    _show(figures)
    return angle % 180 != 0 and bool(scene.polytope.contains(turned).all())


def _recover(
    scene: Scene, snr: float | None, noise: float | None, title: str
) -> tuple[float, Figure]:
    def run() -> tuple[float, Figure]:
        mixture = pv.mix(scene.samples, 6, snr=snr, condition=3, seed=0)
        fit = pv.factorize(mixture.data, scene.polytope, noise=noise)
        score = pv.sir(fit.mixing, mixture.mixing, scene.samples)
        view = view_of(scene.polytope)
        turn = allowed_alignment(
            fit.mixing, mixture.mixing, scene.samples, fit.sources, scene.polytope
        )
        # No matrix can bring a sample back that noise has pushed past the corner at 0.
        collapsed = fit.unmixed.std(axis=0).min() < 1e-3
        outcome = "collapsed" if collapsed else f"SIR {score:.0f} dB"
        return score, cloud_figure(fit.unmixed @ turn, view, f"{title}: {outcome}", RECOVERED)

    with st.spinner("Factorizing"):
        return remember(f"lesson:{title}", (scene, snr), run)


def sufficient_only() -> bool:
    count = st.select_slider("Uniform samples", [5, 10, 20, 50, 200, 1000], 10, **kept("l:n"))
    scene = Scene(sampler="uniform", n=count)
    report = checked(scene)
    show_conditions(condition_lines(report, brief=True))
    score, figure = _recover(scene, None, 0, "Recovered")
    sources = domains(scene.samples, view_of(scene.polytope), report).sample
    _show([sources, figure])
    return score >= 40 and report.ss1 == Verdict.FAILS


def noise() -> bool:
    snr = st.select_slider("SNR in dB", [80, 60, 50, 40, 30, 25, 20, 15], **kept("l:snr"))
    scene = Scene("nonnegative-sparse", sampler="inflated", n=1000, inflation=2.0)
    (exact, strict), (soft, lenient) = (
        _recover(scene, snr, 0, "Exact"),
        _recover(scene, snr, None, "Soft"),
    )
    _show([strict, lenient])
    return exact < 20 <= soft
