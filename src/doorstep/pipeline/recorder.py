"""Holding packets until each visit's clip is complete."""

import math

from doorstep.core.events import Event
from doorstep.pipeline.results import Recording
from doorstep.video.clip import Clip
from doorstep.video.packets import Packet, Track
from doorstep.video.reader import Pace
from doorstep.video.tape import REORDER_S, Tape

AROUND_S = 5.0
# Frames that stand alone, as in MJPEG, are large, and any of them can be left out.
_MOST_INTRA_RATE = 10


class Recorder:
    def __init__(self, track: Track) -> None:
        self._track, self._tape, self._pace = track, Tape(), Pace(_MOST_INTRA_RATE)
        self._waiting: list[tuple[tuple[Event, ...], float, float]] = []

    @property
    def waiting_since_s(self) -> float:
        return min((start_s for _, start_s, _ in self._waiting), default=math.inf)

    def add(self, packet: Packet, settled_s: float) -> None:
        """No visit that starts before `settled_s` still needs a clip."""
        if not self._track.intra_only or self._pace.takes(packet.time_s):
            self._tape.add(packet, settled_s - AROUND_S)

    def moment(self, time_s: float) -> Clip:
        return self._clip(time_s - 0.01, time_s + 1)

    def around(self, start_s: float, end_s: float) -> Clip:
        return self._clip(start_s - AROUND_S, end_s + AROUND_S)

    def expect(self, events: tuple[Event, ...], start_s: float, end_s: float) -> None:
        self._waiting.append((events, start_s, end_s))

    def finished(self, now_s: float) -> list[Recording]:
        done = [each for each in self._waiting if now_s > each[2] + AROUND_S + REORDER_S]
        self._waiting = [each for each in self._waiting if each not in done]
        return [Recording(events, self.around(start_s, end_s)) for events, start_s, end_s in done]

    def _clip(self, start_s: float, end_s: float) -> Clip:
        return Clip(self._track, self._tape.span(start_s, end_s), start_s, end_s)
