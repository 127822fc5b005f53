"""A scene's samples and its verdict, found by a job."""

from dataclasses import fields, replace
from functools import partial

import streamlit as st

from pmfviz.arrays import Array
from pmfviz.io.scenes import Scene
from pmfviz.jobs import Result, preload
from pmfviz.scattering.report import ScatteringReport
from pmfviz.ui.common.work import work
from pmfviz.ui.explore import tasks

# Within these bounds every step of the work on a scene takes milliseconds.
SMALL_DIM = 3
_FEW_SAMPLES = 20_000
_FEW_ROWS = 100
_SHORT_TEXT = 500


def is_small(scene: Scene) -> bool:
    """Whether work on the scene may be tried in the server itself: `work`'s `quick`."""
    brief = len(scene.rows) <= _FEW_ROWS and len(scene.text) <= _SHORT_TEXT
    return brief and scene.n <= _FEW_SAMPLES and scene.polytope.dim <= SMALL_DIM


def geometry_of(scene: Scene) -> Scene:
    """A key that holds no samples, and that a change of view leaves equal."""
    return replace(scene, axes=(), cone=False)


def checked(scene: Scene) -> ScatteringReport:
    """The scene's report; its polytope and samples are then at hand. Stop may end the page here."""
    task, label = partial(tasks.check, scene), "Drawing the samples and checking them"
    twin, report = _or_stop(work("report", geometry_of(scene), task, label, quick=is_small(scene)))
    _adopt(scene, twin)
    preload(tasks.__name__)  # so that the first larger scene need not wait for a worker to start
    return report


def drawn(scene: Scene) -> Array:
    """`scene.samples`, with a slow sampler run as a job. Stop ends the page here."""
    task, label = partial(tasks.draw, scene), "Drawing the samples"
    _adopt(scene, _or_stop(work("samples", geometry_of(scene), task, label, quick=is_small(scene))))
    return scene.samples


def _or_stop(result: Result | None) -> Result:
    if result is None:
        st.stop()
    return result


def _adopt(scene: Scene, twin: Scene) -> None:
    """Take over what a copy of the scene has worked out."""
    chosen = {field.name for field in fields(scene) if field.compare}
    vars(scene).update({name: value for name, value in vars(twin).items() if name not in chosen})
