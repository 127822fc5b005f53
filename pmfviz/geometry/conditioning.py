"""Find a polytope's affine hull and round it, or say why the input is no polytope."""

import numpy as np
from scipy.optimize import linprog

from pmfviz.arrays import Array, Indices, Mask, unit_rows
from pmfviz.errors import InputError
from pmfviz.geometry.frame import Frame
from pmfviz.geometry.hulls import beyond_floating_point
from pmfviz.geometry.stopping import checkpoint
from pmfviz.tolerances import FLAT

_EMPTY = "The polytope is empty: no point meets all the inequalities. Check their signs and bounds."


def format_vector(vector: Array) -> str:
    """A vector as users write it, rounding noise removed."""
    tidy = np.where(np.abs(vector) > 1e-9 * np.abs(vector).max(), vector, 0.0)
    return "(" + ", ".join(f"{value:.4g}" for value in tidy) + ")"


def unbounded(direction: Array) -> InputError:
    return InputError(
        f"The set is unbounded along {format_vector(direction / np.abs(direction).max())}. "
        "Add an inequality that limits this direction."
    )


def _single_point(point: Array) -> InputError:
    return InputError(
        f"The polytope is a single point, {format_vector(point)}. It needs room to move in: "
        "add a vertex or loosen an inequality."
    )


def frame_of_points(points: Array) -> Frame:
    """A frame centred among the points, in which they reach about 1 along each axis."""
    origin = points[0] + (points - points[0]).mean(axis=0)
    centred = points - origin
    directions = np.linalg.svd(centred, full_matrices=False)[2]
    widths = np.abs(centred @ directions.T).max(axis=0)
    solid = widths > FLAT * (np.abs(directions) @ np.abs(points).max(axis=0) + widths.max())
    if not solid.any():
        raise _single_point(origin)
    return Frame.from_axes(origin, directions[solid], widths[solid])


def frame_of_halfspaces(normals: Array, bounds: Array) -> tuple[Frame, Indices]:
    """A frame at the analytic centre, and the rows that vary on the affine hull.

    The rows of `normals` have length 1 or 0.
    """
    dim = normals.shape[1]
    origin: Array = np.zeros(dim)
    hull: Array = np.eye(dim)
    live = np.arange(len(normals))
    while True:
        constant = np.linalg.norm(normals[live] @ hull.T, axis=1) <= 10 * FLAT
        fixed, live = live[constant], live[~constant]
        allowance = 10 * FLAT * (np.linalg.norm(origin) + np.abs(bounds[fixed]))
        if np.any(
            bounds[fixed] - normals[fixed] @ origin < -allowance * normals[fixed].any(axis=1)
        ):
            raise InputError(_EMPTY)
        if not len(hull):
            raise _single_point(origin)
        if not len(live):
            raise unbounded(hull[0])
        origin, pinched = _inner_point(normals[live], bounds[live], origin, hull)
        if not pinched.any():
            break
        equalities = normals[live[pinched]] @ hull.T
        gaps = bounds[live[pinched]] - normals[live[pinched]] @ origin
        step, _, rank, _ = np.linalg.lstsq(equalities, gaps, rcond=10 * FLAT)
        origin = origin + step @ hull
        hull = np.linalg.svd(equalities)[2][rank:] @ hull
    _require_bounded(normals[live], hull)
    return _analytic_frame(normals[live], bounds[live], origin, hull), live


def _balanced_axes(normals: Array, hull: Array) -> Array:
    """Axes in which the normals point all around, as the tolerances of an LP solver assume."""
    axes = hull
    for _ in range(2):
        _, spread, directions = np.linalg.svd(unit_rows(normals @ axes.T), full_matrices=False)
        seen = spread > FLAT * spread[0]
        axes = directions[seen] / spread[seen, None] @ axes
    return axes


def _inner_point(normals: Array, bounds: Array, origin: Array, hull: Array) -> tuple[Array, Mask]:
    """A point strictly inside, or else the rows that pinch the set flat.

    Chebyshev centres, zooming in until the LP's absolute tolerance no longer matters.
    """
    axes = _balanced_axes(normals, hull)
    lengths = np.linalg.norm(normals @ axes.T, axis=1)
    system = np.column_stack([normals @ axes.T / lengths[:, None], np.ones(len(normals))])
    objective = -np.eye(len(axes) + 1)[-1]
    limits = [(None, None)] * len(axes) + [(None, 1)]
    slack = (bounds - normals @ origin) / lengths
    zoom = max(-slack.min(), float(np.median(np.abs(slack)))) or np.abs(slack).max() or 1.0
    # Once on a flat, the rounding of every coordinate has leaked into every row.
    exposure = np.abs(normals) if len(hull) == len(origin) else np.ones_like(normals)
    for _ in range(8):
        checkpoint()
        result = linprog(objective, A_ub=system, b_ub=np.minimum(slack / zoom, 1e9), bounds=limits)
        if result.x is None:
            break
        reach = np.abs(origin)
        origin = origin + zoom * result.x[:-1] @ axes
        slack = (bounds - normals @ origin) / lengths
        noise = FLAT * (exposure @ np.maximum(reach, np.abs(origin)) + np.abs(bounds)) / lengths
        if np.all(slack > noise):
            return origin, np.zeros(len(normals), dtype=bool)
        # The weighted slack is the same at every point, so it bounds the set's thickness.
        weights = -result.ineqlin.marginals
        thickness = weights @ slack
        if thickness < -(weights @ noise):
            raise InputError(_EMPTY)
        if weights.sum() > 0.5 and thickness <= weights @ noise:
            return origin, weights > 1e-9
        zoom = 10 * max(thickness, -slack.min(), noise.max())
    raise beyond_floating_point("no point inside it could be found")


def _require_bounded(normals: Array, hull: Array) -> None:
    axes = _balanced_axes(normals, hull)
    if len(axes) < len(hull):
        raise unbounded(np.linalg.svd(np.linalg.qr(normals @ hull.T, mode="r"))[2][-1] @ hull)
    checkpoint()
    rows = unit_rows(normals @ axes.T)
    ray = linprog(rows.sum(axis=0), A_ub=rows, b_ub=np.zeros(len(rows)), bounds=(-1, 1)).x
    if ray is not None and np.abs(ray).max() > 0.5 and (rows @ ray).max() < 1e-12:
        raise unbounded(ray @ axes)


def _analytic_frame(normals: Array, bounds: Array, origin: Array, hull: Array) -> Frame:
    """Newton's method on the log barrier. Its Hessian is an ellipsoid of the polytope's shape."""
    rows, slack = normals @ hull.T, bounds - normals @ origin
    shift = np.zeros(len(hull))
    for _ in range(500):
        checkpoint()
        left, curvature, directions = np.linalg.svd(rows / slack[:, None], full_matrices=False)
        if curvature[-1] <= FLAT * curvature[0]:
            break
        pull = left.sum(axis=0)
        if np.linalg.norm(pull) < 1e-6:
            lengths = 1 / (curvature * np.linalg.norm(left, axis=1).max())
            return Frame.from_axes(origin + shift @ hull, directions @ hull, lengths)
        loss = -left @ pull
        steps = min(1.0, 0.9 / max(loss.max(), 1e-300)) * 0.5 ** np.arange(12)
        step = steps[np.log1p(-steps[:, None] * loss).sum(axis=1).argmax()]
        shift -= step * (pull / curvature) @ directions
        slack = slack * (1 - step * loss)
    raise beyond_floating_point("it is too long for its width")
