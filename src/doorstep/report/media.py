"""A picture and a clip for each event, made in one more pass over its video."""

from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from doorstep.core.arrays import Image
from doorstep.core.boxes import Box
from doorstep.core.errors import VideoError
from doorstep.core.events import Event
from doorstep.core.pictures import Frame, resize, size_wh
from doorstep.video.folders import CLIP_SUFFIX
from doorstep.video.reader import VideoReader
from doorstep.video.writer import VideoWriter

_AROUND_S = 5.0
_CLIP_RATE, _CLIP_PIXELS = 30, 1280 * 720
_PICTURE_HEIGHT = 480
_BGR = {"delivery": (90, 200, 60), "pickup": (70, 70, 240), "unsure": (40, 190, 250)}


def picture_name(event: Event) -> str:
    return f"{event.id}.jpg"


def clip_name(event: Event) -> str:
    return f"{event.id}{CLIP_SUFFIX}"


def save_media(video: Path, events: list[Event], folder: Path) -> None:
    waiting = sorted(events, key=lambda event: -event.start_s)
    recording: list[_Recording] = []
    try:
        # The scan has reported any damage. What comes before it is still worth saving.
        with suppress(VideoError), VideoReader(video) as reader:
            for frame in reader.frames(_CLIP_RATE, _CLIP_PIXELS):
                while waiting and frame.time_s >= waiting[-1].start_s - _AROUND_S:
                    recording.append(_Recording(waiting.pop(), folder, reader, frame))
                for each in [each for each in recording if frame.time_s > each.event.end_s + _AROUND_S]:
                    recording.remove(each)
                    each.finish()
                for each in recording:
                    each.add(frame)
                if not waiting and not recording:
                    break
    finally:
        for each in recording:
            each.finish()


class _Recording:
    def __init__(self, event: Event, folder: Path, reader: VideoReader, first: Frame) -> None:
        self.event, self._folder, self._source_wh = event, folder, reader.size_wh
        self._writer = VideoWriter(folder / clip_name(event), size_wh(first.image), min(reader.rate, _CLIP_RATE))
        self._wanted_s = (event.start_s - 0.5, event.time_s, event.end_s + 1)
        self._stills = [first.image] * 3

    def add(self, frame: Frame) -> None:
        self._writer.write(frame)
        self._stills = [
            frame.image if frame.time_s <= time_s else still
            for time_s, still in zip(self._wanted_s, self._stills, strict=True)
        ]

    def finish(self) -> None:
        self._writer.close()
        (self._folder / picture_name(self.event)).write_bytes(cv2.imencode(".jpg", self._picture())[1].tobytes())

    def _picture(self) -> Image:
        """The moment itself, beside the place before and after."""
        width, height = size_wh(self._stills[0])
        half_wh = (max(1, round(width / height * _PICTURE_HEIGHT / 2)), _PICTURE_HEIGHT // 2)
        before, moment, after = (
            self._marked(resize(still, (half_wh[0] * scale, half_wh[1] * scale)), caption)
            for still, scale, caption in zip(self._stills, (1, 2, 1), ("before", "", "after"), strict=True)
        )
        return np.hstack((moment, np.vstack((before, after))))

    def _marked(self, image: Image, caption: str) -> Image:
        if self.event.box_xywh:
            scale = np.array(size_wh(image)) / self._source_wh
            corners = Box.from_xywh(*self.event.box_xywh).scaled(*scale).padded(3).xywh
            cv2.rectangle(image, corners, _BGR[self.event.label], 2)
        if caption:
            image[:24, :70] //= 3
            cv2.putText(image, caption, (7, 17), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255, 255, 255), 1, cv2.LINE_AA)
        return image
