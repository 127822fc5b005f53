"""The lesson's factorizations, for every place of a slider, so that it need not wait for one."""

from dataclasses import dataclass

import pmfviz as pv
from pmfviz.arrays import Array
from pmfviz.factorization.scores import allowed_alignment
from pmfviz.figures.factors import cloud_figure
from pmfviz.figures.traces import RECOVERED, Figure, framed
from pmfviz.figures.view import view_of
from pmfviz.io.scenes import Scene
from pmfviz.progress import Progress, portion

COUNTS = (5, 10, 20, 50, 100, 200, 500, 1000)
NOISES = (80, 60, 50, 40, 30, 25, 20, 15)  # dB
_COLLAPSED = 1e-3  # the spread of a source
_ROOM = 0.15  # around the polytope, for samples that stick out


@dataclass(frozen=True, eq=False)
class Trial:
    sources: Array
    sir: float
    figure: Figure


def _trial(
    scene: Scene, snr: float | None, noise: float | None, title: str, progress: Progress | None
) -> Trial:
    shape, sources = scene.polytope, scene.samples
    mixture = pv.mix(sources, 6, snr=snr, condition=3, seed=0)
    fit = pv.factorize(mixture.data, shape, noise=noise, progress=progress)
    sir = pv.sir(fit.mixing, mixture.mixing, sources)
    turn = allowed_alignment(fit.mixing, mixture.mixing, sources, fit.sources, shape)
    # No matrix can bring a sample back that noise has pushed past the corner at 0.
    collapsed = fit.unmixed.std(axis=0).min() < _COLLAPSED
    outcome = "collapsed" if collapsed else f"SIR {round(sir)} dB"
    figure = cloud_figure(fit.unmixed @ turn, view_of(shape), f"{title}: {outcome}", RECOVERED)
    low, high = shape.bounding_box
    return Trial(sources, sir, framed(figure, low - _ROOM, high + _ROOM) if snr else figure)


def _by_count(progress: Progress) -> dict[float, list[Trial]]:
    found: dict[float, list[Trial]] = {}
    for done, count in enumerate(COUNTS):
        part = portion(progress, done / len(COUNTS), (done + 1) / len(COUNTS))
        found[count] = [_trial(Scene(sampler="uniform", n=count), None, 0, "Recovered", part)]
    return found


def _by_noise(progress: Progress) -> dict[float, list[Trial]]:
    scene = Scene("nonnegative-sparse", sampler="inflated", n=1000, inflation=2.0)
    found: dict[float, list[Trial]] = {}
    for done, snr in enumerate(NOISES):
        start, middle, end = ((done + half / 2) / len(NOISES) for half in range(3))
        found[snr] = [
            _trial(scene, snr, 0, "Exact", portion(progress, start, middle)),
            _trial(scene, snr, None, "Soft", portion(progress, middle, end)),
        ]
    return found


SERIES = {"counts": _by_count, "noises": _by_noise}
