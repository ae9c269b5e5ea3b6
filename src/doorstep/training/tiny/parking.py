"""Which labels move and which are parked, where they have no identities. It depends on the frames that are compared."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from doorstep.core.arrays import Array
from doorstep.tiny.boxes import distances
from doorstep.tiny.moments import Shot, camera_move, neighbours
from doorstep.tiny.registration import moved
from doorstep.training.tiny.multibox import IGNORED

_WOBBLE_SHARE = 0.5  # of the least move that counts


def moves_px(shots: Sequence[Shot], points_xy: Mapping[int, Array], gap_s: float) -> dict[int, Array]:
    """By frame, each point's distance to the nearest in the earlier frame and in the later one, as two rows.

    A car in a queue may stand where another did a long gap before, so the frames beside it have a say too.
    """
    labelled = [at for at, shot in enumerate(shots) if shot.stamps[0].frame in points_xy]
    frames, times_s = [shots[at].stamps[0].frame for at in labelled], [shots[at].time_s for at in labelled]

    def apart(own: int, other: int) -> Array:
        there = moved(points_xy[frames[own]], camera_move(shots, labelled[own], labelled[other]))
        least = distances(there, points_xy[frames[other]]).min(1, initial=np.inf)
        # Errors of registration add up as a random walk.
        return np.asarray(least / math.sqrt(abs(own - other)) if other != own else least + np.inf)

    return {
        frame: np.max([[apart(at, other) for other in neighbours(times_s, at, gap)] for gap in (0, gap_s)], axis=0)
        for at, frame in enumerate(frames)
    }


def with_parked(classes: Array, moves: Array, parked: int) -> Array:
    """`moves` are in units of the least that counts. What starts, stops, leaves the frame or creeps is ignored."""
    least, most = moves.min(0), moves.max(0)
    return np.where((least < _WOBBLE_SHARE) & (most < 1), parked, np.where(least >= 1, classes, IGNORED))
