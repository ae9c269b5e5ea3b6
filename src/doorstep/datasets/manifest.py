"""Manifests: a CSV of labelled videos, with a row for each video or for each event."""

import math
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from doorstep.core.errors import DataError
from doorstep.core.events import Label
from doorstep.datasets.sheets import is_formula, read_rows, write_rows

LABEL_SLACK_S = 1.0
"""Labelled times are good to about a second."""

_ALIASES = {
    **dict.fromkeys(("file", "filename", "file name", "file_name", "clip", "path"), "video"),
    **dict.fromkeys(("time_s", "time (s)", "time (seconds)", "timestamp"), "time"),
    "event": "label",
    "labels": "label",
}
_LABELS: dict[str, Label] = {
    "delivery": "delivery",
    "delivered": "delivery",
    **dict.fromkeys(("pickup", "pick up", "pick-up", "picked up", "taken"), "pickup"),
}
_NO_EVENT = ("", "none", "other", "nothing", "-")
_TIME = re.compile(r"(?:(?:(\d{1,3}):)?(\d{1,4}):(?=[0-5]\d(?!\d)))?(\d{1,7}(?:[.,]\d+)?) ?s?")
# A comma parts two events, unless it is a decimal one.
_BETWEEN_EVENTS = re.compile(r";|,(?!\d)")
_MOST_CELL = 10_000


class TrueEvent(NamedTuple):
    label: Label
    time_s: float


@dataclass(frozen=True)
class LabelledVideo:
    video: Path
    events: tuple[TrueEvent, ...]
    split: str = ""
    camera: str = ""
    view: str = ""
    notes: dict[str, str] = field(default_factory=dict)
    """The row's other columns."""


def read_manifest(path: Path, split: str | None = None) -> list[LabelledVideo]:
    """Read the videos of one split, or all."""
    entries = list(read_entries(path))
    for line, entry in entries:
        if untimed := [event.label for event in entry.events if math.isnan(event.time_s)]:
            raise DataError(f"{path}, line {line}: the {untimed[0]} has no time; add it, or run doorstep label")
    videos = merged(path, [(line, replace(entry, video=path.parent / entry.video)) for line, entry in entries])
    chosen = [each for each in videos if split is None or each.split == split.lower()]
    if not chosen:
        splits = ", ".join(sorted({each.split or "(none)" for each in videos}))
        raise DataError(f"{path}: no rows in split '{split}'; it has {splits}")
    return chosen


def read_entries(path: Path) -> Iterator[tuple[int, LabelledVideo]]:
    """Each row's line, and what it says. Its video is as written, and an event without a time has NaN."""
    for line, row in read_rows(path, {"video", "events"}, {"video", "label"}, aliases=_ALIASES):
        try:
            yield line, _parse(row)
        except ValueError as error:
            raise DataError(f"{path}, line {line}: {error}") from error


def merged(path: Path, entries: Iterable[tuple[int, LabelledVideo]]) -> list[LabelledVideo]:
    """One for each video, with the events of all its rows."""
    videos: dict[Path, LabelledVideo] = {}
    for line, entry in entries:
        first = videos.get(entry.video, entry)
        if any(a and b and a != b for a, b in ((first.split, entry.split), (first.camera, entry.camera))):
            raise DataError(f"{path}, line {line}: an earlier row gives {entry.video.name} another camera or split")
        videos[entry.video] = replace(
            first,
            events=tuple(dict.fromkeys(first.events + entry.events)),
            split=first.split or entry.split,
            camera=first.camera or entry.camera,
        )
    if not videos:
        raise DataError(f"{path}: no rows")
    return list(videos.values())


def write_manifest(path: Path, videos: Iterable[LabelledVideo]) -> None:
    rows = [
        {
            "video": path_cell(each.video, path.parent),
            "split": each.split,
            "camera": each.camera,
            "events": ";".join(f"{event.label}@{event.time_s:.1f}" for event in each.events),
            "view": each.view,
            **each.notes,
        }
        for each in videos
    ]
    write_rows(path, rows)


def path_cell(path: Path, folder: Path) -> str:
    """Relative to the folder, unless it is on another drive."""
    path, folder = path.parent.resolve() / path.name, folder.resolve()
    cell = Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()
    return f"./{cell}" if is_formula(cell) else cell


def _parse(row: dict[str, str]) -> LabelledVideo:
    video, label, time = row.pop("video"), row.get("label", "").lower(), row.get("time", "").lower()
    if not video:
        raise ValueError("the 'video' cell is empty")
    if max(map(len, (video, *row.values()))) > _MOST_CELL:
        raise ValueError(f"a cell is longer than the limit of {_MOST_CELL:,} characters")
    # Beside 'events', a 'label' may be any note. But one that names an event must not be lost.
    listed = row.pop("events", None)
    events = _events(label if listed is None else listed.lower(), time)
    if not events and listed is not None and any(name in label for name in _LABELS):
        events = _events(label, time)
    return LabelledVideo(
        video=Path(video.replace("\\", "/")),
        events=events,
        split=row.pop("split", "").lower(),
        camera=row.pop("camera", ""),
        view=row.pop("view", "").lower(),
        notes=row,
    )


def _events(text: str, time: str) -> tuple[TrueEvent, ...]:
    """From `delivery@7.3;pickup@20`, or from one label and the cell with its time."""
    if time and not text:
        raise ValueError(f"the time '{time}' has no label; write delivery, pickup or none")
    parts = [part.partition("@") for part in _BETWEEN_EVENTS.split(text) if part.strip() not in _NO_EVENT]
    events = []
    for name, _, own_time in parts:
        if not (label := _LABELS.get(" ".join(name.split()))):
            raise ValueError(f"can't read '{text}'; write delivery, pickup or none, or delivery@7.3;pickup@20")
        if len(parts) > 1 and not own_time:
            raise ValueError(f"can't read '{text}'; give each of several events its time, as in delivery@7.3")
        events.append(TrueEvent(label, _seconds(own_time.strip() or time)))
    return tuple(events)


def _seconds(text: str) -> float:
    if not text:
        return math.nan
    if not (found := _TIME.fullmatch(text)):
        raise ValueError(f"can't read the time '{text}'; write seconds into the video, as 67.5 or 1:07.5")
    hours, minutes, seconds = (float(each.replace(",", ".")) for each in found.groups("0"))
    return 3600 * hours + 60 * minutes + seconds
