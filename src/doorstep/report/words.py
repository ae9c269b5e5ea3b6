"""How results are put into words, in the table and on the page."""

from collections import Counter

from doorstep.core.events import Event, Label

_NOUNS: dict[Label, tuple[str, str]] = {
    "delivery": ("delivery", "deliveries"),
    "pickup": ("pickup", "pickups"),
    "unsure": ("unsure visit", "unsure visits"),
    "other": ("other visit", "other visits"),
}


def clock(time_s: float) -> str:
    minutes, seconds = divmod(round(time_s), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"


def summary(events: list[Event]) -> str:
    counts = Counter(event.label for event in events)
    parts = [f"{counts[label]} {nouns[counts[label] > 1]}" for label, nouns in _NOUNS.items() if counts[label]]
    return ", ".join(parts) or "No visits"


def percent(probability: float) -> str:
    return f"{probability:.0%}"


def printable(name: str) -> str:
    """A file's name can hold a terminal's control codes, and bytes that are no text."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in name)
