"""Manifests: a CSV with one row for each labelled video."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from doorstep.core.errors import DataError, describe
from doorstep.core.events import ALERTS, Label

_SEPARATORS = ",;\t|"
_MOST_BYTES = 64 * 2**20
_EVENT = re.compile(r"\s*(\w+)\s*@\s*(\d+(?:[.,]\d+)?)\s*s?\s*(?:[;,]|$)")
_NO_EVENT = ("", "none", "other")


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
    """Read the rows of one split, or all. Only the columns `video` and `events` are needed."""
    videos = [_parse(path, line, row) for line, row in _rows(path)]
    chosen = [each for each in videos if split is None or each.split == split.lower()]
    if not chosen:
        splits = ", ".join(sorted({each.split or "(none)" for each in videos}))
        raise DataError(f"{path}: no rows in split '{split}'; it has {splits}" if videos else f"{path}: no rows")
    return chosen


def write_manifest(path: Path, videos: Iterable[LabelledVideo]) -> None:
    rows = [
        {
            "video": each.video.relative_to(path.parent).as_posix(),
            "split": each.split,
            "camera": each.camera,
            "events": ";".join(f"{event.label}@{event.time_s:.1f}" for event in each.events),
            "view": each.view,
            **each.notes,
        }
        for each in videos
    ]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(column for row in rows for column in row)))
        writer.writeheader()
        writer.writerows(rows)


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """The rows below the header, which is the first line that names both needed columns."""
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise DataError(f"{path}: larger than the limit of 64 MB")
        text = path.read_text(encoding="utf-8-sig")
        for separator in _SEPARATORS:
            reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
            names = ([cell.strip().lower() for cell in cells] for cells in reader)
            header = next((cells for cells in names if {"video", "events"} <= set(cells)), None)
            if header:
                break
        else:
            raise DataError(f"{path}: no header row with the columns 'video' and 'events'")
        if header.count("video") + header.count("events") > 2:
            raise DataError(f"{path}, line {reader.line_num}: 'video' or 'events' is there twice")
        for cells in ([cell.strip() for cell in cells] for cells in reader):
            if any(cells[len(header) :]):
                raise DataError(f"{path}, line {reader.line_num}: more cells than columns; quote the '{separator}'")
            if any(cells) and [cell.lower() for cell in cells] != header:
                yield reader.line_num, dict(zip(header, cells, strict=False))
    except OSError as error:
        raise DataError(f"{path}: {describe(error)}") from error
    except UnicodeDecodeError as error:
        raise DataError(f"{path}: not UTF-8 text; save it as 'CSV UTF-8'") from error
    except csv.Error as error:
        raise DataError(f"{path}: not a CSV file: {error}") from error


def _parse(path: Path, line: int, row: dict[str, str]) -> LabelledVideo:
    video, text = row.pop("video", ""), row.pop("events", "").lower()
    if not video:
        raise DataError(f"{path}, line {line}: the 'video' cell is empty")
    found = _EVENT.findall(text)
    if _EVENT.sub("", text) not in _NO_EVENT or any(label not in ALERTS for label, _ in found):
        raise DataError(f"{path}, line {line}: can't read '{text}'; write events as delivery@7.3;pickup@20")
    if not found and any(label in row.get("label", "").lower() for label in ALERTS):
        raise DataError(f"{path}, line {line}: the label is '{row['label']}', but 'events' gives no time")
    return LabelledVideo(
        video=path.parent / video.replace("\\", "/"),
        events=tuple(TrueEvent(label, float(time.replace(",", "."))) for label, time in found),
        split=row.pop("split", "").lower(),
        camera=row.pop("camera", ""),
        view=row.pop("view", "").lower(),
        notes=row,
    )
