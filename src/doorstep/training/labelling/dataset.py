"""What `doorstep label` writes: a manifest, the people's tracks, a list of motion events, and a recipe."""

import json
import logging
import math
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rich.console import Console
from rich.progress import track

from doorstep.core.errors import DataError, VideoError
from doorstep.core.events import CLASSES, Label
from doorstep.datasets.manifest import LabelledVideo, path_cell, write_manifest
from doorstep.datasets.sheets import write_rows
from doorstep.training.labelling.overlap import label_visits
from doorstep.training.labelling.people import PeopleFinder, Watched
from doorstep.training.labelling.sheet import read_sheet
from doorstep.training.labelling.splits import SHARES, assign_splits

# A visit that covers under this share of the largest one's region is far away, and not what a label is about.
_FAR = 0.3
_RECIPE = """\
# Tunes the shipped model on the videos of manifest.csv.
name = {name}
base = "shipped"
manifest = "manifest.csv"

[action]
tune = true
steps = 150
batch = 8
learning_rate = 3e-4
frozen_layers = 5
excitation = false
probes = false
"""

_log = logging.getLogger(__name__)


class Labelled(NamedTuple):
    recipe: Path
    statistics: dict[str, dict[str, str]]
    """For each split, the cells of the paper's Table 1."""
    failures: list[VideoError]


def label_folder(videos: Path, sheet: Path, out: Path) -> Labelled:
    manifest, listing = out / "manifest.csv", out / "visits.csv"
    if (manifest.exists() and not (out / "tracks").is_dir()) or sheet.resolve() in (
        manifest.resolve(),
        listing.resolve(),
    ):
        raise DataError(f"{out}: holds a manifest.csv or visits.csv of your own; choose another folder for --out")
    wanted, finder = read_sheet(sheet, videos), PeopleFinder(out / "tracks")
    rows, failures, seen = [], [], {}
    console = Console(stderr=True)
    for row in track(wanted, "Tracking people", console=console, disable=not console.is_terminal):
        try:
            seen[row.video] = watched = finder.watch(row.video)
        except VideoError as error:
            failures.append(error)
            continue
        if timed := _with_times(row, watched):
            rows.append(replace(timed, notes={"tracks": path_cell(watched.tracks_file, out)}))
    if not rows:
        raise failures[0] if failures else DataError(f"{sheet}: no row could be used")

    rows = assign_splits(rows)
    labels = {row.video: label_visits(seen[row.video].visits, seen[row.video].tracks, row.events) for row in rows}
    write_manifest(manifest, rows)
    write_rows(listing, [cells for row in rows for cells in _visit_rows(row, seen[row.video], labels[row.video], out)])
    name = out.resolve().name
    if not (recipe := out / f"{name}.toml").exists():
        recipe.write_text(_RECIPE.format(name=json.dumps(name, ensure_ascii=False)), encoding="utf-8")
    splits = {split: [row for row in rows if row.split == split] for split in SHARES} | {"total": rows}
    return Labelled(recipe, {split: _statistics(own, labels) for split, own in splits.items()}, failures)


def _with_times(row: LabelledVideo, watched: Watched) -> LabelledVideo | None:
    """An event without a time belongs to the video's one close visit. If there are several, nothing is guessed."""
    largest = max((visit.region.area for visit in watched.visits), default=0)
    close = [
        t for visit, t in zip(watched.visits, watched.closest_s, strict=True) if visit.region.area >= _FAR * largest
    ]
    events = []
    for event in row.events:
        if math.isnan(event.time_s) and len(close) != 1:
            _log.warning("Left out: %s has %d visits, so its %s needs a time", row.video.name, len(close), event.label)
            return None
        time_s = round(close[0] if math.isnan(event.time_s) else event.time_s, 1)
        if not any(visit.spans(time_s) for visit in watched.visits):
            _log.warning("Nothing moves in %s at %.1f s; check the time of its %s", row.video.name, time_s, event.label)
        events.append(event._replace(time_s=time_s))
    return replace(row, events=tuple(events))


def _visit_rows(row: LabelledVideo, watched: Watched, labels: list[Label], out: Path) -> list[dict[str, str]]:
    return [
        {
            "video": path_cell(row.video, out),
            "start_s": f"{visit.start_s:.1f}",
            "end_s": f"{visit.end_s:.1f}",
            "label": label,
            "people": str(sum(map(visit.matches, watched.tracks))),
        }
        for visit, label in zip(watched.visits, labels, strict=True)
    ]


def _statistics(rows: list[LabelledVideo], labels: dict[Path, list[Label]]) -> dict[str, str]:
    videos = Counter(label for row in rows for label in {event.label for event in row.events} or {"other"})
    visits = Counter(label for row in rows for label in labels[row.video])
    return {
        "Cameras": str(len({row.camera for row in rows})),
        **{label.capitalize(): f"{videos[label]} / {visits[label]}" for label in (*CLASSES[1:], CLASSES[0])},
        "Left out": f"- / {visits['unsure']}",
    }
