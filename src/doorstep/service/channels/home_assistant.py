"""Keeps Home Assistant in step: discovery, each door's state, and its buttons and switches."""

import json
import logging
import threading
from collections.abc import Callable

from doorstep.core.events import ALERTS
from doorstep.service.channels.broker import Broker
from doorstep.service.channels.discovery import discovery, discovery_topic
from doorstep.service.channels.mqtt import MqttChannel, camera_topic, status_topic
from doorstep.service.config import Config, MqttConfig
from doorstep.service.doors import Doors
from doorstep.service.entries import rfc3339
from doorstep.service.errors import StoreError

log = logging.getLogger(__name__)

# After the broker restarts, Home Assistant tries to connect every 10 s, and may well be later than we are.
RECONNECT_S = 12.0
_RESTART_S = 300.0
_SUBSCRIBE_S = 3.0


class HomeAssistant:
    def __init__(self, config: Config, mqtt: MqttConfig) -> None:
        self._config, self._mqtt = config, mqtt
        self.broker = Broker(mqtt, status_topic(mqtt))
        self.channel = MqttChannel(mqtt, self.broker)
        self._birth_topic = f"{mqtt.discovery_prefix}/status"
        self._cameras = {camera_topic(mqtt, name): name for name in config.cameras}
        self._lock = threading.Lock()

    def start(self, doors: Doors, is_online: Callable[[str], bool], send_owed: Callable[[], object]) -> None:
        self._doors, self._is_online, self._send_owed = doors, is_online, send_owed
        self.broker.on_connect, self.broker.on_message = self._connected, self._received
        doors.on_change.append(self._tell_state)
        self.broker.start()

    def _connected(self, after_outage: bool) -> None:
        self.channel.hold(RECONNECT_S if after_outage else 0)
        base = self._mqtt.topic
        self.broker.subscribe(self._birth_topic, f"{base}/+/waiting/clear", f"{base}/+/alerts/+/set")
        self._introduce()
        self._send_owed()

    def _introduce(self) -> None:
        for camera in self._config.cameras:
            device = discovery(self._mqtt, camera, self._config.web.public_url)
            self.broker.tell(discovery_topic(self._mqtt, camera), json.dumps(device))
            self._tell_state(camera)
        self.broker.tell(status_topic(self._mqtt), "online")

    def _tell_state(self, camera: str) -> None:
        if camera not in self._config.cameras:
            return
        with self._lock:  # Or an older state could overtake a newer one.
            door = self._doors[camera]
            states = {
                "availability": "online" if self._is_online(camera) else "offline",
                "waiting": _on_off(bool(door.waiting)),
                "last_delivery": rfc3339(door.last_delivery.unix_s) if door.last_delivery else "None",
            } | {f"alerts/{label}": _on_off(on) for label, on in door.alerts.items()}
            for topic, state in states.items():
                self.broker.tell(f"{camera_topic(self._mqtt, camera)}/{topic}", state)

    def _received(self, topic: str, payload: bytes, retained: bool) -> None:
        if retained:  # It is old, and would be obeyed again at each connection.
            return
        if topic == self._birth_topic:
            self.channel.hold(_RESTART_S if payload == b"offline" else _SUBSCRIBE_S)
            if payload == b"online":
                self._introduce()
            return
        try:
            self._obey(topic, payload.strip().upper())
        except StoreError as error:
            log.error("mqtt: %s", error)

    def _obey(self, topic: str, payload: bytes) -> None:
        for base, camera in self._cameras.items():
            if topic == f"{base}/waiting/clear":
                self._doors.clear(camera)
            for label in ALERTS:
                if topic == f"{base}/alerts/{label}/set" and payload in (b"ON", b"OFF"):
                    self._doors.switch(camera, label, payload == b"ON")


def _on_off(on: bool) -> str:
    return "ON" if on else "OFF"
