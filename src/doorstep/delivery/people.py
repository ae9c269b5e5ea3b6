"""A few good looks at a mover, to tell whether it is a person."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.boxes import Box
from doorstep.delivery import glimpses
from doorstep.delivery.footage import Footage
from doorstep.delivery.pairs import peak, square_around
from doorstep.models.runtime import Network

Steps = list[tuple[float, Box]]
LOOKS = 6
_LIKELY = 1.0  # logit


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


def seen_twice(logits: Iterator[float]) -> bool:
    """An insect at the lens can pass for a person once."""
    return len(list(islice((logit for logit in logits if logit > _LIKELY), 2))) == 2


def is_carrier(hands: Network, footage: Footage, steps: Steps) -> bool:
    """Whether a mover is a person. The hands network has learnt what drops and insects at the lens look like."""
    return seen_twice(peak(hands(look.pair[:1])[0, glimpses.PERSON]) for look in good_looks(footage, steps, LOOKS))
