"""What live cameras and watched folders share."""

import logging
import threading
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Literal

from doorstep.core.arrays import Image
from doorstep.core.errors import DoorstepError, describe
from doorstep.pipeline.watcher import Watcher
from doorstep.service.doors import Doors

log = logging.getLogger(__name__)

# A try costs little, and a visit that falls into the wait is missed.
_LONGEST_WAIT_S = 5.0
# A camera that drops each connection at once is as good as down, and shouldn't be hammered.
_STEADY_S = 30.0


@dataclass(frozen=True)
class Health:
    state: Literal["connecting", "online", "offline"] = "connecting"
    problem: str | None = None
    since_s: float = field(default_factory=time.time)


class Camera(ABC):
    source: str
    """Where its video comes from, without any secret."""

    def __init__(self, name: str, watcher: Watcher, doors: Doors, stop: threading.Event) -> None:
        self.name, self.watcher, self._doors, self._stop = name, watcher, doors, stop
        self.health = Health()
        self.failures = 0
        self.video: str | None = None
        """Its size, rate and codec, in words."""
        self.thread = threading.Thread(target=self._run, name=f"camera {name}", daemon=True)

    @property
    def advice(self) -> str | None:
        return None

    def picture(self) -> Image | None:
        return self.watcher.latest_picture()

    @abstractmethod
    def _watch(self) -> None:
        """Go on until the service stops, or raise."""

    def _run(self) -> None:
        wait_s = 0.5
        while not self._stop.is_set():
            began_s = time.monotonic()
            try:
                self._watch()
            except (DoorstepError, OSError) as error:
                self._went_offline(describe(error).removeprefix(f"{self.name}: "))
            except Exception as error:  # A fault of ours on one camera's footage mustn't end its watch for good.
                self._went_offline(f"unexpected {type(error).__name__}; see the log", error)
            wait_s = 1.0 if time.monotonic() - began_s > _STEADY_S else min(2 * wait_s, _LONGEST_WAIT_S)
            self._stop.wait(wait_s)

    def _went_online(self) -> None:
        if self.health.state != "online":
            log.info("%s: watching %s%s", self.name, self.source, f" ({self.video})" if self.video else "")
            self.health = Health("online")
            self._doors.changed(self.name)

    def _went_offline(self, problem: str, fault: Exception | None = None) -> None:
        if self._stop.is_set():
            return
        self.failures += 1
        if problem != self.health.problem:
            log.warning("%s: %s. Trying again.", self.name, problem, exc_info=fault)
            self.health = Health("offline", problem, self.health.since_s if self.health.problem else time.time())
            self._doors.changed(self.name)
