"""What a user sets for one camera's picture."""

from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.boxes import Box
from doorstep.core.events import OTHER
from doorstep.delivery.verdicts import Verdict

Polygon = tuple[tuple[float, float], ...]
"""Corners as (x, y), in shares of the upright picture's width and height."""

# A zone is often drawn on the floor alone, where only a visitor's feet are.
_LEAST_SHARE_INSIDE = 0.05
_GRID_WH = (320, 320)


@dataclass(frozen=True)
class View:
    zones: tuple[Polygon, ...] = ()
    """Only what happens in these counts. With none, the whole picture does."""
    masks: tuple[Polygon, ...] = ()
    """What happens only in these doesn't count."""
    rotate: int = 0
    """Degrees clockwise that make the picture upright."""
    sensitivity: float = 0.5
    """0 halves the evidence for a delivery or a pickup, and 1 doubles it."""

    def __post_init__(self) -> None:
        for name in ("zones", "masks"):  # Lists would make it unhashable.
            polygons = tuple(tuple((x, y) for x, y in polygon) for polygon in getattr(self, name))
            if not all(len(each) >= 3 and all(0 <= x <= 1 and 0 <= y <= 1 for x, y in each) for each in polygons):
                raise ValueError(f"{name} need three or more corners each, with x and y from 0 to 1")
            object.__setattr__(self, name, polygons)
        if self.rotate not in (0, 90, 180, 270):
            raise ValueError("rotate must be 0, 90, 180 or 270")
        if not 0 <= self.sensitivity <= 1:
            raise ValueError("sensitivity must be from 0 to 1")

    def area(self, size_wh: tuple[int, int]) -> Array:
        """1 for each pixel that counts, and 0 for the others."""
        return _area(self.zones, self.masks, size_wh)

    def share_inside(self, box: Box, size_wh: tuple[int, int]) -> float:
        part = self.area(_GRID_WH)[box.scaled(_GRID_WH[0] / size_wh[0], _GRID_WH[1] / size_wh[1]).slices]
        return float(part.mean()) if part.size else 0.0

    def counts_mover(self, box: Box, size_wh: tuple[int, int]) -> bool:
        return not (self.zones or self.masks) or self.share_inside(box, size_wh) >= _LEAST_SHARE_INSIDE

    def weigh(self, verdict: Verdict, size_wh: tuple[int, int]) -> Verdict:
        """The verdict at this sensitivity. A parcel that lies mostly outside the area is someone else's."""
        is_event = np.arange(len(verdict.evidence)) != OTHER
        if verdict.box and (self.zones or self.masks) and self.share_inside(verdict.box, size_wh) < 0.5:
            return replace(verdict, evidence=verdict.evidence.sum() * ~is_event, box=None)
        return replace(verdict, evidence=verdict.evidence * np.where(is_event, 4 ** (self.sensitivity - 0.5), 1))


@lru_cache(maxsize=256)
def _area(zones: tuple[Polygon, ...], masks: tuple[Polygon, ...], size_wh: tuple[int, int]) -> Array:
    area = np.full(size_wh[::-1], not zones, np.uint8)
    for polygons, value in ((zones, 1), (masks, 0)):
        for polygon in polygons:
            cv2.fillPoly(area, [np.round(np.array(polygon) * size_wh).astype(np.int32)], value)
    return area
