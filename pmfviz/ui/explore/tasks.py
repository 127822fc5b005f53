"""The long work on a scene. It runs in workers, which have no use for Streamlit."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

import pmfviz as pv
from pmfviz.arrays import Array
from pmfviz.errors import InputError
from pmfviz.factorization.scores import allowed_alignment
from pmfviz.figures.factors import cloud_figure
from pmfviz.figures.traces import Figure
from pmfviz.figures.view import View
from pmfviz.geometry.john import JohnCertificate
from pmfviz.geometry.polytope import Polytope
from pmfviz.geometry.stopping import watching
from pmfviz.geometry.symmetry import remembered_symmetry
from pmfviz.io.scenes import Scene
from pmfviz.progress import Progress, portion
from pmfviz.scattering.check import check_scattering
from pmfviz.scattering.report import ScatteringReport
from pmfviz.scattering.samplers import sample

_DRAWING = 0.2  # the share of the bar that the sampler gets


@dataclass(frozen=True)
class DrawnRival:
    """What the page shows of a rival. The rival itself would load torch into the server."""

    gain: float
    sir: float
    figures: list[Figure]


def draw(scene: Scene, progress: Progress) -> Scene:
    """The scene, now holding its polytope and samples."""
    with watching(progress):
        scene.samples  # noqa: B018
    return scene


def with_more(scene: Scene, count: int, progress: Progress) -> Array:
    """The samples, and more from the scene's sampler; uniform ones if it draws only whole sets."""
    method = scene.sampler if scene.sampler in ("inflated", "correlated") else "uniform"
    seed = [scene.seed, len(scene.samples)]
    new = sample(
        scene.polytope,
        count,
        method,
        seed,
        inflation=scene.inflation,
        correlation=scene.correlation,
        progress=progress,
    )
    return np.vstack([scene.samples, new])


def check(scene: Scene, progress: Progress) -> tuple[Scene, ScatteringReport]:
    """The scene comes back holding all that was found out about its polytope on the way."""
    # What is left unfinished here the page would work out in the server, so a Stop ends it all.
    with watching(portion(progress, 0, _DRAWING)):
        samples, shape = scene.samples, scene.polytope
        shape.ellipsoid  # noqa: B018
        with suppress(InputError):  # the verdict says why its shape cannot be tested
            remembered_symmetry(shape, False)
    return scene, check_scattering(samples, shape, progress=portion(progress, _DRAWING, 1))


def certify(shape: Polytope, progress: Progress) -> JohnCertificate:
    with watching(progress):
        return shape.ellipsoid.certificate


def search_rival(scene: Scene, view: View, progress: Progress) -> list[DrawnRival]:
    """One rival, or none."""
    shape, samples = scene.polytope, scene.samples
    rival = pv.find_rival(samples, shape, progress=progress)
    if rival is None:
        return []
    mixing = np.linalg.inv(rival.map)
    turn = allowed_alignment(mixing, np.eye(shape.dim), samples, rival.sources, shape)
    tints = samples @ view.matrix[:, 0]
    figures = [
        cloud_figure(samples, view, "True sources", tints),
        cloud_figure(rival.sources @ turn, view, "Rival sources", tints),
    ]
    return [DrawnRival(rival.gain, rival.sir, figures)]
