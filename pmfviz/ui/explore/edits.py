"""What a drag or a double click does to a scene."""

from dataclasses import replace

import numpy as np

from pmfviz.arrays import Array, as_matrix, unit_rows
from pmfviz.errors import InputError, LimitError
from pmfviz.figures.view import view_of
from pmfviz.geometry.polytope import Polytope
from pmfviz.io.scenes import MAX_EDITED, Scene, as_rows
from pmfviz.ui.common.gestures import Gesture

# By dimension. In 3-D, more would leave no room to take hold of the picture and turn it.
_MOST_DRAGGED = {2: MAX_EDITED, 3: 1_000}
_MOST_FACETS = 500  # a drag is followed in the server itself, so each step must be quick
_GRIP = 0.05  # of the polytope's width: how far outside its corner a grip stands


def handles(shape: Polytope, samples: Array) -> dict[str, Array]:
    """What can be dragged, as drawn.

    A sample takes the gesture from the corner that it lies on, so each corner also has a grip.
    """
    if len(samples) > _MOST_DRAGGED.get(shape.affine_dim, 0):
        return {}
    if len(shape.local_facets) > _MOST_FACETS:
        return {}
    found: dict[str, Array] = {"sample": samples @ view_of(shape).matrix}
    if shape.dim == shape.affine_dim == 2:
        corners = shape.vertices
        outwards = unit_rows(corners - corners.mean(axis=0))
        grips = corners + _GRIP * np.ptp(corners, axis=0).min() * outwards
        found |= {"vertex": corners, "grip": grips}
    return found


def edited(scene: Scene, gesture: Gesture) -> tuple[Scene, Array]:
    """A scene that has the new polytope, and the new samples, which it does not hold yet."""
    if gesture.what != "sample":
        return _vertex_moved(scene, gesture)
    if gesture.action == "delete":
        return scene, np.delete(scene.samples, gesture.index, 0)
    place = view_of(scene.polytope).landing(gesture.at, gesture.reach)
    if gesture.action == "add":
        return scene, np.vstack([scene.samples, place])
    samples = scene.samples.copy()
    samples[gesture.index] = place
    return scene, samples


def with_samples(scene: Scene, samples: Array) -> Scene:
    if not 1 <= len(samples) <= MAX_EDITED:
        raise LimitError(
            f"An edited scene holds 1 to {MAX_EDITED:,} samples, not {len(samples):,}."
        )
    return replace(scene, points=as_rows(as_matrix(samples, "samples", scene.polytope.dim)))


def _vertex_moved(scene: Scene, gesture: Gesture) -> tuple[Scene, Array]:
    shape = scene.polytope
    vertices, held = shape.vertices, handles(shape, scene.samples)[gesture.what][gesture.index]
    vertices[gesture.index] += gesture.at - held
    moved = replace(scene, shape="vertices", rows=as_rows(vertices), exact=False)
    if moved.polytope.affine_dim < shape.affine_dim:
        raise InputError("That would flatten the polytope.")
    return moved, moved.polytope.project(scene.samples)
