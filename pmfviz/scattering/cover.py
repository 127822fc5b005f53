"""High dimensions: prove h(u) >= level·|u| by covering all directions with boxes.

The boxes lie on the faces of the cube [-1, 1]ᵈ. On a box with middle m and half-widths w, for any
t > 0, |u| <= m·u/t + (t - (|m|² - |w|²)/t)/2, with equality at each corner of length t. A point x
of the hull settles the box if x·u stays above level times that bound all over it. Frank-Wolfe steps
look for x; a box that resists is split. Only the choice of the next sample is made in float32.

At a contact the samples reach exactly 1, so boxes are cut to have it at a corner, their anchor.
There x must lie on the facet and x·u must pull away from the bound along every edge, which
proves SS.ii in the same stroke.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import qr

from pmfviz.arrays import Array, Indices, blocks, unit_rows
from pmfviz.scattering.boxes import NO_CONTACT, SNAP, Boxes, cut_at_contacts
from pmfviz.scattering.descent import slide_to_facet
from pmfviz.scattering.search import Search
from pmfviz.subsampling import some_rows

_BATCH = 2048
_STEPS = 6
_SMALLEST_BOX = 1e-9
_ALL_FACES_DIM = 9  # above, a contact's 2ᵈ⁻¹ boxes fill a batch, and faces are taken one by one
_WATCHED = 64  # open boxes of a batch in which a witness is looked for


class Claim(NamedTuple):
    """That h(u) >= level·|u|, to be proven within a share of the time and a number of boxes."""

    level: float
    share: float
    most_boxes: float = np.inf


class Cover:
    """Proofs for one set of samples. `pool` holds the samples tried first; it grows as needed."""

    def __init__(self, search: Search, pool: Indices, contacts: Array) -> None:
        self.search, self.contacts = search, contacts
        self.turn = _aligning_turn(contacts) if len(contacts) else np.eye(search.dim)
        self.normals = (contacts @ self.turn).T
        self.anchors = self.normals / np.abs(self.normals).max(axis=0, initial=0)
        self._use(pool)

    def _use(self, pool: Indices) -> None:
        self.pool = pool
        self.samples = np.ascontiguousarray((self.search.points[pool] @ self.turn).T)
        self.rough = self.samples.astype(np.float32)

    def parts(self, claim: Claim) -> int:
        """Into how many independent proofs a claim falls."""
        small = self.search.dim <= _ALL_FACES_DIM or np.isfinite(claim.most_boxes)
        return 1 if small else 2 * self.search.dim

    def prove(self, claim: Claim, part: int) -> bool:
        """At level 1 this proves SS.ii on the part too, unless a stray contact is known."""
        middle = np.hstack([np.eye(self.search.dim), -np.eye(self.search.dim)])
        middle = middle[:, part :: self.parts(claim)]
        point = self.samples[:, (middle.T @ self.samples).argmax(axis=1)]
        faces = Boxes(middle, 1 - np.abs(middle), point, np.full(len(middle.T), NO_CONTACT))
        boxes = cut_at_contacts(faces, self.anchors)
        self._covered = part / self.parts(claim)
        return boxes is not None and self._exhaust(boxes, *claim)

    def _exhaust(self, boxes: Boxes, level: float, share: float, most_boxes: float) -> bool:
        search, stack, tried = self.search, [boxes], 0
        while stack:
            if (
                not search.has_time(share)
                or tried > most_boxes
                or search.upper < level - search.tol
            ):
                return False
            # Depth first, so that memory stays small and witnesses turn up early.
            while len(stack) > 1 and len(stack[-1]) < _BATCH:
                stack.append(Boxes.join([stack.pop(), stack.pop()]))
            batch = stack.pop()
            if len(batch) > 2 * _BATCH:
                stack.append(batch[:-_BATCH])
                batch = batch[-_BATCH:]
            tried += len(batch)
            self._covered += batch.share()
            anchored = batch.contact != NO_CONTACT
            for part in (batch[anchored], batch[~anchored]):
                rest, worst = self._settle(part, level) if len(part) else (part, part.middle)
                if len(rest):
                    if rest.half.max(axis=0).min() < _SMALLEST_BOX:
                        return False
                    self._covered -= rest.share()
                    stack.append(self._split(rest, worst))
            search.report(self._covered if level == 1 else 0.0)
        return True

    def _settle(self, boxes: Boxes, level: float) -> tuple[Boxes, Array]:
        """The boxes that stay open, and the direction in each that resists most."""
        search = self.search
        middle, half, point = boxes.middle, boxes.half, boxes.point
        anchored = boxes.contact[0] != NO_CONTACT
        strict = level == 1 and search.stray is None
        excess = (middle**2 - half**2).sum(axis=0)
        if anchored:
            anchor, normal = (
                rows.take(boxes.contact, axis=1) for rows in (self.anchors, self.normals)
            )
            inward = np.sign(middle - anchor) * (half > 0)
            length = np.linalg.norm(anchor, axis=0)
            # This slope lifts h above 1 + tol at any angle that counts as another contact.
            slope = 2 * search.tol / search.same_contact if strict else 0.0
            aim = middle / length + 1.1 * slope * inward
            floor = (length - excess / length) / 2 - search.tol * length
            floor -= 1.1 * slope * (inward * anchor).sum(axis=0)
            off_facet = (normal * point).sum(axis=0) < 1 - search.tol
            usable, barred, facet = self._on_facets(boxes.contact)
        else:
            level *= 1 + search.tol if strict else 1 - search.tol if level == 1 else 1
            length = np.sqrt((middle**2 + half**2).sum(axis=0))
        size = half.max(axis=0)
        is_open = np.arange(len(boxes))
        direction = middle
        for step in range(_STEPS + 1):
            if not anchored:
                aim = middle * (level / length)
                floor = level * (length - excess / length) / 2
            lead = point - aim
            unsettled = np.flatnonzero(_dots(lead, middle) - _dots(half, np.abs(lead)) < floor)
            is_open = is_open[unsettled]
            if step == _STEPS or not len(is_open):
                break
            middle, half, point, lead = (
                a.take(unsettled, axis=1) for a in (middle, half, point, lead)
            )
            excess, size = excess[unsettled], size[unsettled]
            # The least of lead·u over the box, with the kink of each |lead| rounded off.
            curvature = half / np.sqrt(lead**2 + (0.4 * size / (1 + step / 3)) ** 2)
            direction = middle - curvature * lead
            if anchored:
                aim, floor, facet = aim.take(unsettled, axis=1), floor[unsettled], facet[unsettled]
                move = self._farthest(direction, usable, barred, facet) - point
            else:
                length = np.sqrt(2 * _dots(middle, direction) - excess)
                move = self._farthest(direction) - point
            gain = _dots(move, direction)
            # The curvature is an overestimate, so any stride below twice Newton's still gains.
            stride = (1.7 * gain / (_dots(curvature * move, move) + 1e-200)).clip(0, 1)
            if anchored and not step:
                stride[off_facet[unsettled]] = 1
            point = point + stride * move
        rest, worst = boxes[is_open], direction.take(unsettled, axis=1)
        rest.point = point.take(unsettled, axis=1)
        self._look_for_witness(worst, level)
        return rest, worst

    def _on_facets(self, contacts: Indices) -> tuple[Indices, Array, Indices]:
        """The samples on these contacts' facets, a penalty for each facet on those of the others,
        and each contact's row of penalties."""
        distinct, rows = np.unique(contacts, return_inverse=True)
        off = self.normals[:, distinct].T @ self.samples < 1 - self.search.tol
        usable = np.flatnonzero(~off.all(axis=0) | off.all())
        return usable, off[:, usable] * np.float32(-1e9), rows

    def _farthest(
        self,
        directions: Array,
        usable: Indices | slice = slice(None),
        barred: Array | None = None,
        facet: Indices | None = None,
    ) -> Array:
        """The sample farthest along each direction; after `_on_facets`, on that box's facet."""
        rough, samples = directions.T.astype(np.float32), self.rough[:, usable]
        best = np.empty(len(rough), dtype=np.intp)
        for block in blocks(len(rough), 2 * samples.shape[1]):
            scores = rough[block] @ samples
            if barred is not None and facet is not None and len(barred) > 1:
                scores += barred[facet[block]]
            best[block] = scores.argmax(axis=1)
        return self.samples[:, usable].take(best, axis=1)

    def _look_for_witness(self, directions: Array, level: float) -> None:
        """Follow up the open directions that the pool barely covers, on all the samples."""
        search = self.search
        directions = unit_rows(some_rows(directions.T, _WATCHED))
        heights = (self._farthest(directions.T).T * directions).sum(axis=1)
        weak = directions[heights < 1.02 * level] @ self.turn.T
        if not len(weak):
            return
        heights, farthest = search.probe(weak)
        if len(self.pool) < len(search.points):
            self._use(np.union1d(self.pool, farthest))
        if heights.min() < 1.003 * level:
            slide_to_facet(search, weak[heights.argmin()])

    def _split(self, boxes: Boxes, worst: Array) -> Boxes:
        """Halve each box where the bound on |u| is loosest."""
        axis = (boxes.half**2 - 0.9 * (worst - boxes.middle) ** 2).argmax(axis=0)
        both = boxes.cut(axis, boxes.middle[axis, np.arange(len(boxes))])
        if boxes.contact[0] != NO_CONTACT:
            away = np.abs(self.anchors.take(both.contact, axis=1) - both.middle) - both.half
            both.contact[away.max(axis=0) > 2 * SNAP] = NO_CONTACT
        return both


def _dots(first: Array, second: Array) -> Array:
    return np.einsum("ij,ij->j", first, second)


def _aligning_turn(contacts: Array) -> Array:
    """A rotation that gives the contacts few distinct coordinates, and so few cuts."""
    steps = contacts - contacts[0]
    nearest = steps[np.argsort(np.linalg.norm(steps, axis=1))[1 : contacts.shape[1] + 1]]
    turns = [np.eye(contacts.shape[1]), qr(contacts.T, pivoting=True)[0], qr(nearest.T)[0]]
    return min(turns, key=lambda turn: len(np.unique(np.abs(contacts @ turn).round(7))))
