"""Many boxes at once, as rows of left, top, right and bottom."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from doorstep.core.arrays import Array


class Found(NamedTuple):
    """The objects in one picture."""

    xyxy: Array
    scores: Array
    classes: Array

    @classmethod
    def joined(cls, parts: Iterable["Found"]) -> "Found":
        nothing = cls(np.zeros((0, 4)), np.zeros(0), np.zeros(0, int))
        return cls(*map(np.concatenate, zip(nothing, *parts, strict=True)))

    def where(self, chosen: Array) -> "Found":
        return Found(self.xyxy[chosen], self.scores[chosen], self.classes[chosen])


def centres(xyxy: Array) -> Array:
    return np.asarray((xyxy[..., :2] + xyxy[..., 2:]) / 2)


def sizes(xyxy: Array) -> Array:
    return np.asarray(xyxy[..., 2:] - xyxy[..., :2])


def sides(xyxy: Array) -> Array:
    """Of squares of the same area."""
    return np.asarray(np.sqrt(sizes(xyxy).prod(-1)))


def around(centres_xy: Array, sizes_wh: Array) -> Array:
    return np.concatenate((centres_xy - sizes_wh / 2, centres_xy + sizes_wh / 2), axis=-1)


def distances(a_xy: Array, b_xy: Array) -> Array:
    """Between every point of `a_xy` and every point of `b_xy`."""
    return np.asarray(np.hypot(a_xy[:, None, 0] - b_xy[:, 0], a_xy[:, None, 1] - b_xy[:, 1]))


def shared(a: Array, b: Array) -> Array:
    """The area that every box of `a` has in common with every box of `b`."""
    return np.asarray((np.minimum(a[:, None, 2:], b[:, 2:]) - np.maximum(a[:, None, :2], b[:, :2])).clip(0).prod(-1))


def iou(a: Array, b: Array) -> Array:
    """Intersection over union, of every box of `a` with every box of `b`."""
    common = shared(a, b)
    return np.asarray(common / np.maximum(sizes(a).prod(-1)[:, None] + sizes(b).prod(-1) - common, 1e-9))


def suppress(found: Found, most_iou: float) -> Found:
    """Non-maximum suppression within each class. The best box comes first."""
    if len(found.scores) < 2:
        return found
    xywh = np.hstack((found.xyxy[:, :2], sizes(found.xyxy)))
    kept = cv2.dnn.NMSBoxesBatched(xywh.tolist(), found.scores.tolist(), found.classes.tolist(), 0, most_iou)
    return found.where(np.asarray(kept, int))


def pair_cheapest(costs: Array, most: float) -> list[tuple[int, int]]:
    """Rows and columns paired one to one, the cheapest first, up to a cost of `most`."""
    rows, columns = np.nonzero(costs <= most)
    order = np.argsort(costs[rows, columns], kind="stable")
    pairs: dict[int, int] = {}
    taken = set()
    for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
        if row not in pairs and column not in taken:
            pairs[row] = column
            taken.add(column)
    return list(pairs.items())
