"""Rendered weather and callers that must raise no alert, and rendered stories that must come out right."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import product
from pathlib import Path

from doorstep.bench.measuring import print_table
from doorstep.core.parallel import map_on_cores
from doorstep.datasets.manifest import LabelledVideo
from doorstep.datasets.root import data_root
from doorstep.evaluation.matching import ScannedVideo
from doorstep.evaluation.scanning import scan_every
from doorstep.synth.dataset import SceneSet, shared_library, shared_renderer
from doorstep.synth.empty_door import render_nuisance
from doorstep.synth.nuisances import NUISANCES

STORIES = ("two_parcels", "second_parcel", "delivery_then_pickup", "two_visitors", "delivers_and_stands_a_minute")
CALLERS = (
    *("rings", "holds_tablet", "nobody_home", "goes_in_or_out", "walks_past"),
    *("puts_down_and_takes_up", "crouches", "nudges_parcel", "keeps_still"),
)
"""The stories of people who leave and take nothing."""
_DOOR_S = 180
# Beyond the seeds of the test scenes, and apart for each story, since a seed fixes the camera.
_SEEDS_PER_STORY = 1_000_000


def bench_nuisances(folder: Path, hours: float, scenes: int, model: Path | None) -> None:
    """Footage that `folder` already has is not rendered again."""
    if scenes:
        _print_stories(scan_every(_render(folder, STORIES, scenes), model))
        _print_callers(scan_every(_render(folder, CALLERS, scenes), model))
    if hours:
        takes = list(product(NUISANCES, range(math.ceil(hours * 3600 / _DOOR_S / len(NUISANCES)))))
        doors = map_on_cores(partial(empty_door, folder, data_root()), takes, "Rendering doors")
        _print_doors(scan_every(doors, model))


def empty_door(folder: Path, data: Path, take: tuple[str, int], seconds: float = _DOOR_S) -> LabelledVideo:
    """`take` is a kind of nuisance, and the number of a door."""
    kind, number = take
    folder.mkdir(parents=True, exist_ok=True)
    if not (path := folder / f"{kind}-{number:03}.mp4").exists():
        render_nuisance(shared_renderer(), shared_library(data, "test", None), kind, number, seconds, path)
    return LabelledVideo(path, (), notes={"kind": kind})


def scene(folder: Path, data: Path, take: tuple[str, int]) -> LabelledVideo:
    """`take` is a story, and the number of its scene."""
    story, number = take
    (folder / story).mkdir(parents=True, exist_ok=True)
    first = _SEEDS_PER_STORY * (1 + (*STORIES, *CALLERS).index(story))
    return SceneSet(folder / story, data, "test", story=story).scene(first + number)


def _render(folder: Path, stories: Sequence[str], scenes: int) -> Iterator[LabelledVideo]:
    return map_on_cores(partial(scene, folder, data_root()), list(product(stories, range(scenes))), "Rendering scenes")


def _print_doors(scanned: list[ScannedVideo]) -> None:
    rows = [
        [kind, f"{len(videos) * _DOOR_S / 3600:.2f}", str(sum(len(each.answers) for each in videos)), *_noise(videos)]
        for kind, videos in _grouped(scanned, "kind").items()
    ]
    headings = ("kind", "hours", "visits", "false alerts", "unsure")
    print_table("Rendered doors that nobody comes to", headings, rows, _mistakes(scanned))


def _print_callers(scanned: list[ScannedVideo]) -> None:
    rows = [[story, str(len(videos)), *_noise(videos)] for story, videos in _grouped(scanned, "story").items()]
    headings = ("story", "scenes", "false alerts", "unsure")
    print_table("Rendered people who leave and take nothing", headings, rows, _mistakes(scanned))


def _print_stories(scanned: list[ScannedVideo]) -> None:
    hidden = [each for each in scanned if each.row.notes["parcel"] != "in view"]
    in_view = [each for each in scanned if each.row.notes["parcel"] == "in view"]
    rows = []
    for name, videos in (_grouped(in_view, "story") | {"out of view": hidden}).items():
        right = sum(not each.missed and not any(a.is_false_alert for a in each.answers) for each in videos)
        events, missed = sum(len(each.row.events) for each in videos), sum(len(each.missed) for each in videos)
        rows.append([name, f"{right} of {len(videos)}", f"{events - missed} of {events}", *_noise(videos)])
    headings = ("story", "right", "events found", "false alerts", "unsure")
    print_table("Rendered stories, with those whose parcel is out of view apart", headings, rows, _mistakes(scanned))


def _grouped(videos: list[ScannedVideo], note: str) -> dict[str, list[ScannedVideo]]:
    groups: dict[str, list[ScannedVideo]] = {}
    for each in videos:
        groups.setdefault(each.row.notes[note], []).append(each)
    return groups | {"all": videos}


def _noise(videos: list[ScannedVideo]) -> tuple[str, str]:
    answers = [answer for each in videos for answer in each.answers]
    return str(sum(each.is_false_alert for each in answers)), str(sum(each.event.label == "unsure" for each in answers))


def _mistakes(videos: list[ScannedVideo]) -> Iterable[str]:
    for video in videos:
        said = (each.event for each in video.answers if each.event.label != "other" and not each.is_hit)
        wrong = [f"{each.label} at {each.time_s:.0f} s" for each in said]
        if wrong := wrong + [f"missed the {each.label} at {each.time_s:.0f} s" for each in video.missed]:
            yield f"{video.row.video.name}: {', '.join(wrong)}"
