"""Has anything changed between two thumbnails? A false yes costs CPU and a false no a delivery, so it leans to yes."""

from collections import deque

import cv2
import numpy as np

from doorstep.core.arrays import Array, Image
from doorstep.core.pictures import difference, match_exposure, size_wh, usual
from doorstep.pipeline.view import View

THUMBNAIL_PIXELS = 208 * 117
"""The smallest parcel that is reported is four pixels wide here."""
PLAINLY = np.array([12, 4])[:, None, None]
"""Grey levels beyond a stir, for pixels and for patches, that noise and compression don't reach."""

_PATCH = (5, 5)
_LEAST_PIXELS = 3
# Grey levels, for single pixels and for patches, at about the level to which the motion and scene stages respond.
_LEAST_CHANGE = (9, 5)
# The noisiest of a thumbnail's pixels change by four or five times the median.
_NOISE_TAIL = (4, 3.5)
# Beyond this, the median change is no noise but a change of most of the picture.
_MOST_NOISE = (16, 6)
# A camera that trembles changes each edge by a share of its contrast.
_SHIMMER = 0.2
_NEIGHBOURS = np.ones((3, 3), np.uint8)

_MEMORY_LOOKS = 150  # Five minutes at the usual interval. Then the wind may have dropped.
# A gust may exceed those that were seen by this factor, and these grey levels.
_MARGIN, _LEEWAY = 1.3, np.array([8, 3])[:, None, None]
# Leaves reach a little further in the next gust, and a clock's seconds carry into the digits beside them.
_SPREAD = np.ones((9, 15), np.uint8)


def excess(image: Image, earlier: Image) -> Array:
    """2 x height x width: by how much each pixel, and each patch, changed more than noise and exposure explain."""
    earlier = match_exposure(earlier, image)
    edges = cv2.morphologyEx(cv2.cvtColor(earlier, cv2.COLOR_BGR2GRAY), cv2.MORPH_GRADIENT, _NEIGHBOURS)
    pixels = difference(image, earlier)
    patches = difference(cv2.blur(image, _PATCH), cv2.blur(earlier, _PATCH))
    levels = _LEAST_CHANGE + np.minimum(_MOST_NOISE, (usual(pixels), usual(patches))) * _NOISE_TAIL
    return np.stack(
        (cv2.addWeighted(pixels, 1, edges, -_SHIMMER, -levels[0]), cv2.addWeighted(patches, 1, edges, 0, -levels[1]))
    )


def stirs(change: Array, view: View, tolerance: Array | int = 0) -> bool:
    return int(np.count_nonzero((change > tolerance).any(axis=0) & view.area(size_wh(change[0])))) >= _LEAST_PIXELS


class Sentry:
    """Compares key frames. It learns to put up with leaves and clocks, but only where and as much as they change.

    A change is learned once it has twice woken the gate for no visit, so a lamp or a moth dulls nothing.
    """

    def __init__(self) -> None:
        self._previous: Image | None = None
        self._earlier: Image | None = None
        self._looks = 0
        self._suspect: Array | None = None
        self._harmless: deque[tuple[int, Array]] = deque(maxlen=12)
        self._tolerance: Array | int = 0

    def rest(self, thumbnail: Image, after_visit: bool) -> None:
        """The gate falls asleep on this picture."""
        if self._suspect is not None and not after_visit:
            self._harmless.append((self._looks, np.stack([cv2.dilate(each, _SPREAD) for each in self._suspect])))
            self._update_tolerance()
        self._earlier, self._previous, self._suspect = None, thumbnail, None

    def differs(self, thumbnail: Image, view: View) -> bool:
        earlier, previous = self._earlier, self._previous
        self._earlier, self._previous = previous, thumbnail
        if previous is None:
            return True
        self._looks += 1
        if self._harmless and self._harmless[0][0] < self._looks - _MEMORY_LOOKS:
            self._harmless.popleft()
            self._update_tolerance()
        change = excess(thumbnail, previous)
        if not stirs(change, view, self._tolerance):
            return False
        # What has come or gone also differs from the key frame before the last. A blotch of compression seldom does.
        if earlier is not None and not stirs(change, view, self._tolerance + PLAINLY):
            change = np.minimum(change, excess(thumbnail, earlier))
        self._suspect = change if stirs(change, view, self._tolerance) else None
        return self._suspect is not None

    def _update_tolerance(self) -> None:
        largest = second = np.zeros((), np.uint8)
        for _, each in self._harmless:
            largest, second = np.maximum(largest, each), np.maximum(second, np.minimum(largest, each))
        self._tolerance = (second * np.float32(_MARGIN) + _LEEWAY * (second > 0)).clip(0, 255).astype(np.uint8)
