"""A connection to an MQTT broker that comes back by itself."""

import logging
import secrets
import threading
from collections.abc import Callable
from typing import Any

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from doorstep.core.errors import describe
from doorstep.service.config import MqttConfig
from doorstep.service.errors import ChannelError, ConfigError

log = logging.getLogger(__name__)

_KEEPALIVE_S = 15
_LONGEST_WAIT_S = 10.0


class Broker:
    """Each connection gets a new client. Paho would resend what an old one had queued, and that is the outbox's job."""

    def __init__(self, config: MqttConfig, status_topic: str | None = None) -> None:
        self._config, self._status_topic = config, status_topic
        self._port = config.port or (8883 if config.tls else 1883)
        # With the same id, a new connection ends a dead one at once, whose last will would otherwise come later.
        self._id = f"doorstep-{config.topic if status_topic else secrets.token_hex(4)}"
        self._client = self._new_client()
        self._closing, self._answered, self._lost = threading.Event(), threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="broker", daemon=True)
        self.problem: str | None = None
        self.on_connect: Callable[[bool], object] = lambda after_outage: None
        self.on_message: Callable[[str, bytes, bool], object] = lambda topic, payload, retained: None

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        if self._status_topic and self._client.is_connected():
            self._client.publish(self._status_topic, "offline", qos=1, retain=True)
        self._closing.set()
        self._lost.set()
        self._thread.join(3)

    def subscribe(self, *topics: str) -> None:
        self._client.subscribe([(topic, 1) for topic in topics])

    def tell(self, topic: str, payload: str | bytes) -> None:
        """Set a retained state without waiting. One that is lost is told again on the next connection."""
        if self._client.is_connected():
            self._client.publish(topic, payload, qos=1, retain=True)

    def require_connection(self) -> None:
        self._answered.wait(_KEEPALIVE_S)
        if not self._client.is_connected():
            raise ChannelError(self.problem or "the broker doesn't answer")

    def deliver(self, topic: str, payload: str | bytes, *, retain: bool = False) -> None:
        """Return once the broker has it."""
        self.require_connection()
        client = self._client
        receipt = client.publish(topic, payload, qos=1, retain=retain)
        while not receipt.rc and client.is_connected() and not receipt.is_published():
            receipt.wait_for_publish(0.5)  # The keep-alive ends a connection that hangs.
        if receipt.rc or not receipt.is_published():
            raise ChannelError("the connection to the broker was lost")

    def _run(self) -> None:
        wait_s = 0.5
        while not self._closing.is_set():
            self._lost.clear()
            client = self._client
            try:
                client.connect(self._config.host, self._port, _KEEPALIVE_S)
            except (OSError, ValueError) as error:
                self._fail(f"can't connect to {self._config.host}:{self._port}: {describe(error)}")
            else:
                client.loop_start()
                if not self._closing.is_set():
                    self._lost.wait()
                client.disconnect()
                client.loop_stop()
            wait_s = min(2 * wait_s, _LONGEST_WAIT_S) if not client.user_data_get() else 1.0
            if not self._closing.wait(wait_s):
                self._client = self._new_client()

    def _new_client(self) -> Client:
        config = self._config
        client = Client(CallbackAPIVersion.VERSION2, self._id, reconnect_on_failure=False)
        client.suppress_exceptions = True
        client.username_pw_set(config.username, config.password.get_secret_value() if config.password else None)
        if config.tls:
            try:
                client.tls_set(str(config.ca_file) if config.ca_file else None)
            except OSError as error:
                raise ConfigError(f"mqtt.ca_file: {config.ca_file}: {describe(error)}") from None
        if self._status_topic:
            client.will_set(self._status_topic, "offline", qos=1, retain=True)
        client.on_connect, client.on_disconnect, client.on_message = self._connected, self._disconnected, self._received
        return client

    def _connected(self, client: Client, _data: Any, _flags: Any, reason: ReasonCode, _properties: Any) -> None:
        if reason.is_failure:
            self._fail(f"the broker refused the login ({str(reason).lower()})")
            return
        log.info("mqtt: connected to %s:%d", self._config.host, self._port)
        client.user_data_set(True)
        after_outage, self.problem = self.problem is not None, None
        try:
            self.on_connect(after_outage)
        finally:
            self._answered.set()

    def _disconnected(self, client: Client, *_: Any) -> None:
        if not self._closing.is_set() and not (self.problem or "").startswith("the broker refused"):
            hint = "the broker closed the connection; check the port, and whether it needs `tls: true`"
            self._fail("the connection to the broker was lost" if client.user_data_get() else hint)
        self._lost.set()

    def _received(self, _client: Client, _data: Any, message: MQTTMessage) -> None:
        self.on_message(message.topic, bytes(message.payload), message.retain)

    def _fail(self, problem: str) -> None:
        if problem != self.problem and self._status_topic:
            log.warning("mqtt: %s", problem)
        self.problem = problem
        self._answered.set()
