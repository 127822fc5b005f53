"""Where a fit's samples and points stand in the picture of its polytope, and the frame around."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pmfviz.arrays import Array, Indices
from pmfviz.figures.board.subject import Subject
from pmfviz.figures.traces import space, unbox
from pmfviz.figures.view import view_of
from pmfviz.scattering.lazy_hull import outer_samples
from pmfviz.subsampling import subsample

_MOST_DRAWN = 1_300
_MOST_MARKED = 300
_DIRECTIONS = 100  # along which the farthest sample is always drawn, so that conv(S) is right
_LEAST_ROOM, _MOST_ROOM = 0.08, 0.2  # around the polytope, in shares of its size
_EYE = {"x": 3.75, "y": 4.65, "z": 2.1}  # no corner of the simplex hides another
_ZOOM = 1.55


class Placing:
    """Over a segment, each sample stands at the height of its misfit."""

    def __init__(self, subject: Subject, axes: Sequence[int]) -> None:
        self.subject, fit = subject, subject.fit
        self.view = view = view_of(fit.polytope, tuple(axes))
        inliers = np.delete(np.arange(len(fit.sources)), fit.outliers)
        sources = fit.sources[inliers]
        self.outer = inliers[outer_samples(view.round(sources), _DIRECTIONS)]
        self.rows = np.union1d(inliers[subsample(sources, _MOST_DRAWN)], self.outer)
        self.strays = self.some(np.setdiff1d(fit.outliers, fit.blank))
        # In a shadow, the components that are hidden all fall on one point.
        self.components: list[int] = np.flatnonzero(view.matrix.any(axis=1)).tolist()
        self.size = float(np.ptp(view.shadow.vertices, axis=0).max())
        self.worst = float(np.nanquantile(fit.misfit[self.rows], 0.99)) or 1.0
        self.extent = self._extent()

    def points(self, points: Array) -> Array:
        """From source coordinates."""
        return self._lifted(points @ self.view.matrix)

    def samples(self, rows: Indices | slice) -> Array:
        places = self.points(self.subject.fit.unmixed[rows])
        if self.view.dim == 1:
            places[:, 1] = self._heights(self.subject.fit.misfit[rows])
        return places

    def some(self, rows: Indices) -> Indices:
        """As many of these as can each be marked."""
        return rows[subsample(self.subject.fit.unmixed[rows], _MOST_MARKED)] if len(rows) else rows

    def layout(self, corners: Array) -> dict[str, Any]:
        """Without axes, for which the corners' names stand in. It holds `corners` too."""
        extent = np.vstack([self.extent, corners])
        labels = ["" for _ in extent.T]
        figure = space([], "", labels, extent)
        layout = figure["layout"]
        layout["legend"]["tracegroupgap"] = 0
        if self.view.dim == 3:
            unbox(figure, labels, extent)
            drop_perspective(layout["scene"])
            return layout
        for axis in ("xaxis", "yaxis"):
            layout[axis] |= {"visible": False, "constrain": "range"}
        layout["yaxis"]["constraintoward"] = "middle"
        if self.view.dim == 1:
            layout["yaxis"] = {
                "range": layout["yaxis"]["range"],
                "title": {"text": "misfit"},
                "tickvals": self._heights(np.array([0, self.worst])).tolist(),
                "ticktext": ["0", f"{self.worst:.1%}"],
                "gridcolor": layout["yaxis"]["gridcolor"],
                "zeroline": False,
                "automargin": True,
            }
        return layout | {"dragmode": "zoom"}

    def _lifted(self, drawn: Array) -> Array:
        return drawn if self.view.dim > 1 else np.column_stack([drawn, 0 * drawn])

    def _heights(self, misfit: Array) -> Array:
        return self.size * (0.08 + 0.5 * np.nan_to_num(misfit / self.worst).clip(max=1.2))

    def _extent(self) -> Array:
        """The polytope, with as much of what surrounds it as leaves it large."""
        corners = self._lifted(self.view.shadow.vertices)
        if self.view.dim == 3:
            return corners + _MOST_ROOM * (corners - corners.mean(axis=0))
        model = self.subject.model
        around = [np.quantile(self.samples(self.rows), [0.005, 0.995], axis=0)]
        if model and model.bands and not self.view.partial:
            around += map(self.points, model.bands.regions)
        low, high = corners.min(axis=0), corners.max(axis=0)
        if self.view.dim == 1:
            high[1] = self._heights(np.array(self.worst))
        near, far = _LEAST_ROOM * self.size, _MOST_ROOM * self.size
        return np.vstack([low - near, high + near, np.vstack(around).clip(low - far, high + far)])


def drop_perspective(scene: dict[str, Any]) -> None:
    """So that a pixel is an affine function of a point. Sizes then come from the aspect alone."""
    scene["camera"] |= {"projection": {"type": "orthographic"}, "eye": dict(_EYE)}
    for axis in "xyz":
        # The box cuts off what leaves it, so it reaches beyond the screen.
        low, high = scene[f"{axis}axis"]["range"]
        scene[f"{axis}axis"]["range"] = [(3 * low - high) / 2, (3 * high - low) / 2]
        scene["aspectratio"][axis] *= 2 * _ZOOM
