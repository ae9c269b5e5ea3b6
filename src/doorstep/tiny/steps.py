"""What the tracking stages take: a step for each distinct frame.

They count in steps, which are more even than timestamps, where a repeated frame leaves a hole.
"""

from typing import NamedTuple

from doorstep.tiny.boxes import Found
from doorstep.tiny.moments import Stamp

_AVERAGED_STEPS, _MOST_STEPS = 10, 120


class Step(NamedTuple):
    stamps: list[Stamp]
    found: Found


class Pace:
    """The number of the latest step, from 0, and how long a step has lately been."""

    def __init__(self) -> None:
        self.step, self.period_s, self._last_s = -1, 1.0, 0.0

    def advance(self, step: Step) -> None:
        self.step, time_s = self.step + 1, step.stamps[0].time_s
        if self.step:
            self.period_s += (max(time_s - self._last_s, 1e-3) - self.period_s) / min(self.step, _AVERAGED_STEPS)
        self._last_s = time_s

    def steps(self, length_s: float) -> int:
        """Enough to span that time."""
        return min(round(length_s / self.period_s) + 1, _MOST_STEPS)
