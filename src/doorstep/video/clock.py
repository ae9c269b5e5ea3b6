"""Time that runs on without leaps, whatever the timestamps do."""

from typing import NamedTuple

_GAP_S = 10.0
# Recorders that save only motion leave honest gaps of minutes. A longer one is a clock that was set.
_LONGEST_GAP_S = 3600.0
# H.264 and HEVC store a frame at most this many places from where it is shown.
_REORDER = 16
_ROOM_FOR_B_FRAMES = 8


class Tick(NamedTuple):
    time_s: float
    """With gaps closed up, so that no visit or clip grows by a leap in the timestamps."""
    skipped_s: float
    """The honest gaps so far. A player shows the frame at the sum of the two."""


class _Stretch(NamedTuple):
    """A run of stamps without a leap."""

    newest_stamp_s: float
    offset_s: float
    skipped_s: float


class Clock:
    """Times packets as they are stored, which with B-frames is not the order in which they are shown."""

    def __init__(self, frame_s: float) -> None:
        self._frame_s = frame_s
        self._reach_s = max(_GAP_S, _REORDER * frame_s)
        self._newest_s = -frame_s
        self._stretches: list[_Stretch] = []

    def tick(self, stamp_s: float | None, key: bool) -> Tick:
        """A stamp that is missing, restarts or leaps counts as one frame."""
        if stamp_s is None:
            self._newest_s += self._frame_s
            return Tick(self._newest_s, self._stretches[0].skipped_s if self._stretches else 0.0)
        # A B-frame from before a gap may be stored after it. A key frame follows everything before it.
        for index, stretch in enumerate(self._stretches[: 1 if key else 2]):
            step = stamp_s - stretch.newest_stamp_s
            if abs(step) <= self._reach_s and (step > 0 or not key):
                self._stretches[index] = stretch._replace(newest_stamp_s=max(stamp_s, stretch.newest_stamp_s))
                break
        else:
            stretch = self._leap(stamp_s, key)
            self._stretches = [stretch, *self._stretches[:1]]
        self._newest_s = max(self._newest_s, stamp_s + stretch.offset_s)
        return Tick(stamp_s + stretch.offset_s, stretch.skipped_s)

    def _leap(self, stamp_s: float, key: bool) -> _Stretch:
        if not self._stretches:
            return _Stretch(stamp_s, self._newest_s + self._frame_s - stamp_s, 0.0)
        last, step = self._stretches[0], self._frame_s * (1 if key else _ROOM_FOR_B_FRAMES)
        gap = stamp_s - last.newest_stamp_s
        skipped_s = gap - step if 0 < gap <= _LONGEST_GAP_S else 0.0
        return _Stretch(stamp_s, self._newest_s + step - stamp_s, last.skipped_s + skipped_s)
