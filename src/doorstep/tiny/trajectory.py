"""For scenes with one object: the likeliest path through the frames' detections, by Viterbi's algorithm.

A path is worth the sum, over its detections, of

    logit(score) - logit(neutral score) - min((change of velocity / slack)^2, cost of a turn)

less costs for starting, and for the time that it goes unseen or stands still. So a faint ball that flies smoothly past
a player beats the player's hand, which a choice made frame by frame would jump to. A state is a move between two
detections.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from doorstep.core.arrays import Array
from doorstep.tiny.boxes import Found, centres, sides
from doorstep.tiny.steps import Pace, Step

# The costs are from a search on the `train` split's badminton.
_NEUTRAL_SCORE = 0.15
_START_COST, _TURN_COST, _LEAP_COST, _MISS_COST, _REST_COST = 6, 3, 3, 1, 0.6
_SLACK_SIDES, _SLACK_SHARE = 0.6, 0.15
_MOVING_SHARE = 0.03  # of the top speed
_FULL_EVIDENCE_S = 0.04  # Frames that come faster than this mostly repeat each other's evidence.
_LEAST_ON_PATH = 0.5
_DELAY_S = 1.0
_CANDIDATES, _MOST_GAP = 6, 8
_MOVES = _CANDIDATES * _MOST_GAP
"""The ways to reach a detection, the oldest origin first. One more, the last, is to start there."""
_GAPS = np.repeat(np.arange(_MOST_GAP, 0, -1), _CANDIDATES)


class _State(NamedTuple):
    step: int
    candidate: int
    move: int


class _Layer(NamedTuple):
    step: Step
    earlier_moves: Array
    """By candidate and move: how the best such path reached that move's origin."""
    earlier_end: _State | None
    """Where the best path before this step ended."""


class _Trellis:
    def __init__(self, speed_px_s: float) -> None:
        self._speed_px_s, self._pace = speed_px_s, Pace()
        self._layers: deque[_Layer] = deque()
        self._best = 0.0
        self._end: _State | None = None
        # A row for each origin. Points are complex numbers.
        self._points = np.zeros(_MOVES, np.complex64)
        self._velocities = np.zeros((_MOVES, _MOVES), np.complex64)
        self._slacks = np.ones((_MOVES, _MOVES), np.float32)
        self._worths = np.full((_MOVES, _MOVES + 1), -np.inf)

    def update(self, step: Step) -> Iterator[Step]:
        self._pace.advance(step)
        found = step.found.where(np.argsort(-step.found.scores)[:_CANDIDATES])
        self._layers.append(_Layer(step._replace(found=found), self._extend(found), self._end))
        newest = self._worths[-_CANDIDATES:]
        if newest.max() > self._best:
            self._best, self._end = newest.max(), _State(self._pace.step, *divmod(int(newest.argmax()), _MOVES + 1))
        yield from self.decide(keep=self._pace.steps(_DELAY_S))

    def decide(self, keep: int) -> Iterator[Step]:
        """Give out all but the last steps, each with the detection that the best path so far takes, or none."""
        first, state, chosen = self._pace.step + 1 - len(self._layers), self._end, {}
        while state is not None and state.step >= first:
            (step, candidate, move), layer = state, self._layers[state.step - first]
            chosen[step] = candidate
            if move == _MOVES:
                state = layer.earlier_end
            else:
                state = _State(step - int(_GAPS[move]), move % _CANDIDATES, int(layer.earlier_moves[candidate, move]))
        for number in range(first, self._pace.step + 1 - keep):
            done = self._layers.popleft().step
            found = done.found.where(np.arange(len(done.found.scores)) == chosen.get(number))
            yield done._replace(found=found._replace(scores=_LEAST_ON_PATH + (1 - _LEAST_ON_PATH) * found.scores))

    def _extend(self, found: Found) -> Array:
        """Add the best path for each move to each detection. Returns the moves before those."""
        top_speed = self._speed_px_s * self._pace.period_s
        length = self._pace.period_s / _FULL_EVIDENCE_S
        weight = min(1, length)
        points = (centres(found.xyxy) @ (1, 1j)).astype(np.complex64)
        velocities = (points[:, None] - self._points) / _GAPS.astype(np.float32)
        speeds = np.abs(velocities)
        smooth = (
            self._worths[:, :_MOVES] - (np.abs(velocities[..., None] - self._velocities) / self._slacks) ** 2 * weight
        )
        straight, turned = (
            smooth.max(2),
            self._worths.max(1) - _TURN_COST - _LEAP_COST * speeds * _GAPS / top_speed * weight,
        )
        earlier_moves = np.where(straight > turned, smooth.argmax(2), self._worths.argmax(1))
        costs = _MISS_COST * (_GAPS - 1) + _REST_COST * (1 - speeds / (_MOVING_SHARE * top_speed)).clip(0)
        started = np.full((len(points), 1), self._best - _START_COST)
        worths = np.hstack((np.maximum(straight, turned) - length * costs, started))
        worths += weight * (_logit(found.scores) - _logit(_NEUTRAL_SCORE))[:, None]
        slacks = _SLACK_SIDES * sides(found.xyxy)[:, None] + _SLACK_SHARE * speeds
        slacks *= max(1, length)  # Over a longer step, a flight bends more.

        for rows, new in zip(
            (self._points, self._velocities, self._slacks, self._worths),
            (points, velocities, slacks, worths),
            strict=True,
        ):
            rows[:-_CANDIDATES] = rows[_CANDIDATES:]
            rows[-_CANDIDATES:][: len(new)] = new
        self._worths[-_CANDIDATES:][len(points) :] = -np.inf
        return np.asarray(earlier_moves)


def _logit(scores: Array | float) -> Array:
    return np.asarray(np.log(scores / np.maximum(1 - scores, 1e-3)))


def on_likeliest_path(steps: Iterable[Step], speed_px_s: float) -> Iterator[Step]:
    """Each step, a second late, with at most one detection. The path vouches for it, so its score is raised."""
    trellis = _Trellis(speed_px_s)
    for step in steps:
        yield from trellis.update(step)
    yield from trellis.decide(keep=0)
