"""Choosing how large to look at a video, from the objects in its opening frames."""

import math
from collections.abc import Callable

import numpy as np

from doorstep.core.arrays import Array
from doorstep.tiny.boxes import Found, sizes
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


def suited_zoom(viewing: Viewing, size_wh: tuple[int, int], xyxy: Array) -> float:
    """The usual zoom, unless it leaves these boxes too small or too large. Then they are brought well within range."""
    usual = viewing.zoom(size_wh)
    if viewing.object_px is None or not len(xyxy):
        return usual
    least, most = np.divide(viewing.object_px, np.median(np.sqrt(sizes(xyxy).prod(1)))).tolist()
    if least <= usual <= most:
        return usual
    return min(float(np.clip(usual, least * _INSIDE, most / _INSIDE)), _most_zoom(viewing, size_wh))


def choose_zoom(viewing: Viewing, size_wh: tuple[int, int], look: Callable[[float], Found]) -> float:
    """`look` detects at a given zoom. Of a few zooms, the one that finds most tells the objects' size."""
    usual = viewing.zoom(size_wh)
    if viewing.object_px is None:
        return usual
    best, best_evidence = usual, 0.0
    for zoom in dict.fromkeys(min(usual * factor, _most_zoom(viewing, size_wh)) for factor in (1, *_OTHER_ZOOMS)):
        found = look(zoom)
        sure = found.where(found.scores >= _SURE)
        evidence = float((sure.scores - _SURE).sum())
        least = _LEAST_OBJECTS if zoom == usual else _LEAST_AGAINST_USUAL
        if len(sure.scores) >= least and evidence > best_evidence:
            best, best_evidence = suited_zoom(viewing, size_wh, sure.xyxy / zoom), evidence
            if best == zoom == usual:
                break
    return best


def _most_zoom(viewing: Viewing, size_wh: tuple[int, int]) -> float:
    """Only from above are all objects of one size. Elsewhere, enlarging for small ones would lose the near ones."""
    return min(
        _MOST_ZOOM if viewing.register_frames else max(1, viewing.most_zoom),
        math.sqrt(MOST_PIXELS / math.prod(size_wh)),
    )
