"""Saves clips on a thread of its own, since re-encoding one takes longer than a live camera can wait."""

import logging
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from doorstep.core.errors import DoorstepError, describe
from doorstep.core.events import Event
from doorstep.pipeline.watcher import Recording
from doorstep.service.doors import Doors
from doorstep.service.store import Store
from doorstep.video.clip import Clip

log = logging.getLogger(__name__)

_MOST_WAITING = 16


class ClipSaver:
    def __init__(self, store: Store, doors: Doors) -> None:
        self._store, self._doors = store, doors
        self._jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._stand_ins = store.folder / "media/.doorstep-stand-ins"
        self.thread = threading.Thread(target=self._run, name="clips", daemon=True)

    def insure(self, event: Event, so_far: Clip | None) -> None:
        """Put by what is recorded of an alert. It stands in for the whole clip if a crash comes before that does."""
        if so_far and event.label != "other" and not self._store.problem and self._jobs.qsize() < _MOST_WAITING // 2:
            self._jobs.put(partial(self._put_by, event.id, so_far))

    def save_later(self, camera: str, recording: Recording) -> None:
        if self._jobs.qsize() < (_MOST_WAITING // 2 if is_plain(recording) else _MOST_WAITING):
            self._jobs.put(partial(self.save, camera, recording))
        else:
            log.warning("%s: a clip is dropped, because too many are still waiting to be saved", camera)

    def save(self, camera: str, recording: Recording) -> None:
        """A plain visit gets a clip only where that needs no re-encoding."""
        try:
            if not is_plain(recording) or recording.clip.remuxable:
                self._store.add_clip([event.id for event in recording.events], recording.clip.save)
        except Exception as error:  # The event stands without its clip.
            fault = None if isinstance(error, DoorstepError | OSError) else error
            log.warning("%s: a clip can't be saved: %s", camera, describe(error), exc_info=fault)
        for event in recording.events:
            self._settle(self._stand_ins / f"{event.id}.mp4")
        self._doors.changed(camera)

    def close(self, within_s: float) -> None:
        self._jobs.put(None)
        self.thread.join(within_s)

    def _put_by(self, event_id: str, so_far: Clip) -> None:
        with suppress(Exception):  # The whole clip will meet the same fault, and report it.
            self._stand_ins.mkdir(mode=0o700, exist_ok=True)
            so_far.save(self._stand_ins / f"{event_id}.mp4")

    def _settle(self, stand_in: Path) -> None:
        """It becomes its event's clip if that has none, and otherwise goes. A half-written one names no event."""
        with suppress(DoorstepError, OSError):
            if stand_in.exists():
                self._store.add_clip([stand_in.stem], stand_in.replace)
        with suppress(OSError):
            stand_in.unlink()

    def _run(self) -> None:
        for left in list(self._stand_ins.glob("*")):
            self._settle(left)
        while job := self._jobs.get():
            job()
            del job  # Or its video would stay in memory until the next one.


def is_plain(recording: Recording) -> bool:
    return all(event.label == "other" for event in recording.events)
