"""The corners, true edges and faces of a hull in up to three dimensions."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from pmfviz.arrays import Array, Indices

_FLAT = 1e-9
_COPLANAR = 1e-7


@dataclass(frozen=True, eq=False)
class Outline:
    """`vertices` go round in order if the hull is flat. `planes` hold (normal, -distance)."""

    vertices: Array
    edges: Indices
    triangles: Indices
    planes: Array  # none if the hull does not fill its space

    def moved(self, shift: Array, stretch: Array) -> "Outline":
        """For drawing only: `planes` stay as they were."""
        return replace(self, vertices=shift + self.vertices @ stretch)


def outline(points: Array) -> Outline:
    """Any points will do, also one, or several on a line. They should be roughly round."""
    dim, centred = points.shape[1], points - points[0]
    directions = np.linalg.eigh(centred.T @ centred)[1].T
    across = directions @ centred.T
    directions = directions[np.abs(across).max(axis=1) > _FLAT * max(1.0, np.abs(points).max())]
    none = np.empty((0, 3), dtype=np.intp)
    if len(directions) <= 1:
        ends = points[[across[-1].argmin(), across[-1].argmax()]]
        solid = len(directions) == dim
        planes = np.array([[-1, ends.min()], [1, -ends.max()]]) if solid else np.empty((0, dim + 1))
        return Outline(ends, np.array([[0, 1]]), none, planes)
    local = points if len(directions) == dim else centred @ directions.T
    try:
        hull = ConvexHull(local)
    except QhullError:
        hull = ConvexHull(local, qhull_options="QJ")
    planes = np.unique(hull.equations, axis=0) if len(directions) == dim else np.empty((0, dim + 1))
    if len(directions) == 2:
        ring = np.arange(len(hull.vertices))
        fan = np.column_stack([0 * ring[2:], ring[1:-1], ring[2:]])
        return Outline(
            points[hull.vertices], np.column_stack([ring, np.roll(ring, -1)]), fan, planes
        )
    triangles = np.searchsorted(hull.vertices, hull.simplices)
    # Neighbour k lies across the edge opposite corner k; that edge is true if the face bends there.
    bends = np.abs(hull.equations[:, None] - hull.equations[hull.neighbors]).max(axis=2) > _COPLANAR
    face, corner = np.nonzero(bends & (hull.neighbors > np.arange(len(triangles))[:, None]))
    edges = np.column_stack([triangles[face, (corner + 1) % 3], triangles[face, (corner + 2) % 3]])
    return Outline(points[hull.vertices], edges, triangles, planes)


def polar_vertices(shape: Outline) -> Array:
    """One for each facet of a hull that has the origin inside."""
    corners = shape.planes[:, :-1] / -shape.planes[:, -1:]
    return corners[np.sort(np.unique(corners.round(7) + 0.0, axis=0, return_index=True)[1])]


def sphere(dim: int, around: int | None = None) -> Outline:
    """The unit sphere as a mesh, with its great circles about the axes as edges."""
    turn = np.linspace(0, 2 * np.pi, around or (120 if dim == 2 else 32), endpoint=False)
    circle = np.column_stack([np.cos(turn), np.sin(turn)])
    if dim < 3:
        return outline(circle if dim == 2 else np.array([[-1.0], [1.0]]))
    heights = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 17))
    rings = [
        np.column_stack([np.sqrt(1 - z**2) * circle, np.full(len(circle), z)]) for z in heights
    ]
    mesh = outline(np.vstack(rings))
    ends = mesh.vertices[mesh.edges]
    return replace(mesh, edges=mesh.edges[(np.abs(ends).max(axis=1) < _FLAT).any(axis=1)])
