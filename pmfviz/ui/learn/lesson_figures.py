"""The lesson's figures, and when each challenge is met. Each carries its own settings."""

from itertools import permutations, product

import numpy as np
import streamlit as st

from pmfviz.arrays import Array
from pmfviz.factorization.scores import USABLE_SIR
from pmfviz.figures.cone import cone_figures
from pmfviz.figures.domains import domains
from pmfviz.figures.factors import cloud_figure, mixture_figure
from pmfviz.figures.traces import RECOVERED, Figure, framed
from pmfviz.figures.view import view_of
from pmfviz.geometry.gallery import GALLERY
from pmfviz.io.scenes import Scene
from pmfviz.scattering.check import check_scattering
from pmfviz.scattering.nmf import check_nmf
from pmfviz.scattering.report import Verdict
from pmfviz.simulation.by_hand import hand_map
from pmfviz.ui.common.chrome import Line
from pmfviz.ui.common.work import work
from pmfviz.ui.explore.findings import condition_lines, nmf_lines
from pmfviz.ui.explore.pictures import Picture, Staging
from pmfviz.ui.learn import trials
from pmfviz.ui.learn.plays import Dragging, Look, Sliding

_SQUARE = Scene(n=300)
_HEXAGON = Scene("inequalities", text=GALLERY["Regular hexagon (not identifiable)"], n=60)
_PENTAGON = Scene("vertices", rows=((-1.0, -0.8), (0.9, -1.0), (1.3, 0.3), (0.1, 1.2), (-1.2, 0.5)))
_ALMOST = ((1, 0.6), (0.6, 1), (-0.6, 1), (-1, 0.6), (-1, -0.6), (-0.6, -1), (0.6, -1), (0.6, -0.2))
_HALF_TURN = 180
_DEGREES = {f"{angle}°": float(angle) for angle in range(_HALF_TURN + 1)}
_ON_A_FACET = 1e-9
_FEWER_FACETS = 4
_GOOD_SIR = 40
# The trials are the same for every visitor, so each series is run once for the server.
_TRIED: dict[str, dict[float, list[trials.Trial]]] = {}


def _hundredths(low: int, high: int, name: str, special: float) -> dict[str, float]:
    """Values for a slider, of which the one nearest to `special` gives way to it."""
    steps = {f"{step / 100:.2f}": step / 100 for step in range(low, high + 1)}
    del steps[f"{special:.2f}"]
    return dict(sorted((steps | {name: special}).items(), key=lambda option: option[1]))


def _turned(scene: Scene, samples: Array, angle: float, title: str) -> Figure:
    """On axes that hold the cloud at any angle."""
    view, reach = view_of(scene.polytope), np.linalg.norm(scene.polytope.vertices, axis=1).max()
    figure = cloud_figure(samples @ hand_map(angle).T, view, title, RECOVERED, _ON_A_FACET)
    return framed(figure, [-reach, -reach], [reach, reach])


def _mixing(angle: float) -> Look:
    matrix, view = np.column_stack([[1, 0], hand_map(angle)[:, 0]]), view_of(_SQUARE.polytope)
    # One colour for a sample in both pictures shows where it went.
    tints = _SQUARE.samples[:, 0]
    mixed = mixture_figure(_SQUARE.samples @ matrix.T, view, matrix, colour=tints)
    figures = [
        cloud_figure(_SQUARE.samples, view, "Sources", tints),
        framed(mixed, [-2, -2], [2, 2]),
    ]
    return Look(figures, [], angle % _HALF_TURN == 0)


def _two_forms(now: Picture) -> Look:
    vertices, facets = len(now.polytope.vertices), len(now.polytope.facets[1])
    line = Line(f"{vertices} vertices, {facets} halfspaces")
    return Look(now.figures, [line], facets <= _FEWER_FACETS)


def _john(now: Picture) -> Look:
    ellipsoid = now.polytope.ellipsoid
    weights = ", ".join(f"{weight:.2f}" for weight in ellipsoid.certificate.weights)
    line = Line(f"{len(ellipsoid.contacts)} contacts,", f"with the weights {weights}")
    return Look(now.figures, [line], len(ellipsoid.contacts) < len(now.polytope.facets[1]))


def _first_condition(now: Picture) -> Look:
    lines = condition_lines(now.report, brief=True)
    return Look(now.figures, lines, now.report.ss1 == Verdict.HOLDS)


def _polars(now: Picture) -> Look:
    return Look(now.figures, condition_lines(now.report, brief=True), now.report.margin == 0)


def _second_condition(t: float) -> Look:
    signs = np.array([*product((1, -1), repeat=2)])
    octagon, square = np.vstack([signs * [1, t], signs * [t, 1]]), _SQUARE.polytope
    report = check_scattering(octagon, square)
    turned = _turned(_SQUARE, octagon, 45, "Turned by 45°")
    solved = report.ss1 == Verdict.HOLDS and report.ss2 == Verdict.FAILS
    sources = domains(octagon, view_of(square), report).sample
    return Look([sources, turned], condition_lines(report, brief=True), solved)


def _cone(a: float) -> Look:
    report = check_nmf([*permutations((a, 1 - a, 0.0))])
    solved = report.ss2 == Verdict.HOLDS and not report.separable
    return Look(cone_figures(report)[::-1], nmf_lines(report, brief=True), solved)


def _hexagon(angle: float) -> Look:
    samples, shape = _HEXAGON.samples, _HEXAGON.polytope
    outside = np.sum(~shape.contains(samples @ hand_map(angle).T, _ON_A_FACET))
    line = Line(
        f"{outside} of {len(samples)} samples are outside" if outside else "All samples fit"
    )
    figures = [
        _turned(_HEXAGON, samples, 0, "Sources"),
        _turned(_HEXAGON, samples, angle, "Turned"),
    ]
    return Look(figures, [line], not outside and angle % _HALF_TURN != 0)


def _run(series: str) -> None:
    if series not in _TRIED:
        if (found := work("lesson", series, trials.SERIES[series], "Factorizing")) is None:
            st.stop()
        _TRIED[series] = found


def _sufficient_only(count: float) -> Look:
    [trial] = _TRIED["counts"][count]
    report = check_scattering(trial.sources, _SQUARE.polytope)
    sources = domains(trial.sources, view_of(_SQUARE.polytope), report).sample
    solved = trial.sir >= _GOOD_SIR and report.ss1 == Verdict.FAILS
    return Look([sources, trial.figure], condition_lines(report, brief=True), solved)


def _noise(snr: float) -> Look:
    exact, soft = _TRIED["noises"][snr]
    return Look([exact.figure, soft.figure], [], exact.sir < USABLE_SIR <= soft.sir)


mixing = Sliding("Angle between the columns of H", _DEGREES, "60°", _mixing)
two_forms = Dragging(_PENTAGON, Staging(polar=False, only=("P",)), _two_forms)
john = Dragging(_PENTAGON, Staging(polar=False, only=("P", "MVIE", "contacts")), _john)
first_condition = Dragging(Scene(points=_ALMOST), Staging(polar=False), _first_condition)
polars = Dragging(Scene(points=((1, 0.3), (-0.4, 1), (-1, -0.2), (0.3, -1))), Staging(), _polars)
second_condition = Sliding(
    "t", _hundredths(15, 80, "√2 − 1", 2**0.5 - 1), "0.70", _second_condition
)
cone = Sliding("a", _hundredths(51, 100, "2/3", 2 / 3), "0.60", _cone)
hexagon = Sliding("Turn", _DEGREES, "20°", _hexagon)
sufficient_only = Sliding(
    "Uniform samples",
    {f"{count:,}": count for count in trials.COUNTS},
    "10",
    _sufficient_only,
    lambda: _run("counts"),
)
noise = Sliding(
    "Signal-to-noise ratio",
    {f"{snr} dB": snr for snr in trials.NOISES},
    "80 dB",
    _noise,
    lambda: _run("noises"),
)
