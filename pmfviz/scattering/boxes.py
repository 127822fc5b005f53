"""Boxes of directions on the faces of the cube [-1, 1]ᵈ. Arrays hold one box in each column."""

from dataclasses import dataclass

import numpy as np

from pmfviz.arrays import Array, Indices, Mask
from pmfviz.geometry.stopping import checkpoint

SNAP = 1e-12
NO_CONTACT = -1
_MOST_CELLS = 5_000_000


@dataclass
class Boxes:
    middle: Array
    half: Array
    point: Array  # in the hull
    contact: Indices  # of the anchor

    def __len__(self) -> int:
        return len(self.contact)

    def __getitem__(self, which: slice | Mask | Indices) -> "Boxes":
        columns, parts = np.arange(len(self))[which], (self.middle, self.half, self.point)
        middle, half, point = (part.take(columns, axis=1) for part in parts)
        return Boxes(middle, half, point, self.contact[which])

    @staticmethod
    def join(parts: list["Boxes"]) -> "Boxes":
        return Boxes(*map(np.hstack, zip(*(vars(part).values() for part in parts), strict=True)))

    def share(self) -> float:
        """The part of the cube's surface that these boxes cover."""
        return float(np.where(self.half > 0, self.half, 1).prod(axis=0).sum() / len(self.half) / 2)

    def cut(self, axis: Indices, at: Array) -> "Boxes":
        """Both parts of each box, the lower ones first."""
        both = Boxes.join([self, self])
        column = np.arange(len(self))
        middle, half = self.middle[axis, column], self.half[axis, column]
        low, high = np.append(middle - half, at), np.append(at, middle + half)
        place = np.tile(axis, 2), np.arange(len(both))
        both.middle[place], both.half[place] = (low + high) / 2, (high - low) / 2
        return both


def cut_at_contacts(boxes: Boxes, anchors: Array) -> Boxes | None:
    """Cut the faces until each box holds at most one contact, at a corner. None if too many."""
    done = []
    box, contact = np.nonzero(boxes.middle.T @ anchors > 1 - SNAP)
    while len(box):
        checkpoint()
        if len(box) * len(anchors) > _MOST_CELLS:
            return None
        boxes.contact[:] = NO_CONTACT
        boxes.contact[box] = contact
        # Cut through a contact that is not at a corner, or else between two that are.
        anchor = anchors[:, contact]
        depth = boxes.half[:, box] - np.abs(anchor - boxes.middle[:, box])
        apart = np.abs(anchor - anchors[:, boxes.contact[box]])
        inner, crowded = depth.max(axis=0) > SNAP, apart.max(axis=0) > 4 * SNAP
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
        lower, upper = side <= SNAP, side >= -SNAP
        box = np.append(box[lower], box[upper] + len(boxes) // 2)
        contact = np.append(contact[lower], contact[upper])
    return Boxes.join([*done, boxes])
