"""Saves clips on a thread of its own, since re-encoding one takes longer than a live camera can wait."""

import logging
import queue
import threading

from doorstep.core.errors import DoorstepError, describe
from doorstep.pipeline.watcher import Recording
from doorstep.service.doors import Doors
from doorstep.service.store import Store

log = logging.getLogger(__name__)

_MOST_WAITING = 16


class ClipSaver:
    def __init__(self, store: Store, doors: Doors) -> None:
        self._store, self._doors = store, doors
        self._jobs: queue.SimpleQueue[tuple[str, Recording] | None] = queue.SimpleQueue()
        self.thread = threading.Thread(target=self._run, name="clips", daemon=True)

    def save_later(self, camera: str, recording: Recording) -> None:
        if self._jobs.qsize() < (_MOST_WAITING // 2 if is_plain(recording) else _MOST_WAITING):
            self._jobs.put((camera, recording))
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
        self._doors.changed(camera)

    def close(self, within_s: float) -> None:
        self._jobs.put(None)
        self.thread.join(within_s)

    def _run(self) -> None:
        while job := self._jobs.get():
            self.save(*job)
            del job  # Or its video would stay in memory until the next one.


def is_plain(recording: Recording) -> bool:
    return all(event.label == "other" for event in recording.events)
