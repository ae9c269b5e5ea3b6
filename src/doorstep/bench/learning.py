"""What a camera gains by learning: rendered doors, each taught by its first labels and scored on its later visits."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from doorstep.core.parallel import map_on_cores
from doorstep.datasets.manifest import LabelledVideo
from doorstep.datasets.root import data_root
from doorstep.delivery.learning import Example, learn, mistakes
from doorstep.evaluation.matching import Answer, match
from doorstep.evaluation.scanning import load_once
from doorstep.pipeline.scanner import scan_video
from doorstep.synth.dataset import SceneSet

# Beyond the seeds of any recipe's validation scenes.
_FIRST_SEED, _SEEDS_PER_DOOR = 1_000_000, 1000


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
    visits, first = SceneSet(folder, data, "validation", door=door), _FIRST_SEED + _SEEDS_PER_DOOR * door
    examples = [each for seed in range(first, first + scenes) for each in _examples(visits.scene(seed))]
    habits, later = learn(examples[:labels], threshold).habits, examples[labels:]
    before, after = (mistakes(later, each, threshold) for each in (None, habits))
    return DoorResult(door, habits is not None, len(later), before, after)


def _examples(row: LabelledVideo) -> list[Example]:
    """Each verdict on one scene, with the label that its user would give."""
    found = list(scan_video(row.video, load_once(None)))
    answers = match(row, [Answer(event, verdict.probabilities) for event, verdict in found]).answers
    return [(v.testimony, answer.true_label) for (_, v), answer in zip(found, answers, strict=True) if v.testimony]
