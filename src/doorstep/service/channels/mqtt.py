"""An alert over MQTT."""

import json
import threading
import time

from doorstep.service.alerts import Alert
from doorstep.service.channels.broker import Broker
from doorstep.service.config import MqttConfig, slug


def camera_topic(config: MqttConfig, camera: str) -> str:
    return f"{config.topic}/{slug(camera)}"


def status_topic(config: MqttConfig) -> str:
    return f"{config.topic}/status"


class MqttChannel:
    name = "mqtt"

    def __init__(self, config: MqttConfig, broker: Broker) -> None:
        self._config, self._broker = config, broker
        self._hold = threading.Condition()
        self._held_until = 0.0

    def hold(self, seconds: float) -> None:
        """Keep alerts back from now on for this long. Events aren't retained, so one that nobody hears is lost."""
        with self._hold:
            self._held_until = time.monotonic() + seconds
            self._hold.notify_all()

    def send(self, alert: Alert) -> None:
        self._broker.require_connection()
        with self._hold:
            while (left_s := self._held_until - time.monotonic()) > 0:
                self._hold.wait(left_s)
        topic = camera_topic(self._config, alert.entry.camera)
        if alert.picture:  # First, so that an automation on the event finds the right picture.
            self._broker.deliver(f"{topic}/image", alert.picture, retain=not alert.test)
        self._broker.deliver(f"{topic}/event", json.dumps({"event_type": alert.entry.event.label} | alert.fields()))
