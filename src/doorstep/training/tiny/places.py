"""Where training looks: around objects, around other motion, and where the network was lately most wrong."""

import math
from collections import deque
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from doorstep.core.arrays import Array
from doorstep.training.tiny.examples import Example

_HARD_SHARE, _OBJECT_SHARE, _MOTION_SHARE = 0.2, 0.55, 0.93
_HARD_KEPT = 2000


class Place(NamedTuple):
    sequence: int
    example: int
    centre_xy: tuple[float, float]


class Places:
    def __init__(self, sequences: Sequence[Sequence[Example]]) -> None:
        self.sequences = sequences
        # Between an equal share for each sequence and one for each label: long ones repeat themselves.
        self._weights = [math.sqrt(sum(1 + len(e.objects_xy) for e in each)) for each in sequences]
        self._hard: deque[Place] = deque(maxlen=_HARD_KEPT)

    def draw(self, chance: Random) -> Place:
        if self._hard and chance.random() < _HARD_SHARE:
            return chance.choice(self._hard)
        (sequence,) = chance.choices(range(len(self.sequences)), self._weights)
        at = chance.randrange(len(self.sequences[sequence]))
        example, draw = self.sequences[sequence][at], chance.random()
        for share, points in ((_OBJECT_SHARE, example.objects_xy), (_MOTION_SHARE, example.motion_xy)):
            if draw < share and len(points):
                return Place(sequence, at, tuple(points[chance.randrange(len(points))].tolist()))
        return Place(sequence, at, (chance.uniform(0, example.size_wh[0]), chance.uniform(0, example.size_wh[1])))

    def learn(self, places: list[Place], losses: Array) -> None:
        """Remember a batch's hardest."""
        self._hard.extend(places[at] for at in np.argsort(-losses)[: max(1, len(losses) // 8)])
