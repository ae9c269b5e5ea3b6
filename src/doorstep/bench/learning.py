"""What a camera gains by learning: rendered doors, each taught by its first labels and scored on its later visits."""

from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from doorstep.core.parallel import map_on_cores
from doorstep.datasets.manifest import read_manifest, write_manifest
from doorstep.datasets.root import data_root
from doorstep.delivery.learning import Example, learn
from doorstep.delivery.verdicts import label_of
from doorstep.evaluation.matching import Answer, match
from doorstep.evaluation.scanning import load_once
from doorstep.pipeline.scanner import scan_video
from doorstep.synth.library import Library
from doorstep.synth.renderer import Renderer
from doorstep.synth.scenes import render_scene

# Beyond the seeds of any recipe's validation scenes.
_FIRST_SEED, _SEEDS_PER_DOOR = 1_000_000, 1000
_renderer, _library = cache(Renderer), cache(Library)


class DoorResult(NamedTuple):
    door: int
    kept: bool
    later_verdicts: int
    mistakes_before: int
    mistakes_after: int


def measure_learning(folder: Path, doors: int, scenes: int, labels: int) -> list[DoorResult]:
    """The scenes stay in `folder` for the next run."""
    folder.mkdir(parents=True, exist_ok=True)
    work = partial(_measure, folder=folder, data=data_root(), scenes=scenes, labels=labels)
    return list(map_on_cores(work, range(doors), "Teaching doors"))


def _measure(door: int, folder: Path, data: Path, scenes: int, labels: int) -> DoorResult:
    threshold = load_once(None).card.uncertainty_threshold
    examples = [each for scene in range(scenes) for each in _examples(door, scene, folder, data)]
    habits, later = learn(examples[:labels], threshold).habits, examples[labels:]
    before = sum(label_of(np.array(each.evidence), threshold) != label for each, label in later)
    after = sum(label_of(habits.evidence(each), threshold) != label for each, label in later) if habits else before
    return DoorResult(door, habits is not None, len(later), before, after)


def _examples(door: int, scene: int, folder: Path, data: Path) -> list[Example]:
    """Each verdict on one scene, with the label that its user would give."""
    manifest = folder / f"door-{door:02}-{scene:03}.csv"
    if not manifest.exists():
        seed, video = _FIRST_SEED + _SEEDS_PER_DOOR * door + scene, manifest.with_suffix(".mp4")
        write_manifest(
            manifest, [render_scene(_renderer(), _library(data, "validation", None), seed, video, door=door)]
        )
    [row] = read_manifest(manifest)
    found = list(scan_video(row.video, load_once(None)))
    answers = match(row, [Answer(event, verdict.probabilities) for event, verdict in found]).answers
    return [(v.testimony, answer.true_label) for (_, v), answer in zip(found, answers, strict=True) if v.testimony]
