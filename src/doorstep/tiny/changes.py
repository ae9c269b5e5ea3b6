"""Where a frame changes. Only there can a mover be, so the network need not see the rest."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.boxes import Box
from doorstep.core.pictures import size_wh
from doorstep.tiny.moments import CHANGED

_CELL_PX = 8
_STRIP_PIXELS = 2**17  # A strip stays in the cache.
# Beyond this share of the frame, many small parts cost more than one pass over it all.
_MOST_SHARE = 0.8


@dataclass(frozen=True)
class Changes:
    cells: Array
    """1 for each cell in which a pixel differs from both neighbours or from the background."""
    size_wh: tuple[int, int]

    @classmethod
    def of(cls, stack: Array) -> "Changes":
        rows = _CELL_PX * math.ceil(_STRIP_PIXELS / _CELL_PX / stack.shape[1])
        strips = [_pooled_rows(_change(stack[top : top + rows]), _CELL_PX) for top in range(0, len(stack), rows)]
        changed = _pooled_rows(cv2.transpose(np.vstack(strips)), _CELL_PX) > CHANGED
        return cls(cv2.transpose(changed.astype(np.uint8)), size_wh(stack))

    def under(self, xyxy: Array) -> Array:
        """Whether anything changes in each box."""
        x0, y0, x1, y1 = (xyxy // _CELL_PX + (0, 0, 1, 1)).clip(0, 2 * size_wh(self.cells)).astype(int).T
        sums = cv2.integral(self.cells)
        return np.asarray(sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0] > 0)

    def regions(self, margin_px: int, multiple_px: int) -> list[Box]:
        """Boxes that don't overlap, around the changes. Their corners lie on the network's coarsest grid."""
        reach, grid_px = 2 * math.ceil(margin_px / _CELL_PX) + 1, math.lcm(multiple_px, _CELL_PX)
        cells = cv2.dilate(self.cells, np.ones((reach, reach), np.uint8))
        for _ in "yx":
            cells = cv2.transpose(_pooled_rows(cells, grid_px // _CELL_PX))
        while cells.mean() <= _MOST_SHARE:
            blobs = cv2.connectedComponentsWithStats(cells, connectivity=4)[2][1:]
            if (blobs[:, 2] * blobs[:, 3] == blobs[:, 4]).all():
                return [Box.from_xywh(*blob[:4] * grid_px).clipped(*self.size_wh) for blob in blobs]
            for x, y, w, h, _ in blobs:
                cells[y : y + h, x : x + w] = 1
        return [Box(0, 0, *self.size_wh)]


def _change(stack: Array) -> Array:
    ahead, _, behind, background = cv2.split(stack)
    return cv2.max(cv2.min(ahead, behind), background)


def _pooled_rows(grey: Array, count: int) -> Array:
    """The largest value in each `count` rows. NumPy is quick only across rows."""
    if lacking := -len(grey) % count:
        grey = cv2.copyMakeBorder(grey, 0, lacking, 0, 0, cv2.BORDER_CONSTANT)
    return np.asarray(grey.reshape(-1, count, grey.shape[1]).max(1))
