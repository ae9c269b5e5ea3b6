"""The scene network's input and output: two views of one place, and what only one of them shows."""

import cv2
import numpy as np

from doorstep.core.arrays import Array, Image
from doorstep.core.boxes import Box
from doorstep.core.pictures import crop, difference, match_exposure

PAIR_SIDE, MAP_SIDE = 128, 16
MAPS = 3
OBJECT, PERSON, LOAD = range(MAPS)
"""The network's maps for each view: an object at rest that the other view lacks, likewise a person with all that
they carry, and the thing in that person's hands. Scanning doesn't read the last: it prepares the trunk for the
networks that start from it."""

PEAK_CELLS = 3
"""A thing's score is the mean logit of its best cells."""

_LEAST_CROP_PX = 40
_WHITE = 200
_MOST_GAIN = 3.0


def prepare_pair(first: Image, second: Image) -> Array:
    """2 x 128 x 128 x 4, uint8: each crop's BGR, evenly and brightly exposed, then their difference."""
    if sum(cv2.mean(first)) < sum(cv2.mean(second)):
        first = match_exposure(first, second)
    else:
        second = match_exposure(second, first)
    levels = np.sort((first[::4, ::4], second[::4, ::4]), axis=None, kind="stable")  # For bytes, that is a radix sort.
    gain = min(max(_WHITE / (int(levels[len(levels) * 98 // 100]) + 1), 1), _MOST_GAIN)
    first, second = (cv2.convertScaleAbs(each, alpha=gain) for each in (first, second))
    change = difference(first, second)
    return np.stack([cv2.merge((each, change)) for each in (first, second)])


def square_around(box: Box, context: float, picture_wh: tuple[int, int], least: float = 0.1) -> Box:
    """`context` times the box's side, and at least a share of the picture's shorter one."""
    shortest = min(picture_wh)
    side = min(context * box.side, max(1.2 * shortest, 1.2 * box.side))
    return Box.square(box.centre, max(side, least * shortest, _LEAST_CROP_PX))


def cut_pair(first: Image, second: Image, square: Box) -> Array:
    return prepare_pair(crop(first, square, PAIR_SIDE), crop(second, square, PAIR_SIDE))


def from_cells(cells: Box, square: Box, map_side: int) -> Box:
    return cells.scaled(square.width / map_side).shifted(square.x0, square.y0)


def peak(logits: Array) -> float:
    return float(np.sort(logits, axis=None)[-PEAK_CELLS:].mean())
