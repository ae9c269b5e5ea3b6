"""From frames to the footage of finished visits. Scanning and training both cut visits with this."""

from collections.abc import Callable, Iterable, Iterator

from doorstep.core.arrays import Image
from doorstep.core.pictures import AnyFrame, Frame, shrink, size_wh
from doorstep.delivery.footage import PLATE_S, Footage, History
from doorstep.motion.background import Background
from doorstep.motion.blobs import find_blobs
from doorstep.motion.registration import align
from doorstep.motion.tracks import CentroidTracker
from doorstep.motion.visits import QUIET_S, Visit, Visits
from doorstep.pipeline.view import View

LONGEST_VISIT_S = 180.0
"""A longer stay is judged in parts."""
_MOTION_PIXELS = 208 * 117


class VisitCutter:
    """`still_there` is asked before a quiet visit ends, since a motionless visitor makes no tracks."""

    def __init__(self, still_there: Callable[[Footage], bool], view: View | None = None) -> None:
        self._still_there, self._view = still_there, view or View()
        self._history = History()
        self._background = Background()
        self._tracker: CentroidTracker | None = None
        self._visits = Visits()
        self._before: dict[Visit, Image] = {}

    @property
    def open_since_s(self) -> float | None:
        """The start of the oldest visit that has not ended."""
        return min((visit.start_s for visit in self._visits.open), default=None)

    def run(self, frames: Iterable[Frame]) -> Iterator[Footage]:
        for frame in frames:
            yield from self.update(frame)
        yield from self.flush()

    def update(self, frame: AnyFrame) -> list[Footage]:
        """Take the next frame. Returns the visits that it ends."""
        now_s, visits = frame.time_s, self._visits
        small = self._history.add(frame, self._needed_from_s(now_s))
        coarse = shrink(small, _MOTION_PIXELS)
        (width, height), (columns, rows) = self._history.size_wh, size_wh(coarse)
        blobs = [box.scaled(width / columns, height / rows) for box in find_blobs(self._background.update(coarse))]
        blobs = [box for box in blobs if self._view.counts_mover(box, (width, height))]
        self._tracker = self._tracker or CentroidTracker((width, height))
        visits.update(now_s, self._tracker.update(now_s, blobs))
        self._before = {
            visit: self._before[visit] if visit in self._before else self._history.plate_before(visit.start_s)
            for visit in visits.open
        }
        self._history.release_sharp(self._tracker.undecided_since_s)

        ended = [self._footage(visit) for visit in visits.open if now_s - visit.start_s >= LONGEST_VISIT_S]
        for footage in ended:
            visits.close(footage.visit)
        for visit in visits.quiet(now_s):
            footage = self._footage(visit)
            if self._still_there(footage):
                visit.held_until_s = now_s + QUIET_S
            else:
                visits.close(visit)
                ended.append(footage)
        if ended:
            self._history.release_small(self._needed_from_s(now_s))
        return ended

    def flush(self) -> list[Footage]:
        """End the visits that are open when the video does."""
        ended = [self._footage(visit) for visit in sorted(self._visits.open, key=lambda visit: visit.start_s)]
        self._visits = Visits()
        return ended

    def _needed_from_s(self, now_s: float) -> float:
        return now_s if (since_s := self.open_since_s) is None else since_s

    def _footage(self, visit: Visit) -> Footage:
        before = self._before[visit]
        after = align(self._history.plate_after(visit.latest[0]), before)
        start_s = visit.start_s - PLATE_S
        return Footage(visit, before, after, [each for each in self._history.small if each.time_s >= start_s])
