"""What a drag or a double click does to a scene."""

from dataclasses import replace

import numpy as np

from pmfviz.arrays import Array, as_matrix, unit_rows
from pmfviz.errors import InputError, LimitError
from pmfviz.figures.view import view_of
from pmfviz.io.scenes import MAX_EDITED, Scene, as_rows
from pmfviz.ui.common.gestures import Gesture

_MOST_DRAGGED_IN_3D = 1_000  # more would leave no room to take hold of the picture and turn it
_GRIP = 0.05  # of the polytope's width: how far outside its corner a grip stands


def handles(scene: Scene, samples: bool = True) -> dict[str, Array]:
    """What can be dragged, as drawn.

    A sample takes the gesture from the corner that it lies on, so each corner also has a grip.
    """
    shape, found = scene.polytope, {}
    most = {2: MAX_EDITED, 3: _MOST_DRAGGED_IN_3D}.get(shape.affine_dim, 0)
    if len(scene.samples) > most:
        return {}
    if samples:
        found["sample"] = scene.samples @ view_of(shape).matrix
    if shape.dim == shape.affine_dim == 2:
        corners = found["vertex"] = shape.vertices
        if samples:
            outwards = unit_rows(corners - corners.mean(axis=0))
            found["grip"] = corners + _GRIP * np.ptp(corners, axis=0).min() * outwards
    return found


def edited(scene: Scene, gesture: Gesture) -> Scene:
    samples = scene.samples.copy()
    if gesture.what != "sample":
        return _with_vertex_moved(scene, gesture)
    if gesture.action == "delete":
        return with_samples(scene, np.delete(samples, gesture.index, 0))
    place = view_of(scene.polytope).landing(gesture.at, gesture.reach)
    if gesture.action == "add":
        return with_samples(scene, np.vstack([samples, place]))
    samples[gesture.index] = place
    return with_samples(scene, samples)


def with_samples(scene: Scene, samples: Array) -> Scene:
    if not 1 <= len(samples) <= MAX_EDITED:
        raise LimitError(
            f"An edited scene holds 1 to {MAX_EDITED:,} samples, not {len(samples):,}."
        )
    return replace(scene, points=as_rows(as_matrix(samples, "samples", scene.polytope.dim)))


def _with_vertex_moved(scene: Scene, gesture: Gesture) -> Scene:
    vertices = scene.polytope.vertices
    vertices[gesture.index] += gesture.at - handles(scene)[gesture.what][gesture.index]
    moved = replace(scene, shape="vertices", rows=as_rows(vertices))
    if moved.polytope.affine_dim < scene.polytope.affine_dim:
        raise InputError("That would flatten the polytope.")
    return with_samples(moved, moved.polytope.project(scene.samples))
