"""Choosing how large to look at a video, from the objects in its opening frames."""

import math
from collections.abc import Callable

import numpy as np

from doorstep.tiny.boxes import Found, sizes
from doorstep.tiny.settings import Viewing

MOST_PIXELS = 4096 * 4096
_MOST_ZOOM = 3
_OTHER_ZOOMS = (0.4, 2, 4)
_SURE = 0.4
# Fewer sure detections than this say nothing of the scene's scale: they may be leaves or noise.
_LEAST_OBJECTS = 4


def choose_zoom(viewing: Viewing, size_wh: tuple[int, int], look: Callable[[float], Found]) -> float:
    """The usual zoom, unless it leaves the objects too small or too large. `look` detects at a given zoom."""
    usual = viewing.zoom(size_wh)
    if viewing.object_px is None:
        return usual
    least_px, most_px = viewing.object_px
    most = min(_MOST_ZOOM, math.sqrt(MOST_PIXELS / math.prod(size_wh)))
    best, best_evidence = usual, 0.0
    for zoom in dict.fromkeys(min(usual * factor, most) for factor in (1, *_OTHER_ZOOMS)):
        found = look(zoom)
        sure = found.where(found.scores >= _SURE)
        if len(sure.scores) < _LEAST_OBJECTS:
            continue
        side_px = float(np.median(np.sqrt(sizes(sure.xyxy).prod(1))))
        if zoom == usual and least_px <= side_px <= most_px:
            return usual
        if (evidence := float((sure.scores - _SURE).sum())) > best_evidence:
            best, best_evidence = zoom * math.sqrt(least_px * most_px) / side_px, evidence
    return min(best, most)
