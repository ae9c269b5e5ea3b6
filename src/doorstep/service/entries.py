"""An event as the service keeps it."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from doorstep.core.events import Event, Label


def rfc3339(unix_s: float) -> str:
    return datetime.fromtimestamp(unix_s, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


@dataclass(frozen=True)
class Entry:
    event: Event
    camera: str
    unix_s: float
    """When it happened."""
    stored_s: float
    """When Doorstep learnt of it."""
    review: Label | None = None
    """What the user said it was."""

    @property
    def id(self) -> str:
        return self.event.id

    @property
    def verdict(self) -> Label:
        return self.review or self.event.label

    def fields(self) -> dict[str, Any]:
        """What MQTT, webhooks and the API all carry."""
        return vars(self.event) | {"camera": self.camera, "time": rfc3339(self.unix_s)}
