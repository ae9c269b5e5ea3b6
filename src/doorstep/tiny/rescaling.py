"""Showing the network its objects at a size that it knows. It misses smaller ones, and finds larger ones in parts."""

import math
from collections import deque

import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.pictures import resize, size_wh
from doorstep.tiny.boxes import Found, shared, sides, sizes, suppress
from doorstep.tiny.detector import MOST_IOU, Detect
from doorstep.tiny.zoom import INSIDE, LEAST_OBJECTS, SURE, best_px

_REMEMBERED = 50
_MOST_SCALE, _STEP = 2, 2**0.25
_PART_SHARE = 0.7  # A box that lies this far inside a large one is a part of it.


def detect_with_large(detect: Detect, stack: Array, object_px: tuple[float, float]) -> Found:
    """For near objects among far ones. A look at half the size finds them, and they replace their less sure parts."""
    fine, large_px = detect(stack), object_px[1] / INSIDE
    if not (sides(fine.xyxy) > large_px).any():  # A large object gives some large box, if a weak one.
        return fine
    coarse = _detect_scaled(detect, stack, 0.5)
    large = coarse.where((sides(coarse.xyxy) > large_px) & (coarse.scores > SURE))
    if not len(large.scores):
        return fine
    inside = shared(fine.xyxy, large.xyxy) > _PART_SHARE * sizes(fine.xyxy).prod(1)[:, None]
    parts = (inside & (fine.scores[:, None] < large.scores)).any(1)
    return suppress(Found.joined((fine.where(~parts), large)), MOST_IOU)


class Rescaling:
    """A detector that rescales its stacks while most objects are of a poor size. The opening may have shown none.

    It enlarges them to `most_pixels` at most.
    """

    def __init__(self, detect: Detect, object_px: tuple[float, float], most_pixels: int) -> None:
        self._detect, self._best_px, self._most_pixels = detect, best_px(object_px), most_pixels
        self._sure_px: deque[float] = deque(maxlen=_REMEMBERED)

    def __call__(self, stack: Array) -> Found:
        scale = min(self._wanted_scale(), max(1, math.sqrt(self._most_pixels / math.prod(size_wh(stack)))))
        found = self._detect(stack) if 1 / INSIDE <= scale <= INSIDE else _detect_scaled(self._detect, stack, scale)
        self._sure_px.extend(sides(found.xyxy[found.scores > SURE]).tolist())
        return found

    def _wanted_scale(self) -> float:
        """In steps. Scores shift with the network's grid, and would flicker if the scale followed each find."""
        if len(self._sure_px) < LEAST_OBJECTS:
            return 1
        steps = round(math.log(self._best_px / np.median(self._sure_px), _STEP))
        return min(math.pow(_STEP, steps), _MOST_SCALE)


def _detect_scaled(detect: Detect, stack: Array, scale: float) -> Found:
    width, height = np.ceil(np.multiply(size_wh(stack), scale)).astype(int).tolist()
    found = detect(resize(stack, (width, height)))
    return found._replace(xyxy=found.xyxy * np.tile(np.divide(size_wh(stack), (width, height)), 2))
