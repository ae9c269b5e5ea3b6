"""The state of each door, and everything that changes it. Cameras, the page and Home Assistant all go through here."""

import threading
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass

from doorstep.core.events import ALERTS, Label
from doorstep.delivery.testimony import Testimony
from doorstep.service import parcels
from doorstep.service.entries import Entry
from doorstep.service.outbox import Outbox
from doorstep.service.store import Store

MOST_PLAIN_PER_MINUTE = 10
"""Of one camera. Snow makes hundreds of plain visits a minute, whose pictures and clips would wear out an SD card."""


@dataclass(frozen=True)
class Door:
    waiting: list[Entry]
    last_delivery: Entry | None
    alerts: dict[Label, bool]


class Doors:
    def __init__(self, store: Store, outbox: Outbox) -> None:
        self._store, self._outbox = store, outbox
        self._lock = threading.Lock()
        self._known: dict[str, Door] = {}
        self._known_lock = threading.Lock()
        self._plain_s: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=MOST_PLAIN_PER_MINUTE))
        self.on_change: list[Callable[[str], object]] = []
        """Called with a camera's name, on the thread that changed it."""
        self.on_event: list[Callable[[Entry], object]] = []
        self.counts: Counter[tuple[str, ...]] = Counter()
        """Events since the start, by camera and label."""

    def __getitem__(self, camera: str) -> Door:
        """Every page shows every door, so each is worked out once, until it changes."""
        with self._known_lock:
            if camera not in self._known:
                self._known[camera] = Door(
                    waiting=parcels.waiting(self._store, camera),
                    last_delivery=next(iter(self._store.timeline(["delivery"], 1, camera)), None),
                    alerts={label: self._alerts_on(camera, label) for label in ALERTS},
                )
            return self._known[camera]

    def has_room_for(self, entry: Entry) -> bool:
        latest = self._plain_s[entry.camera]
        return (
            entry.event.label != "other" or len(latest) < MOST_PLAIN_PER_MINUTE or abs(entry.unix_s - latest[0]) >= 60
        )

    def report(
        self, entry: Entry, picture: bytes | None, testimony: Testimony | None = None, *, quietly: bool = False
    ) -> None:
        label = entry.event.label
        if not self.has_room_for(entry):
            return
        if label == "other":
            self._plain_s[entry.camera].append(entry.unix_s)
        alert = not quietly and label != "other" and self._alerts_on(entry.camera, label)
        with self._lock:  # Alerts leave in the order in which they were stored.
            if not self._store.add(entry, picture, testimony, self._outbox.senders if alert else ()):
                return
            self.counts[entry.camera, label] += 1
            self.changed(entry.camera)
            if alert:
                self._outbox.post(entry.id)
        for listener in self.on_event:
            listener(entry)

    def review(self, entry: Entry, label: Label | None) -> None:
        self._store.review(entry.id, label)
        self.changed(entry.camera)

    def clear(self, camera: str) -> None:
        # A doorbell whose clock runs fast dates its clips ahead.
        parcels.clear(self._store, camera, max([time.time(), *(each.unix_s for each in self[camera].waiting)]))
        self.changed(camera)

    def switch(self, camera: str, label: Label, on: bool) -> None:
        self._store.database.set(f"alerts/{label}/{camera}", on)
        self.changed(camera)

    def changed(self, camera: str) -> None:
        with self._known_lock:
            self._known.pop(camera, None)
        for listener in self.on_change:
            listener(camera)

    def _alerts_on(self, camera: str, label: Label) -> bool:
        kind = "delivery" if label == "unsure" else label
        return bool(self._store.database.setting(f"alerts/{kind}/{camera}", True))
