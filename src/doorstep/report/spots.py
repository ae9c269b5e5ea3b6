"""Tiny objects as JSON, as MOTChallenge rows, and as a summary."""

import heapq
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rich import box
from rich.table import Column, Table
from rich.text import Text

from doorstep.report.words import percent
from doorstep.tiny.detections import Detections

_LISTED = 10
# Longer than any gap after which a track goes on, so that the summary need not remember every track.
_OVER_AFTER_FRAMES = 2000


def _objects(found: Detections) -> Iterator[dict[str, Any]]:
    for track_id, label, (x0, y0, x1, y1), score in zip(
        found.track_ids.tolist(), found.labels, found.xyxy.tolist(), found.scores.tolist(), strict=True
    ):
        xywh = [round(each, 1) for each in (x0, y0, x1 - x0, y1 - y0)]
        yield {"track_id": track_id, "label": label, "score": round(score, 3), "box_xywh": xywh}


def json_line(found: Detections) -> str:
    return json.dumps({"frame": found.frame, "time_s": round(found.time_s, 3), "objects": list(_objects(found))})


def mot_rows(found: Detections) -> str:
    return "".join(
        ",".join(map(str, (found.frame, each["track_id"], *each["box_xywh"], each["score"], -1, -1, -1))) + "\n"
        for each in _objects(found)
    )


@dataclass
class _Tally:
    track_id: int
    label: str
    first_s: float
    last_s: float = 0
    last_frame: int = 0
    frames: int = 0
    total_score: float = 0


class Summary:
    """Counts, and the longest tracks."""

    def __init__(self) -> None:
        self.frames = self._detections = self._tracks = 0
        self._tallies: dict[int, _Tally] = {}

    def add(self, found: Detections) -> None:
        self.frames += 1
        self._detections += len(found)
        for track_id, label, score in zip(found.track_ids.tolist(), found.labels, found.scores.tolist(), strict=True):
            tally = self._tallies.setdefault(track_id, _Tally(track_id, label, found.time_s))
            tally.last_s, tally.last_frame = found.time_s, found.frame
            tally.frames += 1
            tally.total_score += score
            self._tracks = max(self._tracks, track_id)
        if self.frames % _OVER_AFTER_FRAMES == 0:
            going = [each for each in self._tallies.values() if each.last_frame > found.frame - _OVER_AFTER_FRAMES]
            self._tallies = {each.track_id: each for each in going + self._longest()}

    def _longest(self) -> list[_Tally]:
        return heapq.nlargest(_LISTED, self._tallies.values(), key=lambda each: each.frames)

    def parts(self) -> Iterator[Table | Text]:
        if self._tracks:
            numbers = (Column(title, justify="right") for title in ("From", "To", "Frames", "Score"))
            table = Table(Column("Track", justify="right"), "Label", *numbers, box=box.SIMPLE_HEAD)
            for each in sorted(self._longest(), key=lambda each: each.track_id):
                times = (f"{time_s:.1f} s" for time_s in (each.first_s, each.last_s))
                score = percent(each.total_score / each.frames)
                table.add_row(str(each.track_id), Text(each.label), *times, str(each.frames), score)
            yield table
        counts = ((self._tracks, "track"), (self._detections, "detection"), (self.frames, "frame"))
        tracks, detections, frames = (f"{count} {noun}{'s' * (count != 1)}" for count, noun in counts)
        shown = f"; the {_LISTED} longest are shown" if self._tracks > _LISTED else ""
        yield Text(f"{tracks} and {detections} in {frames}{shown}")
