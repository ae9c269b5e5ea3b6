"""Labelled frames in memory, each with the neighbours and background that `spot` would compare it with."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.pictures import resize, size_wh
from doorstep.datasets.sequences import Clip
from doorstep.evaluation.truth import read_truth
from doorstep.pipeline.shots import rate_of, shots_of, zoomed_wh
from doorstep.tiny.boxes import centres, sides
from doorstep.tiny.moments import CHANGED, moments
from doorstep.tiny.zoom import suited_zoom
from doorstep.training.tiny.multibox import IGNORED
from doorstep.training.tiny.parking import moves_px, with_parked
from doorstep.training.tiny.recipe import TinyRecipe
from doorstep.video.pictures import open_pictures

_CELL_PX = 16


class Pyramid:
    """A picture, and its halvings as they are asked for."""

    def __init__(self, grey: Array) -> None:
        self._levels = [grey]

    def at(self, zoom: float) -> Array:
        """The level that shrinks by `zoom` without aliasing."""
        level = max(0, math.floor(0.35 - math.log2(zoom)))
        while len(self._levels) <= level:
            self._levels.append(resize(self._levels[-1], zoomed_wh(size_wh(self._levels[-1]), 0.5)))
        return self._levels[level]


class View(NamedTuple):
    """A frame with its neighbours at one gap."""

    layers: tuple[Pyramid, ...]
    """Before, now, after and the background."""
    classes: Array
    """What is parked over a short gap may move over a long one."""


class Example(NamedTuple):
    views: list[View]
    has_background: bool
    size_wh: tuple[int, int]
    zoom: float
    """From these pixels to the network's."""
    xyxy: Array
    objects_xy: Array
    motion_xy: Array


def read_examples(clip: Clip, recipe: TinyRecipe) -> list[Example]:
    viewing, least_move_px = recipe.viewing, recipe.scoring.least_move_px
    truths = read_truth(clip, recipe.labels, measure_moves=False)
    with open_pictures(clip.video) as reader:
        labelled_px = sides(np.vstack([each.xyxy[each.counts] for each in truths.values()]))
        zoom = suited_zoom(viewing, reader.size_wh, float(np.median(labelled_px)) if len(labelled_px) else None)
        kept_wh = zoomed_wh(reader.size_wh, kept := min(1, zoom * recipe.augmentation.zoom[1] / 1.25))
        pictures = (each for each in reader.pictures() if each.index + 1 in clip.frames)
        shots = list(shots_of(pictures, kept_wh, rate_of(reader, viewing, clip.rate)))

    pyramids: dict[int, Pyramid] = {}
    examples: dict[int, Example] = {}
    to_kept = np.divide(kept_wh, reader.size_wh)
    for gap in recipe.augmentation.gaps:
        fresh = (replace(shot, stamps=list(shot.stamps)) for shot in shots)
        lasting = viewing.background_s if not examples else 0
        seen = list(moments(fresh, gap * viewing.gap_s, lasting, viewing.register_frames))
        kinds = {frame: np.where(truth.counts, truth.classes, IGNORED) for frame, truth in truths.items()}
        if least_move_px:
            points = {frame: centres(truth.xyxy) * to_kept for frame, truth in truths.items()}
            for frame, moves in moves_px([each.shot for each in seen], points, gap * viewing.gap_s).items():
                kinds[frame] = with_parked(kinds[frame], moves / kept / least_move_px, len(recipe.labels))
        for shot, greys in seen:
            if (frame := shot.stamps[0].frame) not in truths:
                continue
            truth, classes = truths[frame], kinds[frame]
            near = [pyramids.setdefault(id(grey), Pyramid(grey)) for grey in greys[:3]]
            if frame in examples:
                examples[frame].views.append(View((*near, examples[frame].views[0].layers[3]), classes))
                continue
            examples[frame] = Example(
                [View((*near, pyramids.setdefault(id(greys[3]), Pyramid(greys[3]))), classes)],
                shot.background is not None,
                kept_wh,
                zoom / kept,
                truth.xyxy * np.tile(to_kept, 2),
                centres(truth.xyxy[(classes >= 0) & (classes < len(recipe.labels))]) * kept,
                _motion(*greys[:3]),
            )
    return list(examples.values())


def _motion(before: Array, now: Array, after: Array) -> Array:
    changed = cv2.min(cv2.absdiff(now, before), cv2.absdiff(now, after))
    cells = cv2.dilate(changed, np.ones((_CELL_PX, _CELL_PX), np.uint8))[::_CELL_PX, ::_CELL_PX]
    return np.argwhere(cells > 2 * CHANGED)[:, ::-1] * _CELL_PX


def read_photos(data: Path, least_px: int) -> Iterator[Array]:
    """Still scenes to paste movers on."""
    for path in sorted(data.glob("stills/*/images/*.jpg")):
        photo = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_GRAYSCALE)
        if photo is not None and min(photo.shape) >= least_px:
            yield photo
