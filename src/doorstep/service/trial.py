"""A test alert through each channel. It goes past the outbox, so it works beside a running service."""

import secrets
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing

import cv2
import numpy as np

from doorstep.core.events import Event
from doorstep.service.access import Access
from doorstep.service.alerts import Alert
from doorstep.service.channels.broker import Broker
from doorstep.service.channels.configured import web_channels
from doorstep.service.channels.mqtt import MqttChannel
from doorstep.service.config import Config
from doorstep.service.database import Database
from doorstep.service.entries import Entry
from doorstep.service.errors import ChannelError


def try_channels(config: Config) -> Iterator[tuple[str, str | None]]:
    """Each channel's name, and what went wrong with it."""
    with ExitStack() as cleanup:
        channels = web_channels(config, Access(cleanup.enter_context(closing(Database(config.data_dir)))))
        if config.mqtt:
            broker = Broker(config.mqtt)
            broker.start()
            cleanup.callback(broker.close)
            channels.insert(0, MqttChannel(config.mqtt, broker))
        alert = _alert(next(iter(config.cameras)))
        for channel in channels:
            try:
                channel.send(alert)
            except ChannelError as error:
                yield channel.name, str(error)
            else:
                yield channel.name, None


def _alert(camera: str) -> Alert:
    visit_id = f"test{secrets.token_hex(4)}"
    event = Event(f"{visit_id}-1", visit_id, "test", "delivery", 0.0, 0.0, 0.0, 1.0, 0.0, None)
    picture = np.full((360, 640, 3), (74, 104, 30), np.uint8)
    cv2.putText(picture, "Doorstep test", (110, 198), cv2.FONT_HERSHEY_SIMPLEX, 2, (255, 255, 255), 3, cv2.LINE_AA)
    now_s = time.time()
    return Alert(Entry(event, camera, now_s, now_s), cv2.imencode(".jpg", picture)[1].tobytes(), test=True)
