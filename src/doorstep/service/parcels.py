"""Which parcels are waiting. It is worked out from the events each time, so a corrected verdict corrects it too."""

from collections.abc import Iterable

from doorstep.core.boxes import Box
from doorstep.service.entries import Entry
from doorstep.service.store import Store

_MOST_EVENTS = 50


def waiting(store: Store, camera: str) -> list[Entry]:
    """The deliveries that nobody has taken or cleared, the oldest first."""
    cleared_s = store.database.setting(f"cleared/{camera}", 0)
    recent = store.timeline(("delivery", "pickup"), _MOST_EVENTS, camera)
    return left_over(entry for entry in reversed(recent) if entry.unix_s > cleared_s)


def clear(store: Store, camera: str, until_s: float) -> None:
    key = f"cleared/{camera}"
    store.database.set(key, max(until_s, store.database.setting(key, 0)))


def left_over(entries: Iterable[Entry]) -> list[Entry]:
    """A pickup takes the parcels at its place, else the nearest. A place that is out of view could be any."""
    parcels: list[Entry] = []
    for entry in entries:
        if entry.verdict == "delivery":
            parcels.append(entry)
        elif parcels:
            gaps = [_gap(parcel, entry) for parcel in parcels]
            parcels = [parcel for parcel, gap in zip(parcels, gaps, strict=True) if gap > min(gaps)]
    return parcels


def _gap(parcel: Entry, pickup: Entry) -> float:
    if not (parcel.event.box_xywh and pickup.event.box_xywh):
        return 0.0
    left, taken = Box.from_xywh(*parcel.event.box_xywh), Box.from_xywh(*pickup.event.box_xywh)
    # Parcels side by side touch, and their boxes overlap a little.
    return 0.0 if left.overlap(taken) > 0.5 else 1 - left.overlap(taken) + left.gap(taken)
