"""The classical baseline of T-RexNet's table 3: median-background subtraction."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from doorstep.core.arrays import Array
from doorstep.datasets.sequences import Clip
from doorstep.evaluation.spotting import Trial, with_best_threshold
from doorstep.tiny.boxes import Found, sizes
from doorstep.tiny.detector import LEAST_SCORE
from doorstep.tiny.model import SpotModel
from doorstep.tiny.stacks import BACKGROUND

_LEVELS = (12, 25, 50)
_FITTED_FRAMES = 60
_MOST_BLOBS = 300
_CLOSING = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Subtraction:
    """Blobs that differ from the median background. One scores by its contrast, and by how usual its size is."""

    level: int
    usual_log_wh: Array
    spread_log_wh: Array

    def __call__(self, stack: Array) -> Found:
        difference = cv2.blur(cv2.extractChannel(stack, BACKGROUND), (3, 3))
        mask = cv2.morphologyEx((difference > self.level).astype(np.uint8), cv2.MORPH_CLOSE, _CLOSING)
        count, owners, blobs, _ = cv2.connectedComponentsWithStats(mask)
        contrast = np.bincount(owners[mask > 0], difference[mask > 0], count)[1:] / blobs[1:, 4]
        oddness = (((np.log(blobs[1:, 2:4]) - self.usual_log_wh) / self.spread_log_wh) ** 2).mean(1)
        scores = np.exp(-oddness / 2) * (1 - np.exp(-contrast / self.level))
        xyxy = np.hstack((blobs[1:, :2], blobs[1:, :2] + blobs[1:, 2:4])).astype(float)
        best = np.argsort(-scores)[:_MOST_BLOBS]
        return Found(xyxy, scores, np.zeros(count - 1, int)).where(best[scores[best] > LEAST_SCORE])


def fit_subtraction(model: SpotModel, training: Sequence[Clip]) -> SpotModel:
    """It gets the model's frames, registration and tracks. Its sizes, level and threshold come from `training`."""
    card = model.card.model_copy(update={"viewing": model.card.viewing.model_copy(update={"object_px": None})})
    clips = [clip.before(clip.frames.start + _FITTED_FRAMES) for clip in training]
    blind = [Trial.of(SpotModel(card, lambda _: Found.joined([])), clip) for clip in clips]
    log_wh = np.log(
        np.vstack([sizes(t.xyxy) * (each.spotter.zoom or 1) for each in blind for t in each.truths.values()])
    )
    fitted = []
    for level in _LEVELS:
        detect = Subtraction(level, log_wh.mean(0), log_wh.std(0) + 0.4)
        best, f1 = with_best_threshold(card, [Trial.of(SpotModel(card, detect), clip) for clip in clips])
        fitted.append((f1, SpotModel(best, detect)))
    return max(fitted, key=lambda each: each[0])[1]
