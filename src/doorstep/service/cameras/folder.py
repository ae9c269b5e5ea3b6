"""A folder that a doorbell drops clips into."""

import hashlib
import logging
import os
import threading
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from doorstep.core.arrays import Image
from doorstep.core.errors import VideoError, describe
from doorstep.core.events import Event
from doorstep.delivery.footage import FRAME_PIXELS
from doorstep.delivery.testimony import Testimony
from doorstep.pipeline.watcher import Recording, Sighting, Watcher
from doorstep.report.media import event_picture
from doorstep.service.cameras.camera import Camera
from doorstep.service.cameras.clips import ClipSaver, is_plain
from doorstep.service.cameras.inbox import Arrival, Inbox
from doorstep.service.doors import Doors
from doorstep.service.entries import Entry
from doorstep.service.errors import StoreError
from doorstep.service.store import Store
from doorstep.video.reader import VideoReader

log = logging.getLogger(__name__)

# Clips that lay there for longer than this when the folder was first watched are no news.
_NEWS_S = 3600.0
_HEAD_BYTES = 64 * 1024
_LOOK_AGAIN_S = 5.0
# A file's clips wait in memory until all of it is read, and an hour of a busy street has many.
_MOST_PLAIN_CLIPS = 16

_Found = tuple[Event, bytes, Testimony | None]


class FolderCamera(Camera):
    def __init__(
        self,
        name: str,
        folder: Path,
        watcher: Watcher,
        doors: Doors,
        clips: ClipSaver,
        stop: threading.Event,
        store: Store,
        keep_days: float,
    ) -> None:
        super().__init__(name, watcher, doors, stop)
        self._folder, self._clips, self._store, self._keep_s = folder, clips, store, keep_days * 86400
        self.source = _text(folder)
        self._inbox = Inbox(name, folder, store.database)
        self._advice: str | None = None
        self._first_watched_s = store.database.setting(key := f"first_watched/{name}/{self.source}", time.time())
        with suppress(StoreError):
            store.database.set(key, self._first_watched_s)

    @property
    def advice(self) -> str | None:
        return self._advice

    def picture(self) -> Image | None:
        if self._inbox.newest and super().picture() is None:
            with suppress(VideoError), VideoReader(self._inbox.newest) as reader:
                reader.rotate(self.watcher.view.rotate)
                return next((frame.image for frame in reader.frames(1, FRAME_PIXELS)), None)
        return super().picture()

    def _watch(self) -> None:
        while not self._stop.is_set():
            began_s = time.monotonic()
            ready = sorted(self._inbox.ready(), key=lambda clip: not self._is_news(clip))
            listed_s = time.monotonic()
            self._went_online()
            for clip in ready:
                if self._stop.is_set() or time.monotonic() - listed_s > _LOOK_AGAIN_S:
                    break
                if self._is_news(clip) or clip.arrived_s > self._first_watched_s - self._keep_s:
                    self._scan(clip)
                else:
                    self._inbox.mark_done(clip, for_good=False)
            if not ready:  # A huge folder is listed less often.
                self._stop.wait(max(1.0, min(30.0, 50 * (listed_s - began_s))))

    def _is_news(self, clip: Arrival) -> bool:
        return bool(clip.arrived_s > self._first_watched_s - _NEWS_S)

    def _scan(self, clip: Arrival) -> None:
        """Nothing is reported before the whole clip is read: half of one can give another verdict."""
        name = _text(clip.path.relative_to(self._folder))
        found: list[_Found] = []
        recordings: list[Recording] = []
        damage = None
        try:
            with VideoReader(clip.path, name=name, stop=self._stop) as reader, clip.path.open("rb") as file:
                head = file.read(_HEAD_BYTES)
                for result in self.watcher.run(reader):
                    if isinstance(result, Sighting):
                        found.append((self._own(result.event, head), event_picture(result), result.verdict.testimony))
                    elif len(recordings) < _MOST_PLAIN_CLIPS or not is_plain(result):
                        recordings.append(replace(result, events=tuple(self._own(e, head) for e in result.events)))
        except VideoError as error:
            damage = str(error)
        except Exception as error:  # One clip mustn't block those behind it.
            damage = f"{name}: {describe(error)}"
        if self._stop.is_set() or not _unchanged(clip) or (damage and self._inbox.may_be_unfinished(clip)):
            return
        self._advice = damage
        if damage:
            log.warning("%s: %s", self.name, damage if damage.isprintable() else ascii(damage))
        self._report(clip, found)
        for recording in recordings:
            self._clips.save(self.name, recording)
        if damage and not found:
            self._inbox.give_up(clip)
        else:
            self._inbox.mark_done(clip, for_good=not self._store.problem)

    def _report(self, clip: Arrival, found: list[_Found]) -> None:
        """A clip's last event takes the file's date, which keeps the events of a row of clips in order."""
        last_s = max((event.time_s for event, *_ in found), default=0.0)
        start_s = min(clip.stamp.modified_ns / 1e9, time.time()) - last_s
        for event, picture, testimony in sorted(found, key=lambda each: each[0].time_s):
            entry = Entry(event, self.name, start_s + event.time_s, time.time())
            self._doors.report(entry, picture, testimony, quietly=not self._is_news(clip))

    def _own(self, event: Event, head: bytes) -> Event:
        """Some doorbells give every clip the same name, so the ids depend on how the clip starts, too.

        They depend on the label so that a clip which grew after all can put its verdict right.
        """
        visit_id = hashlib.sha256(f"{self.name}:{event.visit_id}".encode() + head).hexdigest()[:12]
        return replace(event, id=f"{visit_id}-{event.id.rpartition('-')[2]}{event.label[0]}", visit_id=visit_id)


def _unchanged(clip: Arrival) -> bool:
    try:
        return Arrival.of(clip.path).stamp == clip.stamp
    except OSError:  # It was removed, and what was read of it stands.
        return True


def _text(path: Path) -> str:
    return os.fsencode(path).decode(errors="replace")
