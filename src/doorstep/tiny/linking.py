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
from doorstep.tiny.boxes import Found, centres, pair_cheapest, sizes
from doorstep.tiny.moments import Stamp
from doorstep.tiny.settings import Linking

_MEMORY_S = 2.0
_LEAST_STEPS, _MOST_STEPS = 2, 120
# A prediction may be off by half the object's size, a few pixels, and this share of the way that it predicts.
_SLACK_PX, _SLACK_SHARE = 3, 0.5
# Only a sure detection may start moving or turn sharply. A weak one would latch on to any track nearby.
_SURE = 0.25
_BRIDGED_SHARE = 0.6
# A bounce or a catch breaks a track. One that starts this soon and this near takes over this share of its best run.
_LOST_S, _LOST_SIDES, _INHERITED = 1.0, 2, 0.8
# An object is on the move from this share of the top speed. At rest, its scores count for the second share.
_MOVING_SHARE, _RESTING_WEIGHT = 0.03, 0.3
_RUN_RATE = 0.3
_MOST_COST = 10
_MOST_RIVALS = 8


class Linked(NamedTuple):
    stamps: list[Stamp]
    found: Found
    track_ids: Array


@dataclass(eq=False)
class _Track:
    """Its lists have an item for each step from `first` on. Plain floats are far quicker than small arrays.

    Steps are more even than timestamps, in which a repeated frame leaves a hole.
    """

    kind: int
    first: int
    boxes: list[Box]
    scores: list[float]
    runs: list[float]
    """A moving average of its scores, weighed by how much it moved."""
    legacy: float = 0
    """Stands for the best run of a track that ended where this one began."""
    velocity: complex = 0
    id: int = 0

    @property
    def last(self) -> int:
        return self.first + len(self.boxes) - 1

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
        self.scores += [_BRIDGED_SHARE * min(score, self.scores[-1])] * (steps - 1) + [score]
        self.runs += [0] * (steps - 1) + [self.runs[-1] * (1 - _RUN_RATE) ** steps + _RUN_RATE * weight * score]

    def forget_before(self, step: int) -> None:
        if (old := step - self.first) > 0:
            del self.boxes[:old], self.scores[:old], self.runs[:old]
            self.first, self.legacy = step, 0


class _Linker:
    def __init__(self, how: Linking, threshold: float) -> None:
        self._how, self._threshold = how, threshold
        self._tracks: list[_Track] = []
        self._waiting: deque[tuple[int, list[Stamp]]] = deque()
        self._ids = count(1)
        self._step, self._last_s, self._period_s = -1, 0.0, 1.0

    def update(self, stamps: list[Stamp], found: Found) -> Iterator[Linked]:
        self._step += 1
        if self._step:
            self._period_s += (max(stamps[0].time_s - self._last_s, 1e-3) - self._period_s) / min(self._step, 10)
        self._last_s = stamps[0].time_s
        self._waiting.append((self._step, stamps))
        self._associate(found)
        delay = self._steps(max(self._how.bridge_s, _MEMORY_S if self._how.memory else 0))
        while self._waiting[0][0] + delay <= self._step:
            yield self._finish(*self._waiting.popleft())

    def flush(self) -> Iterator[Linked]:
        while self._waiting:
            yield self._finish(*self._waiting.popleft())

    def _steps(self, length_s: float) -> int:
        return min(round(length_s / self._period_s) + 1, _MOST_STEPS)

    def _associate(self, found: Found) -> None:
        if self._how.rivalry:
            found = found.where(np.argsort(-found.scores)[:_MOST_RIVALS])
        earliest = self._step - self._steps(self._how.bridge_s)
        alive = [track for track in self._tracks if track.last >= earliest]
        boxes, scores = [Box(*each) for each in found.xyxy.tolist()], found.scores.tolist()
        free, top_speed = dict(enumerate(found.classes.tolist())), self._how.speed_px_s * self._period_s
        if alive and free:
            for row, column in pair_cheapest(self._costs(alive, found, top_speed), _MOST_COST):
                alive[row].extend(self._step, boxes[column], scores[column], top_speed)
                del free[column]
        ended = self._lately_ended() if free and self._how.memory else []
        for at, kind in free.items():
            box = boxes[at]
            legacies = (run for last, run in ended if last.gap(box) <= _LOST_SIDES * box.side)
            legacy = _INHERITED * max(legacies, default=0)
            self._tracks.append(_Track(kind, self._step, [box], [scores[at]], [_RUN_RATE * scores[at]], legacy))

    def _lately_ended(self) -> list[tuple[Box, float]]:
        """The last box and the best run of each track that had a good one."""
        earliest = self._step - self._steps(_LOST_S)
        runs = (
            (track.boxes[-1], max(track.legacy, *track.runs))
            for track in self._tracks
            if earliest <= track.last < self._step
        )
        return [(box, run) for box, run in runs if run >= _SURE]

    def _costs(self, tracks: list[_Track], found: Found, top_speed: float) -> Array:
        """Of each track taking each detection. Points are complex numbers."""
        kinds, steps, scores, sides = np.array(
            [(t.kind, self._step - t.last, max(t.scores[-1], t.runs[-1]), t.boxes[-1].area ** 0.5) for t in tracks]
        ).T[..., None]
        starts, velocities = np.array([(complex(*t.boxes[-1].centre), t.velocity) for t in tracks]).T[..., None]
        moves, ways = centres(found.xyxy) @ (1, 1j) - starts, velocities * steps
        slack = sides / 2 + _SLACK_PX + _SLACK_SHARE * np.abs(ways)
        errors, leaps = np.abs(moves - ways) / slack, np.abs(moves) / (slack + top_speed)
        sure = np.minimum(scores, found.scores)
        costs = np.where(errors <= 1, errors, np.where((sure >= _SURE) & (leaps <= 1), 1.5 + leaps, np.inf))
        costs += np.abs(np.log(np.sqrt(sizes(found.xyxy).prod(1))) - np.log(sides)) + 0.1 * steps - 2 * sure
        return np.where(kinds == found.classes, costs, np.inf)

    def _finish(self, step: int, stamps: list[Stamp]) -> Linked:
        reach = max(self._steps(self._how.bridge_s), _LEAST_STEPS)
        others = min(reach, step) + min(reach, self._step - step)
        present = [track for track in self._tracks if track.first <= step <= track.last]
        scores = np.array([self._score(track, step - track.first, reach, others) for track in present])
        scores *= np.where(scores < scores.max(initial=0), 1 - self._how.rivalry, 1)
        kept = [track for track, score in zip(present, scores, strict=True) if score >= self._threshold]
        for track in kept:
            track.id = track.id or next(self._ids)
        xyxy = np.array([track.boxes[step - track.first] for track in kept]).reshape(-1, 4)
        found = Found(xyxy, scores[scores >= self._threshold], np.array([track.kind for track in kept], int))

        over, forgotten = min(step, self._step - reach), step - max(self._steps(_MEMORY_S), reach)
        self._tracks = [track for track in self._tracks if track.last > over]
        for track in present:
            track.forget_before(forgotten)
        return Linked(stamps, found, np.array([track.id for track in kept], int))

    def _score(self, track: _Track, at: int, reach: int, others: int) -> float:
        own, support, memory = track.scores[at], self._how.support, self._how.memory
        mean = (sum(track.scores[max(at - reach, 0) : at + reach + 1]) - own) / max(others, 1)
        return float(((1 - support) * own + support * mean) ** (1 - memory) * max(track.legacy, *track.runs) ** memory)


def link(frames: Iterable[tuple[list[Stamp], Found]], how: Linking, threshold: float) -> Iterator[Linked]:
    linker = _Linker(how, threshold)
    for stamps, found in frames:
        yield from linker.update(stamps, found)
    yield from linker.flush()
