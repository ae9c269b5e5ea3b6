"""The whole service but its page: the store, the channels and the cameras, started and stopped in order."""

import gc
import logging
import secrets
import threading
import time
from contextlib import AbstractContextManager, ExitStack, closing
from functools import partial
from typing import TYPE_CHECKING, Self

import cv2

from doorstep.core.errors import DoorstepError, describe
from doorstep.delivery.model import Model
from doorstep.pipeline.watcher import Watcher
from doorstep.service import learning, memory, retention, views
from doorstep.service.access import Access
from doorstep.service.cameras.camera import Camera
from doorstep.service.cameras.clips import ClipSaver
from doorstep.service.cameras.folder import FolderCamera
from doorstep.service.cameras.stream import StreamCamera
from doorstep.service.channels.configured import web_channels
from doorstep.service.config import Areas, CameraConfig, Config
from doorstep.service.database import claim
from doorstep.service.doors import Doors
from doorstep.service.outbox import Outbox
from doorstep.service.store import Store

if TYPE_CHECKING:
    from doorstep.service.channels.home_assistant import HomeAssistant

log = logging.getLogger(__name__)

# Together with the outbox's, these stay below the minute that the systemd unit and the compose file allow.
_STOP_CAMERAS_S = 20.0
_STOP_CLIPS_S = 20.0
_TIDY_S, _TIDY_WHEN_FULL_S = 600.0, 5.0


class Station(AbstractContextManager["Station"]):
    """Whatever can be wrong with the setup is raised when it is made. It runs inside a `with`."""

    def __init__(self, config: Config) -> None:
        cv2.setNumThreads(1)
        self.config, self.model = config, Model.load(config.model)
        self.store = Store(config.data_dir, learning.fingerprint(config.model))
        self._cleanup = ExitStack()
        self._cleanup.enter_context(closing(claim(config.data_dir)))
        self._cleanup.enter_context(closing(self.store.database))
        self.store.clear_drafts()
        self.access = Access(self.store.database)

        channels = web_channels(config, self.access)
        self.home_assistant: HomeAssistant | None = None
        if config.mqtt:
            from doorstep.service.channels import home_assistant

            self.home_assistant = home_assistant.HomeAssistant(config, config.mqtt)
            channels.insert(0, self.home_assistant.channel)
        self.outbox = Outbox(self.store, channels, partial(self.access.links, config.web))
        self.doors = Doors(self.store, self.outbox)
        self.doors.on_change.append(self._changed)

        self._stop, self._untidy = threading.Event(), threading.Event()
        self._clips = ClipSaver(self.store, self.doors)
        self.cameras = {name: self._camera(name, camera) for name, camera in config.cameras.items()}
        self._housekeeper = threading.Thread(target=self._keep_house, name="retention", daemon=True)
        self._threads = [self._housekeeper, self._clips.thread, *(camera.thread for camera in self.cameras.values())]
        self.used_bytes = 0
        self.revision = ""
        """Changes whenever a page would."""
        self._changed()

    def __enter__(self) -> Self:
        if self.home_assistant:
            self.home_assistant.start(self.doors, self._is_online, self.outbox.senders["mqtt"].wake.set)
            self._cleanup.callback(self.home_assistant.broker.close)
        self.outbox.start()
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        """Open visits are judged, stored and announced first."""
        with self._cleanup:
            self._stop.set()
            self._untidy.set()
            deadline = time.monotonic() + _STOP_CAMERAS_S
            for thread in (*(camera.thread for camera in self.cameras.values()), self._housekeeper):
                thread.join(max(0, deadline - time.monotonic()))
            self._clips.close(_STOP_CLIPS_S)
            self.outbox.close()
            self.store.catch_up()

    @property
    def is_whole(self) -> bool:
        """Whether every thread is still at work."""
        senders = (sender.thread for sender in self.outbox.senders.values())
        return all(thread.is_alive() for thread in (*self._threads, *senders))

    def channel_problem(self, name: str) -> str | None:
        broker_problem = self.home_assistant.broker.problem if self.home_assistant and name == "mqtt" else None
        return broker_problem or self.outbox.senders[name].problem

    def draw(self, name: str, areas: Areas) -> None:
        camera, database = self.config.cameras[name], self.store.database
        views.draw(name, camera, database, areas)
        self.cameras[name].watcher.view = views.view_of(name, camera, database)

    def _camera(self, name: str, camera: CameraConfig) -> Camera:
        database = self.store.database
        learning.warn_if_set_aside(database, name, self.store.model)
        judge = partial(learning.LearningJudge, self.model, self.store, name)
        watcher = Watcher(self.model, views.view_of(name, camera, database), judge)
        shared = (watcher, self.doors, self._clips, self._stop)
        if camera.url:
            return StreamCamera(name, camera.url.get_secret_value(), *shared)
        assert camera.folder
        return FolderCamera(name, camera.folder, *shared, self.store, self.config.retention.days)

    def _is_online(self, name: str) -> bool:
        return self.cameras[name].health.state == "online"

    def _changed(self, _camera: str = "") -> None:
        self.revision = secrets.token_hex(4)
        self._untidy.set()

    def _keep_house(self) -> None:
        while not self._stop.is_set():
            self._untidy.clear()
            try:
                if retention.enforce(self.store, self.config.retention, time.time()):
                    for name in self.cameras:
                        self.doors.changed(name)
                self.used_bytes = retention.used_bytes(self.store)
            except (DoorstepError, OSError) as error:
                if not self.store.problem:
                    log.warning("old events can't be deleted: %s", describe(error))
            self.store.catch_up()
            if not self._stop.wait(1):  # A burst of changes is tidied up at one go.
                # A finished connection or clip holds its decoder in a cycle, and an idle process seldom collects.
                gc.collect()
                if not self._untidy.wait(_TIDY_WHEN_FULL_S if self.store.problem else _TIDY_S):
                    memory.give_back()  # Not sooner: the next visit would only ask for it again.
