"""Sends each alert at least once. Each channel has its own thread, so one that is down holds up no other."""

import logging
import threading
import time
from collections.abc import Callable, Sequence

from doorstep.core.errors import DoorstepError
from doorstep.service.alerts import Alert, Channel
from doorstep.service.errors import RejectedError
from doorstep.service.store import Store

log = logging.getLogger(__name__)

_LONGEST_WAIT_S = 60.0

Links = Callable[[str], tuple[str | None, str | None]]
"""The addresses of an event's picture and clip."""


class Sender:
    """One channel's queue. It mirrors the store's outbox, and so works on when the disk doesn't."""

    def __init__(self, channel: Channel, store: Store, links: Links) -> None:
        self.channel, self._store, self._links = channel, store, links
        self.queue: list[str] = []
        self.sent = self.failures = 0
        self.problem: str | None = None
        self.wake, self.closing = threading.Event(), threading.Event()
        self.thread = threading.Thread(target=self._run, name=channel.name, daemon=True)

    def _run(self) -> None:
        wait_s = 1.0
        while True:
            self.wake.clear()
            closing = self.closing.is_set()
            done = self._send_all()
            if closing:
                return
            self.wake.wait(None if done else wait_s)
            wait_s = 1.0 if done else min(2 * wait_s, _LONGEST_WAIT_S)

    def _send_all(self) -> bool:
        done = True
        for event_id in list(self.queue):
            try:
                if entry := self._store.get(event_id):
                    self.channel.send(Alert(entry, self._store.picture(event_id), *self._links(event_id)))
                    self.sent += 1
                    self._store.mark_sent(event_id, self.channel.name)
                self.queue.remove(event_id)
            except Exception as error:  # A library's surprise mustn't end the channel, and its words may hold a secret.
                self._fail(str(error) if isinstance(error, DoorstepError) else f"unexpected {type(error).__name__}")
                if not isinstance(error, RejectedError):
                    return False
                done = False
        if done and self.problem:
            log.info("%s: works again", self.channel.name)
            self.problem = None
        return done

    def _fail(self, problem: str) -> None:
        self.failures += 1
        if problem != self.problem:
            log.warning("%s: %s. The alert is kept, and will be sent again.", self.channel.name, problem)
        self.problem = problem


class Outbox:
    def __init__(self, store: Store, channels: Sequence[Channel], links: Links) -> None:
        self.senders = {channel.name: Sender(channel, store, links) for channel in channels}
        for event_id, name in store.owed():
            if name in self.senders:
                self.senders[name].queue.append(event_id)
            else:
                log.warning("%s: is no longer configured, so its alert for event %s is dropped", name, event_id)
                store.mark_sent(event_id, name)

    def start(self) -> None:
        for sender in self.senders.values():
            sender.thread.start()

    def post(self, event_id: str) -> None:
        """Send an alert that the store has just recorded as owed."""
        for sender in self.senders.values():
            sender.queue.append(event_id)
            sender.wake.set()

    def close(self, within_s: float = 5.0) -> None:
        """Try once more. What is left goes out after the next start."""
        for sender in self.senders.values():
            sender.closing.set()
            sender.wake.set()
        deadline = time.monotonic() + within_s
        for sender in self.senders.values():
            sender.thread.join(max(0, deadline - time.monotonic()))
