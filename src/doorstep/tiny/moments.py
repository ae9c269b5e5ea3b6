"""From a run of frames to what each is compared with: two neighbours, chosen by time, and the background."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import chain, islice, pairwise
from typing import NamedTuple

import cv2
import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.pictures import median
from doorstep.tiny.registration import homography, registered

CHANGED = 12
"""Grey levels that compression and sensor noise seldom reach."""
_LONGEST_REPEAT_S = 0.5
# A repeat that was encoded again differs a little, in a few pixels: far less than two real frames do.
_REPEAT_SHARE = 0.03
_SMALL_CHANGE = 100 * 30  # pixels times grey levels
_SAMPLES = 7
_WARM_UP_S = 6.0
_MOST_HELD_BYTES = 128 * 2**20
# After a cut, a pan or a change of light, this share of the picture differs from the old background.
_STALE_SHARE = 0.35
_MOST_GAP_FRAMES = 30


class Stamp(NamedTuple):
    frame: int
    """Counts every frame of the source from 1."""
    time_s: float


@dataclass(eq=False)
class Shot:
    """A grey picture, and the frames that show it: more than one where the source repeats it."""

    stamps: list[Stamp]
    grey: Array
    background: Array | None = None
    from_previous: Array = field(default_factory=lambda: np.eye(3))
    """The camera's move since the shot before, as a homography."""

    @property
    def time_s(self) -> float:
        return self.stamps[0].time_s


class Moment(NamedTuple):
    shot: Shot
    pictures: tuple[Array, Array, Array, Array]
    """Before, now, after and the background, all as the camera stands now."""


def moments(shots: Iterable[Shot], gap_s: float, background_s: float, register: bool) -> Iterator[Moment]:
    """A camera that moves has no lasting background. There, the median of the three frames stands in."""
    shots = _distinct(shots)
    if register:
        shots = _with_moves(shots)
    elif background_s:
        shots = _with_backgrounds(shots, background_s)
    for near, at in _windows(shots, gap_s):
        shot = near[at]
        before, after = (
            registered(near[other].grey, camera_move(near, other, at), shot.grey) if register else near[other].grey
            for other in neighbours([each.time_s for each in near], at, gap_s)
        )
        background = median((before, shot.grey, after)) if shot.background is None else shot.background
        yield Moment(shot, (before, shot.grey, after, background))


def _change(a: Array, b: Array) -> float:
    """The sum of the differences that noise doesn't explain."""
    return float(cv2.sumElems(cv2.threshold(cv2.absdiff(a, b), CHANGED, 0, cv2.THRESH_TOZERO)[1])[0])


def _changed_pixels(a: Array, b: Array, least: int) -> int:
    return cv2.countNonZero(cv2.threshold(cv2.absdiff(a, b), least, 1, cv2.THRESH_BINARY)[1])


def _distinct(shots: Iterable[Shot]) -> Iterator[Shot]:
    """Fold repeated frames into the shot that they repeat. Left in, they would blank a difference channel."""
    shots = iter(shots)
    first = list(islice(shots, 4))  # The frames after the second tell whether that one is a repeat.
    held, usual = None, min((_change(a.grey, b.grey) for a, b in pairwise(first[1:])), default=0)
    shots = chain(iter(first), shots)
    del first
    for shot in shots:
        if held is not None:
            changed = _change(shot.grey, held.grey)
            brief = len(held.stamps) == 1 or shot.time_s - held.time_s < _LONGEST_REPEAT_S
            if brief and changed <= _REPEAT_SHARE * usual:
                held.stamps += shot.stamps
                continue
            # One cut or flash must not make the frames after it look like repeats.
            usual = min(changed, 2 * usual + _SMALL_CHANGE)
            yield held
        held = shot
    if held is not None:
        yield held


def _with_moves(shots: Iterable[Shot]) -> Iterator[Shot]:
    previous = None
    for shot in shots:
        if previous is not None:
            shot.from_previous = homography(previous, shot.grey)
        previous = shot.grey
        yield shot


def opening(shots: Iterator[Shot], length_s: float) -> list[Shot]:
    """Take the first seconds, or fewer if they would fill too much memory."""
    taken: list[Shot] = []
    for shot in shots:
        taken.append(shot)
        if shot.time_s - taken[0].time_s >= length_s or len(taken) * shot.grey.size > _MOST_HELD_BYTES:
            break
    return taken


def _with_backgrounds(shots: Iterator[Shot], span_s: float) -> Iterator[Shot]:
    """The median of a few frames from the last `span_s`. The first frames get that of the opening seconds."""
    first = opening(shots, min(span_s, _WARM_UP_S))
    if not first:
        return
    samples = deque((first[round(at)].grey for at in np.linspace(0, len(first) - 1, _SAMPLES)), _SAMPLES)
    background, sampled_s, since_s = median(samples), first[-1].time_s, first[0].time_s
    shots = chain(iter(first), shots)
    del first
    for shot in shots:
        coarse = shot.grey[::8, ::8]
        if _changed_pixels(coarse, background[::8, ::8], 2 * CHANGED) < _STALE_SHARE * coarse.size:
            shot.background = background
        else:
            since_s = shot.time_s
        # Sampling is quick at first and after a cut, and slows until the samples span `span_s`.
        if shot.time_s - sampled_s >= min(span_s, max(shot.time_s - since_s, _WARM_UP_S / 3)) / _SAMPLES:
            samples.append(shot.grey)
            background, sampled_s = median(samples), shot.time_s
        yield shot


def _windows(shots: Iterable[Shot], gap_s: float) -> Iterator[tuple[list[Shot], int]]:
    """Each shot's index among the shots within two gaps of it, and within two frames."""

    def far(a: int, b: int) -> bool:
        return b - a >= 2 * _MOST_GAP_FRAMES or (b - a >= 2 and near[b].time_s - near[a].time_s >= 2 * gap_s)

    near: list[Shot] = []
    at = 0
    for shot in shots:
        near.append(shot)
        while far(at, len(near) - 1):
            yield near, at
            at += 1
            while far(1, at):
                del near[0]
                at -= 1
    for last in range(at, len(near)):
        yield near, last


def neighbours(times_s: list[float], at: int, gap_s: float) -> tuple[int, int]:
    """The frames nearest to one gap before and after. At a video's ends, both come from the side that there is."""

    def nearest(among: Iterable[int], gaps: int) -> int:
        return min(among, key=lambda other: abs(abs(times_s[other] - times_s[at]) - gaps * gap_s), default=at)

    earlier, later = range(at), range(at + 1, len(times_s))
    before, after = nearest(earlier, 1), nearest(later, 1)
    if not earlier:
        before = nearest([other for other in later if other != after] or later, 2)
    elif not later:
        after = nearest([other for other in earlier if other != before] or earlier, 2)
    return before, after


def camera_move(near: Sequence[Shot], source: int, target: int) -> Array:
    first, last = sorted((source, target))
    forward = reduce(lambda total, shot: shot.from_previous @ total, near[first + 1 : last + 1], np.eye(3))
    return forward if source < target else np.linalg.inv(forward)
