"""Choosing how large to look at a video, from the objects in its opening frames."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from doorstep.core.arrays import Array
from doorstep.tiny.boxes import Found, sides
from doorstep.tiny.settings import Viewing

Probe = Callable[[float], Iterable[Found]]
"""Detects in a few frames, at the given zoom."""
MOST_PIXELS = 4096 * 4096
INSIDE = 1.3
"""The network takes objects near the ends of its range for more usual than they are, so limits lie this far inside."""
SURE = 0.5
LEAST_OBJECTS = 4
"""Fewer sure detections than this say nothing of the scene's scale: they may be leaves or noise."""
# Where the usual zoom finds nothing, the scene is most likely empty, and a few finds at a larger one are false.
_LEAST_BEYOND_USUAL = 8
_MOST_ZOOM = 3
_LADDER = (0.4, 1, 2, 4)  # times the usual zoom
_ENOUGH_OBJECTS = 40  # Their median size is then good to a few percent.
_MOST_LOOKS = 5
_SETTLED = 1.25
_CLOSER, _FAR_MORE = 1.5, 3  # Chosen on the aerial `train` scenes, sharp and dimmed, with cars of 6 to 96 px.


def suited_zoom(viewing: Viewing, frame_wh: tuple[int, int], side_px: float | None) -> float:
    """The usual zoom, unless it leaves objects of this size too small or too large. Then they come well in range."""
    usual = viewing.zoom(frame_wh)
    if viewing.object_px is None or not side_px:
        return usual
    least, most = (limit / side_px for limit in viewing.object_px)
    if least <= usual <= most:
        return usual
    return min(float(np.clip(usual, least * INSIDE, most / INSIDE)), _most_zoom(viewing, frame_wh))


def choose_zoom(viewing: Viewing, frame_wh: tuple[int, int], probe: Probe) -> float:
    """The size of what is found at one zoom gives the next zoom to try, until that settles.

    The search starts small. Enlarged too far, chimneys and walkers pass for cars, and would confirm the zoom.
    """
    usual = viewing.zoom(frame_wh)
    if viewing.object_px is None:
        return usual
    ladder = (min(usual * factor, _most_zoom(viewing, frame_wh)) for factor in _LADDER)
    for zoom in dict.fromkeys(ladder):
        least = LEAST_OBJECTS if zoom <= usual else _LEAST_BEYOND_USUAL
        if settled := _settled_zoom(viewing, frame_wh, probe, zoom, least):
            return settled
    return usual


def _settled_zoom(viewing: Viewing, frame_wh: tuple[int, int], probe: Probe, zoom: float, least: int) -> float | None:
    """None if too little is found on the way."""
    for _ in range(_MOST_LOOKS):
        sure, evidence = _sample(probe(zoom))
        if len(sure.scores) < least:
            return None
        tried, zoom = zoom, _wanted_zoom(viewing, frame_wh, sides(sure.xyxy) / zoom, sure.scores)
        if 1 / _SETTLED <= zoom / tried <= _SETTLED:
            # Where cars are too small to be found, a few lorries pass for them. A closer look then finds far more.
            closer = _CLOSER * tried
            may_climb = viewing.one_size and closer <= _most_zoom(viewing, frame_wh)
            if not may_climb or _sample(probe(closer))[1] < _FAR_MORE * evidence:
                break
            zoom = closer
    return zoom


def _sample(frames: Iterable[Found]) -> tuple[Found, float]:
    """The sure detections in as few frames as have enough of them, and their weight in a frame."""
    taken: list[Found] = []
    for found in frames:
        taken.append(found.where(found.scores > SURE))
        if sum(len(each.scores) for each in taken) >= _ENOUGH_OBJECTS:
            break
    sure = Found.joined(taken)
    return sure, float(_weights(sure.scores).sum()) / max(len(taken), 1)


def _weights(scores: Array) -> Array:
    """False finds can be many, but they are barely sure."""
    return np.asarray((scores - SURE) ** 2)


def _wanted_zoom(viewing: Viewing, frame_wh: tuple[int, int], sides_px: Array, scores: Array) -> float:
    """Objects of one size are always brought to the best one, so that the source's resolution makes no difference."""
    if viewing.object_px is None or not viewing.one_size:
        return suited_zoom(viewing, frame_wh, float(np.median(sides_px)))
    # The large count for more, since most false finds are small.
    side_px = np.quantile(sides_px, 0.5, weights=sides_px * _weights(scores), method="inverted_cdf")
    return min(best_px(viewing.object_px) / float(side_px), _most_zoom(viewing, frame_wh))


def best_px(object_px: tuple[float, float]) -> float:
    """15 px for `aerial` and 38 for `street`. On their training and validation scenes, F1 peaks at 13-17 and 34-49."""
    return object_px[1] / INSIDE**2


def _most_zoom(viewing: Viewing, frame_wh: tuple[int, int]) -> float:
    """Where sizes differ, enlarging for the far objects would lose the near ones."""
    return min(
        _MOST_ZOOM if viewing.one_size else max(1, viewing.most_zoom), math.sqrt(MOST_PIXELS / math.prod(frame_wh))
    )
