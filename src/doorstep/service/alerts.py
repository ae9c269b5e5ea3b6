"""What is said about an event, on any channel."""

import time
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from doorstep.service.entries import Entry

LATE_S = 15.0
# A visit is judged when it ends, and a doorbell takes a while to hand its clip over.
_OLD_NEWS_S = 600.0
_TITLES = {"delivery": "Parcel delivered", "pickup": "Parcel taken", "unsure": "Possible delivery"}


@dataclass(frozen=True)
class Alert:
    entry: Entry
    picture: bytes | None
    picture_url: str | None = None
    clip_url: str | None = None
    test: bool = False

    @property
    def late(self) -> bool:
        """As of now, since a channel may hold an alert back."""
        now_s = time.time()
        return now_s - self.entry.stored_s > LATE_S or now_s - self.entry.unix_s > _OLD_NEWS_S

    @property
    def title(self) -> str:
        return "Test alert from Doorstep" if self.test else _TITLES[self.entry.event.label]

    @property
    def message(self) -> str:
        when = datetime.fromtimestamp(self.entry.unix_s).astimezone()
        if self.late:
            return f"{self.entry.camera}, {when:%a %d %b at %H:%M %Z}. This alert is late."
        return f"{self.entry.camera}, at {when:%H:%M %Z}."

    def fields(self) -> dict[str, object]:
        extras = ("title", "message", "late", "picture_url", "clip_url", "test")
        return self.entry.fields() | {name: getattr(self, name) for name in extras}


class Channel(Protocol):
    name: str
    """The outbox knows it by this, so alerts that are owed survive a corrected address."""

    def send(self, alert: Alert) -> None:
        """Return once the receiver has it, or raise `ChannelError`."""
