"""What is kept of the video while visits are open, and what a finished visit is judged on."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from doorstep.core.arrays import Array, Image
from doorstep.core.pictures import AnyFrame, Frame, difference, match_exposure, match_light, median, shrink, size_wh
from doorstep.motion.visits import Visit

FRAMES_PER_S = 5
FRAME_PIXELS = 960 * 540
"""The rate and the largest size at which video is analysed."""

PLATE_S = 1.7
"""A plate is the median of frames over this long, which removes those who walk by."""
_SHORTEST_PLATE_S = 0.5
_MOST_SHARP = 4 * FRAMES_PER_S
SMALL_PIXELS = 416 * 234
_MOST_FRAMES = 100
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_MID_GREY, _LEAST_CHANGE = 110, 7
# If most pixels differ by more than this, one exposure for the whole picture doesn't explain the light.
_EVEN_LIGHT = 2


@dataclass(frozen=True)
class Footage:
    visit: Visit
    before: Image
    after: Image
    """The place before and after the visit, at full size and registered to each other."""
    frames: list[Frame]
    """Small frames, from the time of `before` to that of `after`."""

    @property
    def size_wh(self) -> tuple[int, int]:
        return size_wh(self.before)

    @property
    def frame_scale(self) -> float:
        """From the visit's pixels to those of the small frames."""
        return size_wh(self.frames[0].image)[0] / self.size_wh[0]

    @cached_property
    def small_plates(self) -> tuple[Image, Image]:
        return shrink(self.before, SMALL_PIXELS), shrink(self.after, SMALL_PIXELS)

    @cached_property
    def change(self) -> Array:
        """How far each pixel of the small plates differs, beyond what the light and a pixel of drift explain."""
        darker, brighter = sorted(self.small_plates, key=np.mean)
        change = _change(brighter, match_exposure(darker, brighter))
        return change if _usual(change) <= _EVEN_LIGHT else _change(brighter, match_light(darker, brighter))

    @cached_property
    def noise_level(self) -> float:
        return _LEAST_CHANGE + 3 * _usual(self.change)

    @cached_property
    def changed(self) -> Array:
        return self.change > self.noise_level

    def frame_at(self, time_s: float) -> Frame:
        return min(self.frames, key=lambda frame: abs(frame.time_s - time_s))

    def plate_without_mover(self, time_s: float) -> Image:
        """The small plate that is further away in time is the less likely to show them too."""
        return self.small_plates[time_s - self.visit.start_s < self.visit.end_s - time_s]


def within_a_pixel(image: Array) -> tuple[Array, Array]:
    """The least and the most that each pixel can become if the picture shifts by up to one."""
    return cv2.erode(image, _NEIGHBOURS), cv2.dilate(image, _NEIGHBOURS)


def _change(plate: Image, other: Image) -> Array:
    outside = [
        difference(each, cv2.min(cv2.max(each, least), most))
        for each, (least, most) in ((plate, within_a_pixel(other)), (other, within_a_pixel(plate)))
    ]
    gain = float(np.clip(_MID_GREY / (plate.mean() + 1), 1, 2.5))
    return cv2.convertScaleAbs(cv2.blur(cv2.max(*outside), (3, 3)), alpha=gain)


def _usual(change: Array) -> float:
    return float(np.median(change[::4, ::4]))


class History:
    """The last seconds at full size, and up to 100 small frames that reach back as far as needed."""

    def __init__(self) -> None:
        self._sharp: deque[AnyFrame] = deque(maxlen=_MOST_SHARP)
        self.small: list[Frame] = []
        self.size_wh = (0, 0)

    def add(self, frame: AnyFrame, keep_from_s: float) -> Image:
        """Remember a frame, and return its small copy."""
        self._sharp.append(frame)
        self.release_small(keep_from_s)
        if len(self.small) >= _MOST_FRAMES:
            times = np.array([each.time_s for each in self.small[:-_MOST_SHARP]])  # Thin out evenly.
            del self.small[1 + int(np.argmin(times[2:] - times[:-2]))]
        self.size_wh = frame.size_wh
        self.small.append(Frame(frame.time_s, frame.shrunk(SMALL_PIXELS)))
        return self.small[-1].image

    def release_small(self, keep_from_s: float) -> None:
        # The newest are always spared: a visit may have begun in them.
        older, newest = self.small[: 1 - _MOST_SHARP], self.small[1 - _MOST_SHARP :]
        self.small = [each for each in older if each.time_s >= keep_from_s - PLATE_S] + newest

    def release_sharp(self, start_s: float) -> None:
        """Let go of the full-size frames that no plate needs, if none is wanted of the place before `start_s`."""
        sharp = self._sharp
        last_s = max((each.time_s for each in sharp if each.time_s <= start_s - 0.01), default=sharp[0].time_s)
        while len(sharp) > 1 and sharp[1].time_s <= last_s - PLATE_S:
            sharp.popleft()

    def plate_before(self, time_s: float) -> Image:
        """The place just before a time or, if no frames are that old, in the oldest ones."""
        end_s = max(time_s - 0.01, self._sharp[0].time_s + _SHORTEST_PLATE_S)
        older = [frame for frame in self._sharp if frame.time_s <= end_s]
        return plate_of([frame for frame in older if frame.time_s >= older[-1].time_s - PLATE_S])

    def plate_after(self, time_s: float) -> Image:
        """The place now, from frames later than a time as far as there are any."""
        now_s = self._sharp[-1].time_s
        start_s = min(max(time_s + 0.01, now_s - PLATE_S), now_s - _SHORTEST_PLATE_S)
        return plate_of([frame for frame in self._sharp if frame.time_s >= start_s])


def plate_of(frames: Sequence[AnyFrame]) -> Image:
    count = 5 if len(frames) >= 5 else 3
    return median((frames[i].image for i in np.linspace(0, len(frames) - 1, count).round().astype(int)), count)
