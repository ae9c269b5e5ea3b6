"""What a worker of a scan does, on a thread or on another machine."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from doorstep.core.devices import Device
from doorstep.core.errors import VideoError
from doorstep.core.events import Event
from doorstep.delivery.habits import Habits
from doorstep.delivery.judge import Judge
from doorstep.delivery.model import Model
from doorstep.pipeline.pieces import Piece, scan_piece
from doorstep.pipeline.view import View
from doorstep.pipeline.watcher import Sighting, Watcher
from doorstep.report.media import clip_name, picture_name, save_media

_UNFINISHED = ".doorstep-unfinished"
# Shorter videos are clips, in which the gate would hardly sleep anyway.
_WORTH_ADVICE_S = 120


class Job(NamedTuple):
    piece: Piece
    key: str
    finished: list[Event] | None
    """From a scan that was interrupted."""


class Outcome(NamedTuple):
    job: Job
    events: list[Event]
    error: VideoError | None = None
    advice: str | None = None


@dataclass(frozen=True)
class Scanner:
    model: Path
    model_changed_ns: int
    device: Device
    view: View
    habits: Habits | None
    out: Path | None

    def load(self) -> Model:
        return _load(self.model, self.model_changed_ns, self.device)

    def scan(self, job: Job, going_on: Callable[[float], bool] = lambda time_s: True) -> Outcome:
        """Pictures and clips wait in a folder of the job's own, since two pieces may see the same visit."""
        if job.finished is not None and all(path.exists() for each in job.finished for path in self._media(each)):
            return Outcome(job, job.finished)
        model, events = self.load(), []
        watcher = Watcher(model, self.view, lambda: Judge(model, self.habits), clips=bool(self.out))
        try:
            for result in scan_piece(job.piece, watcher, going_on):
                if isinstance(result, Sighting):
                    events.append(result.event)
                if self.out:
                    (folder := self.out / _UNFINISHED / job.key).mkdir(parents=True, exist_ok=True)
                    save_media(result, folder)
                del result  # Its pictures would be held all through the next visit.
        except VideoError as error:
            return Outcome(job, events, error)
        return Outcome(job, events, None, watcher.status.advice if job.piece.length_s > _WORTH_ADVICE_S else None)

    def keep_media(self, job: Job, events: list[Event]) -> None:
        for path in (path for event in events for path in self._media(event)):
            if (waiting := path.parent / _UNFINISHED / job.key / path.name).exists():
                waiting.replace(path)

    def tidy(self) -> None:
        if self.out:
            shutil.rmtree(self.out / _UNFINISHED, ignore_errors=True)

    def _media(self, event: Event) -> list[Path]:
        return (
            [self.out / name(event) for name in (picture_name, clip_name)]
            if self.out and event.label != "other"
            else []
        )


@lru_cache(maxsize=1)
def _load(path: Path, changed_ns: int, device: Device) -> Model:
    return Model.load(path, device)
