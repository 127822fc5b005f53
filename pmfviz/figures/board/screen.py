"""From a pointer on a figure to the points under it."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from pmfviz.arrays import Array, Indices, as_matrix

_REACH = 14  # pixels within which a pointer finds a point
_LARGEST = 4096  # pixels across a figure


def probes(extent: Array) -> Array:
    """Points that span a figure: where the browser says they are tells where everything is."""
    low, sides = extent.min(axis=0), np.ptp(extent, axis=0)
    return np.vstack([low, low + np.diag(np.where(sides > 0, sides, 1))])


@dataclass(frozen=True, eq=False)
class Screen:
    """A figure as it is seen: an affine map, which in 3-D needs an orthographic camera."""

    origin: Array
    corner: Array  # the origin's pixel
    matrix: Array

    @staticmethod
    def of(points: Array, pixels: object) -> "Screen":
        """From a figure's `probes` and the pixels at which they are seen."""
        seen = as_matrix(pixels, "pixels", 2)
        return Screen(
            points[0], seen[0], np.linalg.solve(points[1:] - points[0], seen[1:] - seen[0])
        )

    def pixels(self, points: Array) -> Array:
        return self.corner + (points - self.origin) @ self.matrix

    def points(self, pixels: Array) -> Array:
        """For a 2-D figure."""
        return self.origin + (pixels - self.corner) @ np.linalg.pinv(self.matrix)

    def nearest(self, points: Array, pointer: Array) -> int | None:
        distances = np.linalg.norm(self.pixels(points) - pointer, axis=1)
        return int(distances.argmin()) if distances.min(initial=np.inf) <= _REACH else None

    def enclosed(self, points: Array, lasso: Array) -> Indices:
        """Painting the lasso once makes the test of each point a look-up."""
        lasso = lasso.clip(0, _LARGEST)
        size = np.ceil(lasso.max(axis=0)).astype(int) + 1
        mask = Image.new("1", (size[0], size[1]))
        ImageDraw.Draw(mask).polygon(lasso.ravel().tolist(), fill=1)
        pixels = self.pixels(points).round()
        near = np.flatnonzero(((pixels >= 0) & (pixels < size)).all(axis=1))
        across, down = pixels[near].astype(int).T
        return near[np.asarray(mask)[down, across]]
