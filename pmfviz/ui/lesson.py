"""The lesson's steps. Each draws its figure and says whether its challenge is met."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import permutations, product

import numpy as np
import streamlit as st

import pmfviz as pv
from pmfviz.factorization.by_hand import hand_map
from pmfviz.figures.domains import domains
from pmfviz.figures.factors import cloud_figure, mixture_figure
from pmfviz.figures.traces import RECOVERED
from pmfviz.figures.view import view_of
from pmfviz.geometry.gallery import GALLERY
from pmfviz.io.scenes import Scene, as_rows
from pmfviz.scattering.report import ScatteringReport, Verdict
from pmfviz.ui.chrome import kept, remember
from pmfviz.ui.details import show_cone
from pmfviz.ui.live_chart import live_charts
from pmfviz.ui.scene_store import SceneStore
from pmfviz.ui.stage import show_domains
from pmfviz.ui.verdicts import checked, show_conditions

_HEIGHT = 470
_PENTAGON = Scene("vertices", rows=((-1.0, -0.8), (0.9, -1.0), (1.3, 0.3), (0.1, 1.2), (-1.2, 0.5)))
_ALMOST = ((1, 0.6), (0.6, 1), (-0.6, 1), (-1, 0.6), (-1, -0.6), (-0.6, -1), (0.6, -1), (0.6, -0.2))


@dataclass(frozen=True)
class Step:
    title: str
    text: str
    challenge: str
    answer: str
    play: Callable[[], bool]


def octagon(t: float) -> Scene:
    """The signed permutations of (1, t) in the square."""
    points = [
        np.multiply(p, signs) for p in permutations((1, t)) for signs in product((1, -1), repeat=2)
    ]
    return Scene(points=as_rows(np.array(points, dtype=float)))


def hexagon_in_simplex(a: float) -> Scene:
    return Scene("simplex", 3, points=tuple(permutations((a, 1 - a, 0.0))), cone=True)


def _draggable(
    name: str, start: Scene, polar: bool = False, only: tuple[str, ...] = ()
) -> tuple[Scene, ScatteringReport]:
    store = SceneStore.of_visitor(name, start)
    report = checked(store.scene)
    if not only:
        show_conditions(report)
    show_domains(store, None if only else report, _HEIGHT, polar, only)
    st.button("Reset the figure", on_click=store.reset)
    store.show_problem()
    return store.scene, report


def _mixing() -> bool:
    angle = st.slider("Angle between the columns of H, in degrees", 0, 180, 60, **kept("l:angle"))
    scene = Scene(n=300)
    mixing = np.column_stack([[1, 0], hand_map(angle)[:, 0]])
    view = view_of(scene.polytope)
    mixed = mixture_figure(scene.samples @ mixing.T, view, mixing)
    live_charts([cloud_figure(scene.samples, view, "Sources"), mixed], "lesson", _HEIGHT)
    return angle in (0, 180)


def _two_forms() -> bool:
    scene, _ = _draggable("forms", _PENTAGON, only=("P", "vertices"))
    st.caption(
        f"{len(scene.polytope.vertices)} vertices, {len(scene.polytope.facets[1])} halfspaces"
    )
    return len(scene.polytope.vertices) <= 4


def _john() -> bool:
    scene, _ = _draggable("john", _PENTAGON, only=("P", "vertices", "MVIE", "contacts"))
    ellipsoid = scene.polytope.ellipsoid
    weights = ", ".join(f"{weight:.2f}" for weight in ellipsoid.certificate.weights)
    st.caption(f"{len(ellipsoid.contacts)} contacts, with the weights {weights}")
    return len(ellipsoid.contacts) < len(scene.polytope.facets[1])


def _first_condition() -> bool:
    return _draggable("scatter", Scene(points=_ALMOST))[1].ss1 == Verdict.HOLDS


def _polars() -> bool:
    start = Scene(points=((1, 0.3), (-0.4, 1), (-1, -0.2), (0.3, -1)))
    return _draggable("polar", start, polar=True)[1].margin == 0


def _second_condition() -> bool:
    choices = {"0.2": 0.2, "0.3": 0.3, "0.4": 0.4, "√2 − 1": 2**0.5 - 1, "0.5": 0.5, "0.7": 0.7}
    scene = octagon(choices[st.select_slider("t", list(choices), "0.7", **kept("l:t"))])
    report, view = checked(scene), view_of(scene.polytope)
    show_conditions(report)
    turned = cloud_figure(scene.samples @ hand_map(45).T, view, "Turned by 45°", RECOVERED, 1e-9)
    live_charts([domains(scene.samples, view, report).sample, turned], "lesson", _HEIGHT - 40)
    return report.ss1 == Verdict.HOLDS and report.ss2 == Verdict.FAILS


def _cone() -> bool:
    choices = {"0.55": 0.55, "0.6": 0.6, "2/3": 2 / 3, "0.75": 0.75, "0.9": 0.9, "1": 1.0}
    a = choices[st.select_slider("a", list(choices), "0.6", **kept("l:a"))]
    scene = hexagon_in_simplex(a)
    show_cone(scene, _HEIGHT - 70)
    report = pv.check_nmf(scene.samples)
    return bool(report.ss2 == Verdict.HOLDS and not report.separable)


def _hexagon() -> bool:
    angle = st.slider("Turn, in degrees", 0, 180, 20, 5, **kept("l:turn"))
    scene = Scene("inequalities", text=GALLERY["Regular hexagon (not identifiable)"], n=60)
    turned, view = scene.samples @ hand_map(angle).T, view_of(scene.polytope)
    figures = [
        cloud_figure(scene.samples, view, "Sources"),
        cloud_figure(turned, view, "Turned", RECOVERED, 1e-9),
    ]
    live_charts(figures, "lesson", _HEIGHT)
    return angle % 180 != 0 and bool(scene.polytope.contains(turned).all())


def _recover(
    scene: Scene, snr: float | None, noise: float | None, title: str
) -> tuple[float, dict]:
    def run() -> tuple[float, dict]:
        mixture = pv.mix(scene.samples, 6, snr=snr, condition=3, seed=0)
        fit = pv.factorize(mixture.data, scene.polytope, noise=noise)
        score = pv.sir(fit.mixing, mixture.mixing, scene.samples)
        view = view_of(scene.polytope)
        return score, cloud_figure(fit.unmixed, view, f"{title}: SIR {score:.0f} dB", RECOVERED)

    with st.spinner("Factorizing"):
        return remember(f"lesson:{title}", (scene, snr), run)


def _sufficient_only() -> bool:
    count = st.select_slider("Uniform samples", [5, 10, 20, 50, 200, 1000], 10, **kept("l:n"))
    scene = Scene(sampler="uniform", n=count)
    report = checked(scene)
    show_conditions(report)
    score, figure = _recover(scene, None, 0, "Recovered")
    sources = domains(scene.samples, view_of(scene.polytope), report).sample
    live_charts([sources, figure], "lesson", _HEIGHT - 40)
    return score >= 40 and report.ss1 == Verdict.FAILS


def _noise() -> bool:
    snr = st.select_slider("SNR in dB", [80, 60, 50, 40, 30, 25, 20, 15], **kept("l:snr"))
    scene = Scene("nonnegative-sparse", sampler="inflated", n=1000, inflation=2.0)
    (exact, strict), (soft, lenient) = (
        _recover(scene, snr, 0, "Exact"),
        _recover(scene, snr, None, "Soft"),
    )
    live_charts([strict, lenient], "lesson", _HEIGHT)
    return exact < 20 <= soft


STEPS = [
    Step(
        "Mixing",
        "Each sample of the **sources** S is a point in a square. All we get to see is Y = H S: "
        "the same cloud, turned and sheared by a matrix H that we do not know. The square went "
        "along and became a parallelogram. Find that outline, and you have found H.",
        "Find a mixing that nobody could undo.",
        "With parallel columns, H flattens the square and different sources give the same "
        "mixture. So H must have full column rank.",
        _mixing,
    ),
    Step(
        "Halfspaces and vertices",
        "Any **polytope** P can take the square's place. There are two ways to write one down: as "
        "the hull of its vertices, or as the points that obey a list of linear inequalities, one "
        "for each facet.",
        "Drag a vertex until four halfspaces are enough.",
        "A point inside the hull of the others is no vertex, and two facets become one.",
        _two_forms,
    ),
    Step(
        "The MVIE",
        "Exactly one ellipsoid in P has the greatest volume: the :orange[**MVIE**]. Fritz John "
        "showed how to tell it. Its :orange[**contacts**] with P can be given weights that balance "
        "it in every direction, so that it can neither slide nor swell.",
        "Drag the vertices until one facet no longer touches the ellipse.",
        "The other contacts hold the ellipse alone. That facet could move a little and nothing "
        "would change.",
        _john,
    ),
    Step(
        "SS.i: cover the ellipsoid",
        "Det-Max spreads the samples as far as P allows. If :blue[**their hull**] contains the "
        ":orange[**MVIE**], no map can spread them further: it would carry a larger ellipsoid into "
        "P, and there is none. That is the first condition.",
        "Make SS.i hold. Drag samples, or double-click to add one.",
        "The ellipse touches each facet, so each facet needs samples on it, on both sides of the "
        "contact. No sample has to reach a corner.",
        _first_condition,
    ),
    Step(
        "Polars",
        "The **polar** of a set turns each facet into a point: the nearer the facet is to the "
        "centre, the farther out the point. Small becomes large, so the hull's polar must fit "
        "*inside* the ellipsoid's. Point at a facet to see its twin.",
        "Make the polar of the hull unbounded.",
        "As a facet passes through the centre, its point runs off to infinity, and γ is 0.",
        _polars,
    ),
    Step(
        "SS.ii: no stray contacts",
        "SS.i rules out larger determinants, but not equal ones. These eight samples are (±1, ±t) "
        "and (±t, ±1). A turn keeps the determinant, so the cloud must be unable to turn within "
        "P. The second condition sees to that: the hull may touch the ellipse only where P does.",
        "Find the t at which SS.i holds and the turned cloud fits as well.",
        "The regular octagon touches the circle eight times. Turned by 45°, it fits with the same "
        "determinant, and each of its sources is a blend of both.",
        _second_condition,
    ),
    Step(
        "NMF is a special case",
        "Nonnegative samples fill a cone. Scale each to sum 1 and they lie in a simplex. NMF's "
        "condition asks their cone to contain a :orange[**round cone**], which cuts the simplex "
        "in just its MVIE. These samples are the orderings of (a, 1 − a, 0).",
        "Make both conditions hold with no sample on an axis.",
        "Above a = 2/3 the samples are scattered enough. Separability would ask for a = 1.",
        _cone,
    ),
    Step(
        "A polytope that fails",
        "Scattering pins the samples down only as far as P pins itself down. A square maps onto "
        "itself only by swaps and changes of sign, which leave the sources apart. These samples "
        "pass both conditions in a regular hexagon.",
        "Turn them so that they all fit again. 0° and 180° do not count.",
        "A turn by 60° keeps the hexagon and blends the sources. No samples can prevent that: "
        "this polytope is not identifiable.",
        _hexagon,
    ),
    Step(
        "Sufficient, not necessary",
        "Uniform samples never lie on a facet, so they never pass SS.i. A failed check takes the "
        "guarantee away, and no more than that. The margin γ says how near you are. SIR measures "
        "the result: each 20 dB is ten times less of the wrong source.",
        "Reach an SIR of 40 dB while SS.i fails.",
        "As γ nears 1, there is hardly any room left to go wrong in.",
        _sufficient_only,
    ),
    Step(
        "Noise",
        "Noise pushes samples over the facets. Exact Det-Max must bring every one of them back "
        "inside, and bends the solution to do it. The soft fit, which is the default, lets "
        "samples stick out as far as the noise explains.",
        "Find a noise level at which only the soft fit keeps 20 dB.",
        "The exact fit listens to the few worst samples. The soft one averages over all that are "
        "near a facet.",
        _noise,
    ),
]
