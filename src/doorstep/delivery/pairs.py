"""The scene network's input and output: two views of one place, and what only one of them shows."""

import cv2
import numpy as np

from doorstep.core.arrays import Array, Image
from doorstep.core.pictures import difference, match_exposure

PAIR_SIDE, MAP_SIDE = 128, 16
MAPS = 3
OBJECT, PERSON, LOAD = range(MAPS)
"""The network's maps for each view: an object at rest that the other view lacks, likewise a person with all that
they carry, and the thing in that person's hands."""

PEAK_CELLS = 3
"""A thing's score is the mean logit of its best cells."""

_WHITE = 200
_MOST_GAIN = 3.0


def prepare_pair(first: Image, second: Image) -> Array:
    """2 x 128 x 128 x 4, uint8: each crop's BGR, evenly and brightly exposed, then their difference."""
    if first.mean() < second.mean():
        first = match_exposure(first, second)
    else:
        second = match_exposure(second, first)
    both = np.stack((first, second))
    gain = np.clip(_WHITE / (np.percentile(both[:, ::4, ::4], 98) + 1), 1, _MOST_GAIN)
    first, second = (cv2.convertScaleAbs(each, alpha=gain) for each in both)
    change = difference(first, second)
    return np.stack([cv2.merge((each, change)) for each in (first, second)])
