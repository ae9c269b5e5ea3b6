"""What watching a video gives."""

from dataclasses import dataclass

from doorstep.core.arrays import Image
from doorstep.core.events import Event
from doorstep.delivery.verdicts import Verdict
from doorstep.video.clip import Clip


@dataclass(frozen=True)
class Sighting:
    """An event, as soon as its visit has ended. It holds megabytes of pictures and packets, so don't keep it."""

    event: Event
    verdict: Verdict
    before: Image
    during: Image
    after: Image
    """The place before the visit, a small picture of the event's moment, and the place afterwards."""
    unix_s: float
    """When the camera sent the event's moment."""
    moment: Clip | None
    """The packets of that moment, if packets are held."""
    so_far: Clip | None
    """The visit's clip as far as it has come."""


@dataclass(frozen=True)
class Recording:
    """A visit's clip, once the seconds after it have come."""

    events: tuple[Event, ...]
    clip: Clip


@dataclass(frozen=True)
class Status:
    asleep: bool = False
    visit_open: bool = False
    packets: int = 0
    decoded: int = 0
    key_interval_s: float | None = None
    last_packet_unix_s: float | None = None
    advice: str | None = None
    """A camera setting that would save CPU."""
