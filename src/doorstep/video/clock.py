"""Time that starts at zero and keeps rising, whatever the timestamps do."""

# Recorders that save only motion leave honest gaps of minutes. A longer one is a clock that was set.
_LONGEST_GAP_S = 3600.0


class Clock:
    def __init__(self, frame_s: float) -> None:
        self._frame_s = frame_s
        self._time_s: float | None = None
        self._stamp_s: float | None = None

    def tick(self, stamp_s: float | None) -> float:
        """The time of the next frame. A stamp that is missing, goes back or leaps counts as one frame."""
        step = self._frame_s
        if stamp_s is not None and self._stamp_s is not None:
            gap = stamp_s - self._stamp_s
            if -1 < gap <= 0:
                # Frames stamped in decoding order, as in AVI: count nothing until the stamps catch up.
                stamp_s, step = self._stamp_s, 0.0
            elif 0 < gap <= _LONGEST_GAP_S:
                step = gap
        self._stamp_s = stamp_s
        self._time_s = 0.0 if self._time_s is None else self._time_s + step
        return self._time_s
