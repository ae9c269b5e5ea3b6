"""Linking detections into tracks, which then bridge missed frames and outvote strays.

A ball moves many times its own size between frames, so boxes are linked by distance from a prediction, not by
overlap. A frame is given out a little late, when the frames after it have had their say:

    nearby = (1 - support) * its own score + support * its track's mean score in the frames around it
    score = nearby ^ (1 - memory) * (its track's best run of scores on the move, within two seconds) ^ memory

So a ball that is held or has come to rest is kept, however faint, and a speck that never flew is dropped.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.boxes import Box
from doorstep.tiny.boxes import Found, centres, pair_cheapest, sides
from doorstep.tiny.moments import Stamp
from doorstep.tiny.settings import Linking
from doorstep.tiny.steps import Pace, Step
from doorstep.tiny.trajectory import on_likeliest_path

_MEMORY_S = 2.0
_LEAST_STEPS = 2
# A prediction may be off by half the object's size, a few pixels, and this share of the way that it predicts.
_SLACK_PX, _SLACK_SHARE = 3, 0.5
# Only a sure detection may start moving or turn sharply. A weak one would latch on to any track nearby.
_SURE = 0.25
_BRIDGED_SHARE = 0.6
# An object is on the move from this share of the top speed. At rest, its scores count for the second share.
_MOVING_SHARE, _RESTING_WEIGHT = 0.03, 0.3
_RUN_RATE = 0.3
_MOST_COST = 10


class Linked(NamedTuple):
    stamps: list[Stamp]
    found: Found
    track_ids: Array


@dataclass(eq=False)
class _Track:
    """Its lists have an item for each step from `first` on. Plain floats are far quicker than small arrays."""

    kind: int
    first: int
    last: int
    boxes: list[Box]
    scores: list[float]
    runs: list[float]
    """A moving average of its scores, weighed by how much it moved."""
    velocity: complex = 0
    id: int = 0

    def extend(self, step: int, box: Box, score: float, top_speed: float) -> None:
        previous, steps = self.boxes[-1], step - self.last
        moved = (complex(*box.centre) - complex(*previous.centre)) / steps
        # A box's wobble is averaged out, and a move that is large beside the box is believed at once.
        trust = 1 if len(self.boxes) == 1 else min(1, 0.3 + abs(moved) / box.side)
        self.velocity += trust * (moved - self.velocity)
        weight = min(max(abs(self.velocity) / (_MOVING_SHARE * top_speed), _RESTING_WEIGHT), 1)
        for missed in range(1, steps):
            self.boxes.append(Box(*(a + (b - a) * missed / steps for a, b in zip(previous, box, strict=True))))
        self.boxes.append(box)
        self.last = step
        self.scores += [_BRIDGED_SHARE * min(score, self.scores[-1])] * (steps - 1) + [score]
        self.runs += [0] * (steps - 1) + [self.runs[-1] * (1 - _RUN_RATE) ** steps + _RUN_RATE * weight * score]

    def forget_before(self, step: int) -> None:
        if (old := step - self.first) > 0:
            del self.boxes[:old], self.scores[:old], self.runs[:old]
            self.first = step


class _Linker:
    def __init__(self, how: Linking, threshold: float) -> None:
        self._how, self._threshold = how, threshold
        self._tracks: list[_Track] = []
        self._waiting: deque[tuple[int, list[Stamp]]] = deque()
        self._ids = count(1)
        self._pace = Pace()

    def update(self, step: Step) -> Iterator[Linked]:
        self._pace.advance(step)
        self._waiting.append((self._pace.step, step.stamps))
        self._associate(step.found)
        delay = self._pace.steps(max(self._how.bridge_s, _MEMORY_S if self._how.memory else 0))
        while self._waiting[0][0] + delay <= self._pace.step:
            yield self._finish(*self._waiting.popleft())

    def flush(self) -> Iterator[Linked]:
        while self._waiting:
            yield self._finish(*self._waiting.popleft())

    def _associate(self, found: Found) -> None:
        now = self._pace.step
        earliest = now - self._pace.steps(self._how.bridge_s)
        alive = [track for track in self._tracks if track.last >= earliest]
        boxes, scores = [Box(*each) for each in found.xyxy.tolist()], found.scores.tolist()
        free, top_speed = dict(enumerate(found.classes.tolist())), self._how.speed_px_s * self._pace.period_s
        if alive and free:
            for row, column in pair_cheapest(self._costs(alive, found, top_speed), _MOST_COST):
                alive[row].extend(now, boxes[column], scores[column], top_speed)
                del free[column]
        self._tracks += [
            _Track(kind, now, now, [boxes[at]], [scores[at]], [_RUN_RATE * scores[at]]) for at, kind in free.items()
        ]

    def _costs(self, tracks: list[_Track], found: Found, top_speed: float) -> Array:
        """Of each track taking each detection. Points are complex numbers."""
        kinds, steps, scores, own_sides = np.array(
            [
                (t.kind, self._pace.step - t.last, max(t.scores[-1], t.runs[-1]), t.boxes[-1].area ** 0.5)
                for t in tracks
            ],
            np.float32,
        ).T[..., None]
        starts, velocities = np.array([(complex(*t.boxes[-1].centre), t.velocity) for t in tracks], np.complex64).T[
            ..., None
        ]
        moves, ways = (centres(found.xyxy) @ (1, 1j)).astype(np.complex64) - starts, velocities * steps
        slack = own_sides / 2 + _SLACK_PX + _SLACK_SHARE * np.abs(ways)
        errors, leaps = np.abs(moves - ways) / slack, np.abs(moves) / (slack + top_speed)
        sure = np.minimum(scores, found.scores)
        costs = np.where(errors <= 1, errors, np.where((sure >= _SURE) & (leaps <= 1), 1.5 + leaps, np.inf))
        costs += np.abs(np.log(sides(found.xyxy)) - np.log(own_sides)) + 0.1 * steps - 2 * sure
        return np.where(kinds == found.classes, costs, np.inf)

    def _finish(self, step: int, stamps: list[Stamp]) -> Linked:
        reach = max(self._pace.steps(self._how.bridge_s), _LEAST_STEPS)
        others = min(reach, step) + min(reach, self._pace.step - step)
        present = [track for track in self._tracks if track.first <= step <= track.last]
        scores = np.array([self._score(track, step - track.first, reach, others) for track in present])
        kept = [track for track, score in zip(present, scores, strict=True) if score >= self._threshold]
        for track in kept:
            track.id = track.id or next(self._ids)
        xyxy = np.array([track.boxes[step - track.first] for track in kept]).reshape(-1, 4)
        found = Found(xyxy, scores[scores >= self._threshold], np.array([track.kind for track in kept], int))

        over, forgotten = min(step, self._pace.step - reach), step - max(self._pace.steps(_MEMORY_S), reach)
        self._tracks = [track for track in self._tracks if track.last > over]
        for track in present:
            track.forget_before(forgotten)
        return Linked(stamps, found, np.array([track.id for track in kept], int))

    def _score(self, track: _Track, at: int, reach: int, others: int) -> float:
        own, support, memory = track.scores[at], self._how.support, self._how.memory
        mean = (sum(track.scores[max(at - reach, 0) : at + reach + 1]) - own) / max(others, 1)
        # No run can be longer than the video so far.
        best = max(track.runs) / (1 - (1 - _RUN_RATE) ** (self._pace.step + 1))
        return float(((1 - support) * own + support * mean) ** (1 - memory) * best**memory)


def link(steps: Iterable[Step], how: Linking, threshold: float) -> Iterator[Linked]:
    linker = _Linker(how, threshold)
    for step in on_likeliest_path(steps, how.speed_px_s) if how.single else steps:
        yield from linker.update(step)
    yield from linker.flush()
