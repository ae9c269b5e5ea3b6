"""Running the motion stages only while something stirs.

They start afresh, a fixed time before two plain stirs that end a calm. So a visit is cut in the same way whatever came
before that calm: whether the gate slept, where a scan was resumed, or how long the camera has been on.
"""

import math
from collections import deque
from collections.abc import Callable

from doorstep.core.arrays import Image
from doorstep.core.pictures import AnyFrame
from doorstep.delivery.footage import PLATE_S, Footage
from doorstep.pipeline.cutter import VisitCutter
from doorstep.pipeline.sentry import PLAINLY, THUMBNAIL_PIXELS, excess, stirs
from doorstep.pipeline.view import View

LEAD_S = PLATE_S + 0.25
"""Enough for the picture of the place before the visit. It is also the shortest calm."""
_AGAIN_S = 0.7  # as long as a track waits for its mover
_SETTLE_S = 2.5
# A track becomes a visit with the steps that it remembers.
_BACKDATING_S = 5.0


class Lookout:
    def __init__(self, still_there: Callable[[Footage], bool]) -> None:
        self._still_there = still_there
        self._cutter: VisitCutter | None = None
        self._lead: deque[AnyFrame] = deque()
        self._stirred_s = self._plain_s = self._active_s = self._calm_since_s = -math.inf
        self._thumbnail: Image | None = None
        self._first_s, self._saw_calm = math.inf, False
        self.saw_rest = False
        """Whether, since the first frame, not even faint stirs came in pairs for as long as a calm."""

    @property
    def latest_s(self) -> float:
        return self._lead[-1].time_s if self._lead else -math.inf

    @property
    def open_since_s(self) -> float | None:
        return self._cutter.open_since_s if self._cutter else None

    @property
    def came_late(self) -> bool:
        """Whether a visit is open that frames from before the first might have cut in another way."""
        return not self._saw_calm and self.open_since_s is not None

    @property
    def earliest_start_s(self) -> float:
        """No visit that has yet to end starts before this."""
        if not self._lead:
            return math.inf
        since_s = self.open_since_s
        return min(self.latest_s - _BACKDATING_S, math.inf if since_s is None else since_s)

    def update(self, frame: AnyFrame, view: View) -> list[Footage]:
        """Take the next frame. Returns the visits that it ends."""
        if self._cutter and self.open_since_s is not None:
            self._lead, self._thumbnail = deque([frame]), None
            self._stirred_s = self._plain_s = self._active_s = self._calm_since_s = frame.time_s
            return self._cutter.update(frame)
        lead, previous, now_s = self._lead, self._thumbnail, frame.time_s
        self._thumbnail = frame.shrunk(THUMBNAIL_PIXELS)
        if not lead:
            self._first_s = self._calm_since_s = now_s
            self._saw_calm = self.saw_rest = False
        self.saw_rest |= now_s - max(self._first_s, self._active_s) > LEAD_S
        change = None if previous is None else excess(self._thumbnail, previous)
        stirred = change is not None and stirs(change, view)
        if change is not None and stirred and stirs(change, view, PLAINLY):
            if self._follows(self._plain_s, now_s):
                if self._plain_s - self._calm_since_s > LEAD_S:
                    # Other stirs may have been noise, of which a sleeping gate would have shown none.
                    self._cutter, self._stirred_s, self._saw_calm = None, self._plain_s, True
                self._calm_since_s = self._plain_s
            self._plain_s = now_s
        again = stirred and self._follows(self._stirred_s, now_s)
        lead.append(frame)
        fresh = [frame]
        if again and not self._cutter:
            self._cutter = VisitCutter(self._still_there, view)
            fresh = [each for each in lead if each.time_s >= self._stirred_s - LEAD_S or len(lead) <= 3]
        self._stirred_s = now_s if stirred else self._stirred_s
        self._active_s = now_s if again else self._active_s
        while len(lead) > 2 and lead[0].time_s < now_s - LEAD_S - _AGAIN_S:
            lead.popleft()
        if now_s - self._active_s > _SETTLE_S:
            self._cutter = None
        return [footage for each in fresh for footage in self._cutter.update(each)] if self._cutter else []

    def flush(self) -> list[Footage]:
        """End the open visits, and forget all frames: those that follow, if any, won't join on."""
        ended = self._cutter.flush() if self._cutter else []
        self._cutter = self._thumbnail = None
        self._stirred_s = self._plain_s = self._active_s = -math.inf
        self._lead.clear()
        return ended

    def _follows(self, stir_s: float, now_s: float) -> bool:
        """One stir alone is a clock's tick, or the fresh noise of a key frame."""
        return now_s - stir_s <= _AGAIN_S or stir_s == self.latest_s
