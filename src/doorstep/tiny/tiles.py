"""Cutting a large frame into overlapping tiles (T-RexNet, section 4.1.1), and leaving out where nothing changes."""

import math
from itertools import pairwise, product
from typing import NamedTuple

import cv2
import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.boxes import Box
from doorstep.tiny.moments import CHANGED

_CELL_PX = 16
# Beyond this share of the frame, many small parts cost more than one pass over it all.
_MOST_SHARE = 0.75


class Tile(NamedTuple):
    seen: Box
    owned: Box
    """An object belongs to the one tile that owns its centre, and so is found once, away from a cut."""


def tiles(region: Box, side: int, least_overlap: int) -> list[Tile]:
    """The fewest equal tiles of at most `side` pixels that cover the region."""
    columns, rows = (_spans(*ends, side, least_overlap) for ends in ((region.x0, region.x1), (region.y0, region.y1)))
    return [Tile(Box(x[0], y[0], x[1], y[1]), Box(x[2], y[2], x[3], y[3])) for y, x in product(rows, columns)]


def _spans(start: float, stop: float, side: int, overlap: int) -> list[tuple[float, float, float, float]]:
    count = max(1, math.ceil((stop - start - overlap) / (side - overlap)))
    length = math.ceil((stop - start + (count - 1) * overlap) / count)
    starts = [start + (stop - start - length) * at // max(count - 1, 1) for at in range(count)]
    cuts = [-math.inf, *((a + b + length) / 2 for a, b in pairwise(starts)), math.inf]
    return [(at, at + length, cuts[n], cuts[n + 1]) for n, at in enumerate(starts)]


def changing_regions(stack: Array, margin_px: int) -> list[Box]:
    """Boxes that don't overlap, around whatever differs from both neighbours or from the background."""
    height, width = stack.shape[:2]
    ahead, _, behind, background = cv2.split(stack)
    changed = cv2.max(cv2.min(ahead, behind), background)
    changed = cv2.copyMakeBorder(changed, 0, -height % _CELL_PX, 0, -width % _CELL_PX, cv2.BORDER_CONSTANT)
    strips = changed.reshape(-1, _CELL_PX, changed.shape[1]).max(1)
    cells = (np.ascontiguousarray(strips.T).reshape(-1, _CELL_PX, len(strips)).max(1).T > CHANGED).astype(np.uint8)
    reach = 2 * math.ceil(margin_px / _CELL_PX) + 1
    cells = cv2.dilate(cells, np.ones((reach, reach), np.uint8))
    while True:
        _, _, blobs, _ = cv2.connectedComponentsWithStats(cells, connectivity=4)
        if (blobs[1:, 2] * blobs[1:, 3] == blobs[1:, 4]).all():
            break
        for x, y, w, h, _ in blobs[1:]:
            cells[y : y + h, x : x + w] = 1
    if cells.mean() > _MOST_SHARE:
        return [Box(0, 0, width, height)]
    return [Box.from_xywh(*blob[:4] * _CELL_PX).clipped(width, height) for blob in blobs[1:]]
