"""A live camera."""

import threading
import time

from doorstep.pipeline.watcher import Sighting, Watcher
from doorstep.report.media import event_picture
from doorstep.service.cameras.camera import Camera
from doorstep.service.cameras.clips import ClipSaver
from doorstep.service.doors import Doors
from doorstep.service.entries import Entry
from doorstep.video.address import public_name
from doorstep.video.reader import VideoReader


def video_words(reader: VideoReader) -> str:
    return "{} by {}, {:.3g} fps, {}".format(*reader.size_wh, reader.rate, reader.codec)


class StreamCamera(Camera):
    def __init__(
        self, name: str, url: str, watcher: Watcher, doors: Doors, clips: ClipSaver, stop: threading.Event
    ) -> None:
        super().__init__(name, watcher, doors, stop)
        self._url, self._clips, self.source = url, clips, public_name(url)

    @property
    def advice(self) -> str | None:
        return self.watcher.status.advice

    def _watch(self) -> None:
        with VideoReader(self._url, name=self.name, stop=self._stop) as reader:
            self.video = video_words(reader)
            self._went_online()
            for result in self.watcher.run(reader):
                if isinstance(result, Sighting):
                    entry = Entry(result.event, self.name, result.unix_s, time.time())
                    picture = event_picture(result)  # First, or two decoders would need memory at once.
                    self._clips.insure(result.event, result.so_far)
                    self._doors.report(entry, picture, result.verdict.testimony)
                else:
                    self._clips.save_later(self.name, result)
                del result  # It holds the visit's frames, and the next one may be hours away.
