"""Choosing how large to look at a video, from the objects in its opening frames and from those that come later."""

import math
from collections import deque
from collections.abc import Callable

import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.pictures import resize, size_wh
from doorstep.tiny.boxes import Found, sizes
from doorstep.tiny.detector import Detect
from doorstep.tiny.settings import Viewing

MOST_PIXELS = 4096 * 4096
_MOST_ZOOM = 3
_OTHER_ZOOMS = (0.4, 2, 4)
_INSIDE = 1.3
_SURE = 0.5
# Fewer sure detections than this say nothing of the scene's scale: they may be leaves or noise.
_LEAST_OBJECTS = 4
# Where the usual zoom finds nothing, the scene is most likely empty, and a few finds at another are false.
_LEAST_AGAINST_USUAL = 12
_REMEMBERED = 50


def suited_zoom(viewing: Viewing, frame_wh: tuple[int, int], xyxy: Array) -> float:
    """The usual zoom, unless it leaves these boxes too small or too large. Then they are brought well within range."""
    usual = viewing.zoom(frame_wh)
    if viewing.object_px is None or not len(xyxy):
        return usual
    least, most = np.divide(viewing.object_px, _side_px(xyxy)).tolist()
    if least <= usual <= most:
        return usual
    return min(float(np.clip(usual, least * _INSIDE, most / _INSIDE)), _most_zoom(viewing, frame_wh))


def choose_zoom(viewing: Viewing, frame_wh: tuple[int, int], look: Callable[[float], Found]) -> float:
    """`look` detects at a given zoom. Of a few zooms, the one that finds most tells the objects' size."""
    usual = viewing.zoom(frame_wh)
    if viewing.object_px is None:
        return usual
    best, best_evidence = usual, 0.0
    for zoom in dict.fromkeys(min(usual * factor, _most_zoom(viewing, frame_wh)) for factor in (1, *_OTHER_ZOOMS)):
        found = look(zoom)
        sure = found.where(found.scores >= _SURE)
        evidence = float((sure.scores - _SURE).sum())
        least = _LEAST_OBJECTS if zoom == usual else _LEAST_AGAINST_USUAL
        if len(sure.scores) < least:
            continue
        if evidence > best_evidence:
            best, best_evidence = suited_zoom(viewing, frame_wh, sure.xyxy / zoom), evidence
        # What is too small is taken for larger than it is, so the lower limit is inside the range. Beyond a zoom that
        # suits, more would be found, but those are chimneys and the like, enlarged to the size of objects.
        if viewing.object_px[0] * _INSIDE <= _side_px(sure.xyxy) <= viewing.object_px[1]:
            break
    return best


class Shrinking:
    """A detector that shrinks its stacks while most objects are too large for it. The opening may have shown none."""

    def __init__(self, detect: Detect, most_px: float) -> None:
        # The network takes what is too large for smaller than it is, so the limit is inside its range.
        self._detect, self._most_px = detect, most_px / _INSIDE
        self._sure_xyxy: deque[Array] = deque(maxlen=_REMEMBERED)

    def __call__(self, stack: Array) -> Found:
        side_px = _side_px(np.array(self._sure_xyxy)) if len(self._sure_xyxy) >= _LEAST_OBJECTS else 0
        if side_px > self._most_px:
            width, height = np.ceil(np.multiply(size_wh(stack), self._most_px / _INSIDE / side_px)).astype(int).tolist()
            found = self._detect(resize(stack, (width, height)))
            found = found._replace(xyxy=found.xyxy * np.tile(np.divide(size_wh(stack), (width, height)), 2))
        else:
            found = self._detect(stack)
        self._sure_xyxy.extend(found.xyxy[found.scores >= _SURE])
        return found


def _side_px(xyxy: Array) -> float:
    return float(np.median(np.sqrt(sizes(xyxy).prod(1))))


def _most_zoom(viewing: Viewing, frame_wh: tuple[int, int]) -> float:
    """Only from above are all objects of one size. Elsewhere, enlarging for small ones would lose the near ones."""
    return min(
        _MOST_ZOOM if viewing.register_frames else max(1, viewing.most_zoom),
        math.sqrt(MOST_PIXELS / math.prod(frame_wh)),
    )
