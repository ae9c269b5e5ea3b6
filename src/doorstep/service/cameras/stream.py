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
            passed_over: set[str] = set()
            for result in self.watcher.run(reader):
                if isinstance(result, Sighting):
                    if not self._report(result):
                        passed_over.add(result.event.id)
                elif result.events[0].id in passed_over:
                    passed_over.remove(result.events[0].id)
                else:
                    self._clips.save_later(self.name, result)
                del result  # It holds the visit's pictures, and the next one may be hours away.

    def _report(self, sighting: Sighting) -> bool:
        """False if it isn't kept. Its picture is then not made either, which costs more than judging a snowflake."""
        if not self._doors.has_room_for(entry := Entry(sighting.event, self.name, sighting.unix_s, time.time())):
            return False
        picture = event_picture(sighting)  # First, or two decoders would need memory at once.
        self._clips.insure(sighting.event, sighting.so_far)
        self._doors.report(entry, picture, sighting.verdict.testimony)
        return True
