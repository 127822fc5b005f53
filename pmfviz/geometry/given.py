"""From the vertices or halfspaces that a user gives to irredundant ones in a frame."""

from dataclasses import dataclass, replace

import numpy as np

from pmfviz.arrays import Array, Indices
from pmfviz.geometry.conditioning import frame_of_halfspaces, frame_of_points
from pmfviz.geometry.frame import Frame
from pmfviz.geometry.hulls import beyond_floating_point, extreme_points
from pmfviz.geometry.snapping import MAX_ROWS, lower_ranks, snap
from pmfviz.tolerances import COARSEST_VERDICT, EPSILON, FLAT, INCIDENCE, ROUNDING_GROWTH

_FARTHEST_FACET = 1e100
_COARSEST_TOL = 0.1
_LONG_WHOLE_NUMBER = 0.01 / FLAT  # beside it, a gap of 1 passes for rounding


@dataclass(frozen=True, eq=False)
class Given:
    """Vertices x or halfspaces (a, b), and the same in `frame`: as points z, or facets f·z <= 1."""

    frame: Frame
    tol: float
    rows: Array
    local: Array
    kept: Indices  # their places in the input
    rounding: float = 0.0


def given_vertices(points: Array, errors: Array) -> Given:
    """`errors` says how far each number may move so that faces come out whole."""
    given = _of_vertices(points)
    if not errors.any() or len(given.rows) > MAX_ROWS:
        return given
    errors = errors[given.kept]
    flattened, dropped = _flattened(given, errors)
    if dropped:
        given = _of_vertices(flattened)
        errors = errors[given.kept]
    rows, lift = _homogeneous(given.rows, 1), _lift_of_points(given.frame)
    rows, moved = snap(rows, _homogeneous(errors, 0), lift, len(given.frame.basis), given.tol)
    return replace(_of_vertices(rows[:, :-1]) if moved else given, rounding=moved + dropped)


def given_halfspaces(rows: Array, errors: Array) -> Given:
    """Like `given_vertices`, for rows (a, b) that mean a·x <= b."""
    given, live = _of_halfspaces(rows)
    frame = given.frame
    lift = np.block([[frame.basis.T, -frame.origin[:, None]], [np.zeros(len(frame.basis)), 1]])
    slack = given.rows @ lift[:, -1:]
    errors = errors[given.kept] / slack
    snapped, moved = snap(given.rows / slack, errors, lift, len(frame.basis), given.tol)
    if not moved:
        return given
    facets = np.where(errors > 0, snapped * slack, given.rows)
    equalities = np.delete(rows, live, axis=0)
    return replace(_of_halfspaces(np.vstack([facets, equalities]))[0], rounding=moved)


def _of_vertices(points: Array) -> Given:
    kept = np.arange(len(points))
    # Inner points distort the first frame; the second sees the vertices alone.
    for _ in range(2):
        frame = frame_of_points(points[kept])
        noise = EPSILON * (np.abs(points[kept]).max(axis=0) @ np.abs(frame.dual)).max()
        tol = max(INCIDENCE, ROUNDING_GROWTH * float(noise))
        kept = kept[extreme_points(frame.to_local(points[kept]), tol)]
    return Given(frame, tol, points[kept], frame.to_local(points[kept]), kept)


def _of_halfspaces(rows: Array) -> tuple[Given, Indices]:
    """Also gives the rows that are not constant on the polytope."""
    normals, bounds = rows[:, :-1], rows[:, -1]
    sizes = np.hypot.reduce(np.abs(normals), axis=1)
    sizes[sizes == 0] = 1
    if np.any(np.abs(bounds) / _FARTHEST_FACET > sizes):
        raise beyond_floating_point("a facet is too far from the origin")
    frame, live = frame_of_halfspaces(normals / sizes[:, None], bounds / sizes)
    pinching = np.delete(rows, live, axis=0)
    long = np.abs(pinching).max(axis=1) > _LONG_WHOLE_NUMBER
    if len(frame.basis) < normals.shape[1] and np.any(long & ~(pinching % 1).any(axis=1)):
        raise beyond_floating_point("it cannot be told from a flat one")
    normals, bounds = normals[live], bounds[live]
    slack = bounds - normals @ frame.origin
    noise = EPSILON * (np.abs(normals) @ frame.reach / slack).max()
    tol = max(INCIDENCE, ROUNDING_GROWTH * float(noise))
    if slack.min() <= 0 or tol > _COARSEST_TOL:
        raise beyond_floating_point("it is too thin for its distance from the origin")
    facets = normals @ frame.basis.T / slack[:, None]
    keep = extreme_points(facets, tol)
    return Given(frame, tol, rows[live[keep]], facets[keep], live[keep]), live


def _flattened(given: Given, errors: Array) -> tuple[Array, float]:
    """The vertices on the flat that they left only by rounding, and how far they moved."""
    frame = given.frame
    widths = np.linalg.norm(frame.basis, axis=1)
    solid = widths > 2 * (errors @ np.abs(frame.basis).T).max(axis=0) / widths
    if solid.all() or not solid.any():
        return given.rows, 0.0
    lift = _lift_of_points(Frame(frame.origin, frame.basis[solid], frame.dual[:, solid]))
    everything = np.arange(len(errors)), int(solid.sum()) + 1
    rows = _homogeneous(given.rows, 1)
    flat = lower_ranks(rows, _homogeneous(errors, 0), lift, [everything])
    moved = np.inf if flat is None else float(np.linalg.norm((flat - rows) @ lift, axis=1).max())
    return (given.rows, 0.0) if flat is None or moved > COARSEST_VERDICT else (flat[:, :-1], moved)


def _homogeneous(rows: Array, last: float) -> Array:
    return np.column_stack([rows, np.full(len(rows), last)])


def _lift_of_points(frame: Frame) -> Array:
    axes = np.hstack([frame.dual, frame.normal_space().T / np.linalg.norm(frame.basis, 2)])
    return np.block([[axes, np.zeros((len(axes), 1))], [-frame.origin @ axes, 1]])
