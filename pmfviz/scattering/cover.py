"""High dimensions: prove h(u) >= level·|u| by covering all directions with boxes.

The boxes lie on the faces of the cube [-1, 1]ᵈ. On a box with middle m and half-widths w, for any
t > 0, |u| <= m·u/t + (t - (|m|² - |w|²)/t)/2, with equality at each corner of length t. A point x
of the hull settles the box if x·u stays above level times that bound all over it. Frank-Wolfe steps
look for x; a box that resists is split. Only the choice of the next sample is made in float32.

At a contact the samples reach exactly 1, so boxes are cut to have it at a corner, their anchor.
There x must lie on the facet and x·u must pull away from the bound along every edge, which
proves SS.ii in the same stroke.

Arrays hold one box in each column.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import qr

from pmfviz.arrays import Array, Indices, Mask, blocks, unit_rows
from pmfviz.scattering.descent import slide_to_facet
from pmfviz.scattering.search import Search

_BATCH = 2048
_STEPS = 5
_MOST_CELLS = 5_000_000
_SNAP = 1e-12
_NO_CONTACT = -1


@dataclass
class _Boxes:
    middle: Array
    half: Array
    point: Array  # in the hull
    contact: Indices  # of the anchor

    def __len__(self) -> int:
        return len(self.contact)

    def __getitem__(self, which: slice | Mask | Indices) -> "_Boxes":
        parts = (self.middle, self.half, self.point)
        middle, half, point = (np.ascontiguousarray(part[:, which]) for part in parts)
        return _Boxes(middle, half, point, self.contact[which])

    @staticmethod
    def join(parts: list["_Boxes"]) -> "_Boxes":
        return _Boxes(*map(np.hstack, zip(*(vars(part).values() for part in parts), strict=True)))

    def share(self) -> float:
        """The part of the cube's surface that these boxes cover."""
        return float(np.where(self.half > 0, self.half, 1).prod(axis=0).sum() / len(self.half) / 2)

    def cut(self, axis: Indices, at: Array) -> "_Boxes":
        """Both parts of each box, the lower ones first."""
        both = _Boxes.join([self, self])
        column = np.arange(len(self))
        middle, half = self.middle[axis, column], self.half[axis, column]
        low, high = np.append(middle - half, at), np.append(at, middle + half)
        place = np.tile(axis, 2), np.arange(len(both))
        both.middle[place], both.half[place] = (low + high) / 2, (high - low) / 2
        return both


class Cover:
    """Proofs for one set of samples. `pool` holds the samples tried first; it grows as needed."""

    def __init__(self, search: Search, pool: Indices, contacts: Array) -> None:
        self.search = search
        self.turn = _aligning_turn(contacts) if len(contacts) else np.eye(search.dim)
        self.normals = (contacts @ self.turn).T
        self.anchors = self.normals / np.abs(self.normals).max(axis=0, initial=0)
        self._use(pool)

    def _use(self, pool: Indices) -> None:
        self.pool = pool
        self.samples = np.ascontiguousarray((self.search.points[pool] @ self.turn).T)
        self.rough = self.samples.astype(np.float32)

    def prove_both(self, share: float) -> None:
        """Prove SS.i, and SS.ii unless a stray contact is known, within a share of the time."""
        search = self.search
        # A contact takes 2ᵈ⁻¹ boxes, so in high dimensions only one face is held at a time.
        faces = self._faces()
        groups = [faces] if search.dim <= 12 else [faces[k : k + 1] for k in range(len(faces))]
        starts = (self._cut_at_contacts(group, share) for group in groups)
        if self._prove(1.0, starts, share, np.inf):
            search.lower = max(search.lower, 1 - search.tol)
            search.no_strays = search.stray is None

    def prove_level(self, level: float, most_boxes: float) -> bool:
        """Try to prove that the margin is at least `level`."""
        proven = self._prove(level, [self._faces()], 1.0, most_boxes)
        self.search.lower = max(self.search.lower, level * proven)
        return proven

    def _faces(self) -> _Boxes:
        middle = np.hstack([np.eye(self.search.dim), -np.eye(self.search.dim)])
        point = self.samples[:, (middle.T @ self.samples).argmax(axis=1)]
        return _Boxes(middle, 1 - np.abs(middle), point, np.full(len(middle.T), _NO_CONTACT))

    def _cut_at_contacts(self, boxes: _Boxes, share: float) -> _Boxes | None:
        """Cut the faces until each box holds at most one contact, at a corner."""
        done = []
        box, contact = np.nonzero(boxes.middle.T @ self.anchors > 1 - _SNAP)
        while len(box):
            if not self.search.has_time(share) or len(box) * self.search.dim > _MOST_CELLS:
                return None
            boxes.contact[:] = _NO_CONTACT
            boxes.contact[box] = contact
            # Cut through a contact that is not at a corner, or else between two that are.
            anchor = self.anchors[:, contact]
            depth = boxes.half[:, box] - np.abs(anchor - boxes.middle[:, box])
            apart = np.abs(anchor - self.anchors[:, boxes.contact[box]])
            inner, crowded = depth.max(axis=0) > _SNAP, apart.max(axis=0) > 4 * _SNAP
            axis, at = np.full(len(boxes), -1), np.zeros(len(boxes))
            axis[box[crowded]] = apart.argmax(axis=0)[crowded]
            at[box[crowded]] = boxes.middle[axis[box[crowded]], box[crowded]]
            axis[box[inner]] = depth.argmax(axis=0)[inner]
            at[box[inner]] = anchor[depth.argmax(axis=0), np.arange(len(box))][inner]
            done.append(boxes[axis < 0])
            going = axis[box] >= 0
            side = anchor[axis[box], np.arange(len(box))][going] - at[box[going]]
            box, contact = (np.cumsum(axis >= 0) - 1)[box[going]], contact[going]
            boxes = boxes[axis >= 0].cut(axis[axis >= 0], at[axis >= 0])
            lower, upper = side <= _SNAP, side >= -_SNAP
            box = np.append(box[lower], box[upper] + len(boxes) // 2)
            contact = np.append(contact[lower], contact[upper])
        return _Boxes.join([*done, boxes])

    def _prove(
        self, level: float, starts: Iterable[_Boxes | None], share: float, most_boxes: float
    ) -> bool:
        self._covered = 0.0
        return all(
            boxes is not None and self._exhaust(level, boxes, share, most_boxes) for boxes in starts
        )

    def _exhaust(self, level: float, boxes: _Boxes, share: float, most_boxes: float) -> bool:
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
                stack.append(_Boxes.join([stack.pop(), stack.pop()]))
            batch = stack.pop()
            if len(batch) > 2 * _BATCH:
                stack.append(batch[:-_BATCH])
                batch = batch[-_BATCH:]
            tried += len(batch)
            self._covered += batch.share()
            anchored = batch.contact != _NO_CONTACT
            for part in (batch[anchored], batch[~anchored]):
                rest, worst = self._settle(part, level) if len(part) else (part, part.middle)
                if len(rest):
                    if rest.half.max(axis=0).min() < 1e-9:
                        return False
                    self._covered -= rest.share()
                    stack.append(self._split(rest, worst))
            search.report(self._covered)
        return True

    def _settle(self, boxes: _Boxes, level: float) -> tuple[_Boxes, Array]:
        """The boxes that stay open, and the direction in each that resists most."""
        search = self.search
        middle, half, point = boxes.middle, boxes.half, boxes.point
        anchored = boxes.contact[0] != _NO_CONTACT
        strict = level == 1 and search.stray is None
        excess = (middle**2 - half**2).sum(axis=0)
        if anchored:
            anchor, normal = self.anchors[:, boxes.contact], self.normals[:, boxes.contact]
            inward = np.sign(middle - anchor) * (half > 0)
            length = np.linalg.norm(anchor, axis=0)
            # This slope lifts h above 1 + tol at any angle that counts as another contact.
            slope = 2 * search.tol / search.same_contact if strict else 0.0
            aim = middle / length + 1.1 * slope * inward
            floor = (length - excess / length) / 2 - search.tol * length
            floor -= 1.1 * slope * (inward * anchor).sum(axis=0)
            off_facet = (normal * point).sum(axis=0) < 1 - search.tol
        else:
            level *= 1 + search.tol if strict else 1 - search.tol if level == 1 else 1
            length = np.sqrt((middle**2 + half**2).sum(axis=0))
        size = half.max(axis=0)
        is_open = np.arange(len(boxes))
        worst, final = middle.copy(), point.copy()
        for step in range(_STEPS + 1):
            if not anchored:
                aim = middle * (level / length)
                floor = level * (length - excess / length) / 2
            lead = point - aim
            unsettled = (lead * middle - half * np.abs(lead)).sum(axis=0) < floor
            if step:
                final[:, is_open] = point
            is_open = is_open[unsettled]
            if step == _STEPS or not len(is_open):
                break
            middle, half, point, lead = (a[:, unsettled] for a in (middle, half, point, lead))
            excess, size = excess[unsettled], size[unsettled]
            # The least of lead·u over the box, with the kink of each |lead| rounded off.
            firmness = half / np.sqrt(lead**2 + (0.4 * size / (1 + step / 3)) ** 2)
            direction = middle - firmness * lead
            worst[:, is_open] = direction
            if anchored:
                aim, floor, normal = aim[:, unsettled], floor[unsettled], normal[:, unsettled]
                move = self._farthest(direction, normal) - point
            else:
                length = np.sqrt((2 * middle * direction).sum(axis=0) - excess)
                move = self._farthest(direction, None) - point
            gain = (move * direction).sum(axis=0)
            # The curvature is an overestimate, so any stride below twice Newton's still gains.
            stride = (1.7 * gain / ((firmness * move**2).sum(axis=0) + 1e-200)).clip(0, 1)
            if anchored and not step:
                stride[off_facet[unsettled]] = 1
            point = point + stride * move
        boxes.point = final
        self._look_for_witness(worst[:, is_open], level)
        return boxes[is_open], worst[:, is_open]

    def _farthest(self, directions: Array, normals: Array | None) -> Array:
        """The sample farthest along each direction; with `normals`, among those on that facet."""
        rough = directions.T.astype(np.float32)
        best = np.empty(len(rough), dtype=np.intp)
        for block in blocks(len(rough), 2 * len(self.pool)):
            scores = rough[block] @ self.rough
            if normals is not None:
                np.putmask(scores, normals.T[block] @ self.samples < 1 - self.search.tol, -1e9)
            best[block] = scores.argmax(axis=1)
        return self.samples[:, best]

    def _look_for_witness(self, directions: Array, level: float) -> None:
        """Follow up the open directions that the pool barely covers, on all the samples."""
        search = self.search
        directions = unit_rows(directions.T[:: 1 + directions.shape[1] // 256])
        heights = (self._farthest(directions.T, None).T * directions).sum(axis=1)
        weak = directions[heights < 1.02 * level] @ self.turn.T
        if not len(weak):
            return
        heights, farthest = search.probe(weak)
        if len(self.pool) < len(search.points):
            self._use(np.union1d(self.pool, farthest))
        if heights.min() < 1.003 * level:
            slide_to_facet(search, weak[heights.argmin()])

    def _split(self, boxes: _Boxes, worst: Array) -> _Boxes:
        """Halve each box where the bound on |u| is loosest."""
        axis = (boxes.half**2 - 0.9 * (worst - boxes.middle) ** 2).argmax(axis=0)
        both = boxes.cut(axis, boxes.middle[axis, np.arange(len(boxes))])
        if boxes.contact[0] != _NO_CONTACT:
            away = np.abs(self.anchors[:, both.contact] - both.middle) - both.half
            both.contact[away.max(axis=0) > 2 * _SNAP] = _NO_CONTACT
        return both


def _aligning_turn(contacts: Array) -> Array:
    """A rotation that gives the contacts few distinct coordinates, and so few cuts."""
    steps = contacts - contacts[0]
    nearest = steps[np.argsort(np.linalg.norm(steps, axis=1))[1 : contacts.shape[1] + 1]]
    turns = [np.eye(contacts.shape[1]), qr(contacts.T, pivoting=True)[0], qr(nearest.T)[0]]
    return min(turns, key=lambda turn: len(np.unique(np.abs(contacts @ turn).round(7))))
