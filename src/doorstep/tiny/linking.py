"""Linking detections into tracks, which then bridge missed frames and outvote strays.

A ball moves many times its own size between frames, so boxes are linked by distance from a prediction, not by
overlap. A frame is given out a little late, when the frames after it have had their say:

    nearby = (1 - support) * its own score + support * its track's mean score in the frames around it
    score = nearby ^ (1 - memory) * (its track's best run of scores on the move, within two seconds) ^ memory

So a ball that is held or has come to rest is kept, however faint, and a speck that never flew is dropped.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import numpy as np

from doorstep.core.arrays import Array
from doorstep.tiny.boxes import Found, centres, distances, pair_cheapest, sizes
from doorstep.tiny.moments import Stamp
from doorstep.tiny.settings import Linking

_MEMORY_S = 2.0
_LEAST_STEPS, _MOST_STEPS = 2, 120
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


class _Sighting(NamedTuple):
    xyxy: Array
    score: float
    run: float
    """A moving average of the track's scores up to here, weighed by how much it moved."""


@dataclass(eq=False)
class _Track:
    kind: int
    last: int
    seen: dict[int, _Sighting]
    """By step. Steps are more even than timestamps, in which a repeated frame leaves a hole."""
    velocity_xy: Array = field(default_factory=lambda: np.zeros(2))
    id: int = 0

    def extend(self, step: int, xyxy: Array, score: float, top_speed: float) -> None:
        last, steps = self.seen[self.last], step - self.last
        for missed in range(1, steps):
            between = last.xyxy + (xyxy - last.xyxy) * missed / steps
            self.seen[self.last + missed] = _Sighting(between, _BRIDGED_SHARE * min(score, last.score), 0)
        moved = centres(xyxy - last.xyxy) / steps
        # A box's wobble is averaged out, and a move that is large beside the box is believed at once.
        trust = 1 if len(self.seen) == steps else min(1, 0.3 + np.abs(moved).max() / sizes(xyxy).max())
        self.velocity_xy = self.velocity_xy + trust * (moved - self.velocity_xy)
        weight = min(max(math.hypot(*self.velocity_xy) / (_MOVING_SHARE * top_speed), _RESTING_WEIGHT), 1)
        run = last.run * (1 - _RUN_RATE) ** steps + _RUN_RATE * weight * score
        self.seen[step], self.last = _Sighting(xyxy, score, run), step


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
        earliest = self._step - self._steps(self._how.bridge_s)
        alive = [track for track in self._tracks if track.last >= earliest]
        free, top_speed = set(range(len(found.scores))), self._how.speed_px_s * self._period_s
        if alive and free:
            for row, column in pair_cheapest(self._costs(alive, found, top_speed), _MOST_COST):
                alive[row].extend(self._step, found.xyxy[column], float(found.scores[column]), top_speed)
                free.remove(column)
        for at in sorted(free):
            first = _Sighting(found.xyxy[at], float(found.scores[at]), _RUN_RATE * float(found.scores[at]))
            self._tracks.append(_Track(int(found.classes[at]), self._step, {self._step: first}))

    def _costs(self, tracks: list[_Track], found: Found, top_speed: float) -> Array:
        boxes, scores, runs = map(np.array, zip(*(track.seen[track.last] for track in tracks), strict=True))
        steps = np.array([[self._step - track.last] for track in tracks])
        ways = np.array([track.velocity_xy for track in tracks]) * steps
        sides, own_sides = (np.sqrt(sizes(each).prod(1)) for each in (boxes, found.xyxy))
        slack = sides[:, None] / 2 + _SLACK_PX + _SLACK_SHARE * np.hypot(ways[:, :1], ways[:, 1:])
        errors = distances(centres(boxes) + ways, centres(found.xyxy)) / slack
        sure = np.minimum(np.maximum(scores, runs)[:, None], found.scores)
        leaps = distances(centres(boxes), centres(found.xyxy)) / (slack + top_speed)
        costs = np.where(errors <= 1, errors, np.where((sure >= _SURE) & (leaps <= 1), 1.5 + leaps, np.inf))
        costs += np.abs(np.log(own_sides / sides[:, None])) + 0.1 * steps - 2 * sure
        return np.where(np.array([[track.kind] for track in tracks]) == found.classes, costs, np.inf)

    def _finish(self, step: int, stamps: list[Stamp]) -> Linked:
        reach = max(self._steps(self._how.bridge_s), _LEAST_STEPS)
        around = [at for at in range(max(step - reach, 0), min(step + reach, self._step) + 1) if at != step] or [step]
        present = [track for track in self._tracks if step in track.seen]
        scores = np.array([self._score(track, step, around) for track in present])
        scores *= np.where(scores < scores.max(initial=0), 1 - self._how.rivalry, 1)
        kept = [track for track, score in zip(present, scores, strict=True) if score >= self._threshold]
        for track in kept:
            track.id = track.id or next(self._ids)
        xyxy = np.array([track.seen[step].xyxy for track in kept]).reshape(-1, 4)
        found = Found(xyxy, scores[scores >= self._threshold], np.array([track.kind for track in kept], int))

        self._tracks = [track for track in self._tracks if track.last > min(step, self._step - reach)]
        forgotten = step - max(self._steps(_MEMORY_S), reach)
        for track in present:
            while (oldest := next(iter(track.seen))) < forgotten:
                del track.seen[oldest]
        return Linked(stamps, found, np.array([track.id for track in kept], int))

    def _score(self, track: _Track, step: int, around: list[int]) -> float:
        support, memory = self._how.support, self._how.memory
        mean = sum(track.seen[at].score for at in around if at in track.seen) / len(around)
        nearby = (1 - support) * track.seen[step].score + support * mean
        return float(nearby ** (1 - memory) * max(each.run for each in track.seen.values()) ** memory)


def link(frames: Iterable[tuple[list[Stamp], Found]], how: Linking, threshold: float) -> Iterator[Linked]:
    linker = _Linker(how, threshold)
    for stamps, found in frames:
        yield from linker.update(stamps, found)
    yield from linker.flush()
