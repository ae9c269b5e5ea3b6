"""Foreground by a mixture of Gaussians for each pixel (delivery paper, section 3.2.1)."""

from typing import NamedTuple

import cv2
import numpy as np

from doorstep.core.arrays import Array, Image
from doorstep.core.pictures import difference, match_exposure, usual

# With these, what stands still joins the background after ln(0.7) / ln(0.99) = 35 frames, or 7 s.
_LEARNING_RATE = 0.01
_BACKGROUND_RATIO = 0.7
# Grey levels between two frames. Sensor noise, averaged by shrinking the frame, stays below it.
_LEAST_STEP = 9
# A camera that trembles changes each edge by a share of its contrast.
_SHIMMER = 0.2
# A still foreground that covers this much of the picture is a change of light.
_RELEARN_SHARE = 0.35
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class Masks(NamedTuple):
    foreground: Array
    """Unlike the background. This includes things left behind, and the ghosts of things taken."""
    moved: Array
    """Unlike the previous frame."""


class Background:
    """Needs no warm-up: someone in the first frame shows as soon as they move."""

    def __init__(self) -> None:
        self._mixture = cv2.createBackgroundSubtractorMOG2(varThreshold=20, detectShadows=False)
        self._mixture.setBackgroundRatio(_BACKGROUND_RATIO)
        self._mixture.setNMixtures(3)
        self._exposure: Array | None = None
        self._previous: Image | None = None

    def update(self, image: Image) -> Masks:
        if self._exposure is None:
            self._exposure = image.astype(np.float32)
        level = match_exposure(image, self._exposure)
        previous = level if self._previous is None else match_exposure(self._previous, level)
        self._previous = level
        cv2.accumulateWeighted(image, self._exposure, _LEARNING_RATE)

        step = difference(level, previous)
        noise = usual(step)
        edges = cv2.min(*(_edges(each) for each in (level, previous)))
        moved = cv2.addWeighted(step, 1, edges, -_SHIMMER, 0) > _LEAST_STEP + 2 * noise
        foreground = self._mixture.apply(level, learningRate=_LEARNING_RATE) > 0
        most = _RELEARN_SHARE * moved.size
        if np.count_nonzero(foreground & ~moved) > most and np.count_nonzero(moved) < most / 4:
            self._exposure = image.astype(np.float32)
            self._mixture.apply(image, learningRate=1)
        return Masks(foreground, moved)


def _edges(image: Image) -> Array:
    return cv2.morphologyEx(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.MORPH_GRADIENT, _NEIGHBOURS)
