"""Scoring tiny-object detections (T-RexNet, section 4.1): by IoU or by the distance between centres."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.metrics import Counts, precision_recall
from doorstep.datasets.sequences import Clip
from doorstep.evaluation.truth import Truth, read_truth
from doorstep.pipeline.spotter import Spotter
from doorstep.tiny.boxes import Found, around, centres, distances, iou, pair_cheapest, sizes
from doorstep.tiny.model import SpotCard, SpotModel
from doorstep.tiny.settings import Scoring
from doorstep.tiny.steps import Step
from doorstep.video.pictures import open_pictures

_LEAST_IOU = 0.5
_LOWEST_THRESHOLD = 0.05
_THRESHOLDS = np.arange(0.1, 0.9, 0.02)


class Outcomes(NamedTuple):
    """Every detection that counts, and every label that does."""

    scores: Array
    hits: Array
    found_small: Array
    """Whether the label that it hit is small, or, for a false alarm, its own box."""
    true_small: Array
    frames: int

    @classmethod
    def joined(cls, parts: Iterable["Outcomes"]) -> "Outcomes":
        scores, hits, found_small, true_small, frames = zip(*parts, strict=True)
        return cls(np.hstack(scores), np.hstack(hits), np.hstack(found_small), np.hstack(true_small), sum(frames))

    def small(self) -> "Outcomes":
        own, true = self.found_small, self.true_small
        return Outcomes(self.scores[own], self.hits[own], own[own], true[true], self.frames)

    def counts(self, threshold: float) -> Counts:
        kept = self.hits[self.scores >= threshold]
        return Counts(int(kept.sum()), int((~kept).sum()), len(self.true_small) - int(kept.sum()))

    def curves(self) -> tuple[Array, Array, Array]:
        """Precision, recall and false alarms a frame, as the threshold falls."""
        precision, recall = precision_recall(self.scores, self.hits, len(self.true_small))
        detections = np.cumsum(np.unique(self.scores, return_counts=True)[1][::-1])
        return precision, recall, detections * (1 - precision) / self.frames


def judge(found: Mapping[int, Found], truths: Mapping[int, Truth], scoring: Scoring) -> Outcomes:
    """Small is under the median area of the sequence's labels, as the paper's far half of its scene is."""
    areas = np.hstack([sizes(truth.xyxy).prod(1) for truth in truths.values()])
    lower, small_area = np.percentile(areas, (25, 50)) if len(areas) else (0, 0)
    if lower > 0.99 * small_area:  # Points have one size, so none is small.
        small_area = 0
    return Outcomes.joined(
        _judge_frame(found.get(frame) or Found.joined([]), truth, scoring, small_area)
        for frame, truth in truths.items()
    )


def _judge_frame(found: Found, truth: Truth, scoring: Scoring, small_area: float) -> Outcomes:
    if scoring.within_px is None:
        errors = (1 - iou(found.xyxy, truth.xyxy)) / (1 - _LEAST_IOU)
    else:
        errors = distances(centres(found.xyxy), centres(truth.xyxy)) / scoring.within_px
    errors[(errors > 1) | (found.classes[:, None] != truth.classes)] = np.inf
    # The surest detection chooses first, so that one matching serves every threshold.
    ranks = np.argsort(np.argsort(-found.scores, kind="stable"))
    counts = truth.counts & (truth.moves_px >= scoring.least_move_px)
    small, true_small = (sizes(each.xyxy).prod(1) < small_area for each in (found, truth))
    hits, counted = np.zeros(len(ranks), bool), np.ones(len(ranks), bool)
    for own, label in pair_cheapest(errors + 2 * ranks[:, None], 2 * len(ranks)):
        hits[own], counted[own], small[own] = True, counts[label], true_small[label]
    return Outcomes(found.scores[counted], hits[counted], small[counted], true_small[counts], 1)


@dataclass(frozen=True)
class Trial:
    """A model's detections on one clip, kept before linking so that several ways to link can be scored."""

    clip: Clip
    truths: dict[int, Truth]
    spotter: Spotter
    frames: list[Step]

    @classmethod
    def of(cls, model: SpotModel, clip: Clip, truths: dict[int, Truth] | None = None) -> "Trial":
        card = model.card
        truths = truths or read_truth(clip, card.labels, card.scoring.least_move_px > 0)
        with open_pictures(clip.video) as reader:
            spotter = Spotter.of(model, reader, clip.rate)
            pictures = (each for each in reader.pictures() if each.index + 1 in clip.frames)
            return cls(clip, truths, spotter, list(spotter.detect(pictures)))

    def outcomes(self, card: SpotCard, guess: bool = False) -> Outcomes:
        """With `guess`, the same boxes are put anywhere in the frame, which shows what chance scores."""
        lowest = card.model_copy(update={"threshold": min(card.threshold, _LOWEST_THRESHOLD)})
        found = {
            each.frame: Found(each.xyxy, each.scores, np.array([card.labels.index(name) for name in each.labels], int))
            for each in self.spotter.follow(self.frames, lowest)
        }
        if guess:
            random = np.random.default_rng(0)
            for frame, own in found.items():
                anywhere = random.uniform(0, self.spotter.size_wh, (len(own.scores), 2))
                found[frame] = own._replace(xyxy=around(anywhere, sizes(own.xyxy)))
        return judge(found, self.truths, card.scoring)


def with_best_threshold(card: SpotCard, trials: Sequence[Trial]) -> tuple[SpotCard, float]:
    """The card, and its F1. F1 is smoothed over thresholds first: on few frames its very peak is chance."""
    outcomes = Outcomes.joined(trial.outcomes(card) for trial in trials)
    f1s = np.array([outcomes.counts(threshold).f1 or 0 for threshold in _THRESHOLDS])
    best = int(np.convolve(np.pad(f1s, 2, "edge"), (1, 2, 3, 2, 1), "valid").argmax())
    return card.model_copy(update={"threshold": round(float(_THRESHOLDS[best]), 2)}), float(f1s[best])


def by_scene(trials: Sequence[Trial], card: SpotCard, guess: bool = False) -> dict[str, Outcomes]:
    scenes = dict.fromkeys(trial.clip.scene for trial in trials)
    return {
        scene: Outcomes.joined(trial.outcomes(card, guess) for trial in trials if trial.clip.scene == scene)
        for scene in scenes
    }


def scene_figures(scenes: Mapping[str, Outcomes], threshold: float) -> dict[str, dict[str, float | None]]:
    together = {"all": Outcomes.joined(scenes.values())} if len(scenes) > 1 else {}
    return {scene: _figures(outcomes, threshold) for scene, outcomes in {**scenes, **together}.items()}


def _figures(outcomes: Outcomes, threshold: float) -> dict[str, float | None]:
    counts, small = outcomes.counts(threshold), outcomes.small()
    precision, recall, _ = outcomes.curves()
    return {
        "frames": outcomes.frames,
        "objects": len(outcomes.true_small),
        "precision": counts.precision,
        "recall": counts.recall,
        "f1": counts.f1,
        "f1_small": small.counts(threshold).f1 if len(small.true_small) else None,
        "average_precision": float(precision @ np.diff(recall, prepend=0)) if len(outcomes.true_small) else None,
    }
