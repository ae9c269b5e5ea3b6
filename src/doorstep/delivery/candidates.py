"""Where along a visit's path the place looks different afterwards. Generous: the scene network judges each spot."""

import cv2
import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.boxes import Box
from doorstep.delivery.footage import Footage
from doorstep.delivery.pairs import square_around

REACH = 0.9
"""How far outside their box, in shares of its side, someone can toss a thing."""
_MOST_SPOTS = 6
_LEAST_AREA_PX = 10
_SHADE = np.float32(30)  # Darker than this, differences are mostly noise.
_GAPS = np.ones((5, 5), np.uint8)
_CONTEXTS = (2.3, 1.2)  # A spot may be just the object, or the object with its shadow and reflection.
_TILE = 0.4  # of the picture's shorter side
_MOST_TILES = 6


def squares_to_search(footage: Footage) -> list[Box]:
    spots = changed_spots(footage)
    around = [square_around(spot, context, footage.size_wh) for spot in spots for context in _CONTEXTS]
    return list(dict.fromkeys(around + _tiles(footage, spots)))


def _tiles(footage: Footage, spots: list[Box]) -> list[Box]:
    """Closer looks at large spots. A parcel merges with the visitor who still stands by it, or with their shadow."""
    side, tiles = _TILE * min(footage.size_wh), list[Box]()
    if not (large := [spot for spot in spots if spot.side > side]):
        return []
    left = np.zeros(footage.change.shape, np.float32)
    strengths = _strengths(footage)[0] * footage.changed
    for part in (spot.scaled(footage.frame_scale).slices for spot in large):
        left[part] = strengths[part]
    core = max(1, round(0.7 * side * footage.frame_scale))
    while len(tiles) < _MOST_TILES and (left > 0).sum() >= _LEAST_AREA_PX:
        x, y = cv2.minMaxLoc(cv2.blur(left, (core, core), borderType=cv2.BORDER_CONSTANT))[3]
        left[Box.square((x, y), core).slices] = 0
        tiles.append(Box.square((x, y), side * footage.frame_scale).scaled(1 / footage.frame_scale))
    return tiles


def _strengths(footage: Footage) -> tuple[Array, Array]:
    """How much each pixel's change counts, which is more where a mover touched it, and which are within reach."""
    nearness = np.zeros(footage.change.shape, np.uint8)
    for weight, reach in ((1, REACH), (4, 0.1)):
        for box in footage.visit.every_box:
            nearness[box.padded(reach * box.side).scaled(footage.frame_scale).slices] = weight
    # Beside the brightness there, or glare in the sky would outrank a parcel in the porch's shade.
    contrast = footage.change / (cv2.cvtColor(cv2.max(*footage.small_plates), cv2.COLOR_BGR2GRAY) + _SHADE)
    return contrast * nearness, nearness > 0


def changed_spots(footage: Footage) -> list[Box]:
    """The strongest changes."""
    strengths, in_reach = _strengths(footage)
    spots: list[Box] = []
    # The second, higher level splits a parcel from the shadow or the patch of light that it lies in.
    for level in (footage.noise_level, 3 * footage.noise_level):
        mask = cv2.morphologyEx(((footage.change > level) & in_reach).view(np.uint8), cv2.MORPH_CLOSE, _GAPS)
        count, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
        strength = np.bincount(labels.ravel(), strengths.ravel(), count)
        ranked = [1 + i for i in np.argsort(-strength[1:]) if stats[1 + i, cv2.CC_STAT_AREA] >= _LEAST_AREA_PX]
        found = [Box.from_xywh(*stats[i, :4]) for i in ranked[:_MOST_SPOTS]]
        spots += [box for box in found if not any(box.overlap(s) > 0.5 and 1.3 * box.side > s.side for s in spots)]
    return [spot.scaled(1 / footage.frame_scale) for spot in spots]
