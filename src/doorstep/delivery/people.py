"""A few good looks at a mover, to tell whether it is a person."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.boxes import Box
from doorstep.delivery import glimpses
from doorstep.delivery.footage import Footage
from doorstep.delivery.pairs import square_around

Steps = list[tuple[float, Box]]
LOOKS = 6
LIKELY = 1.0  # logit


class Look(NamedTuple):
    pair: Array
    box: Box
    square: Box
    """The mover and the crop, in the visit's pixels."""


def good_looks(footage: Footage, steps: Steps, most: int) -> Iterator[Look]:
    """For each part of a mover's path, one of its larger boxes."""
    for part in np.array_split(np.arange(len(steps)), min(most, len(steps))):
        time_s, box = sorted((steps[i] for i in part), key=lambda step: step[1].area)[len(part) * 2 // 3]
        square = square_around(box, 1.4, footage.size_wh)
        yield Look(glimpses.mover_pair(footage, time_s, square), box, square)


def second_best(logits: Iterable[float]) -> float:
    """An insect at the lens can pass for a person once. It stops when two looks are `LIKELY`."""
    best = [-math.inf] * 2
    for logit in logits:
        best = sorted((*best, logit))[-2:]
        if best[0] >= LIKELY:
            break
    return best[0]
