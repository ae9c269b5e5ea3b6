"""Batches for the before-and-after network: pairs from rendered scenes, and pairs pasted from real pictures."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from torch.utils.data import Dataset

from doorstep.core.arrays import Array, Image
from doorstep.core.boxes import Box
from doorstep.core.chance import Dice
from doorstep.core.pictures import crop, difference, match_exposure, size_wh
from doorstep.delivery.pairs import LOAD, MAP_SIDE, MAPS, OBJECT, PAIR_SIDE, PERSON
from doorstep.synth import items
from doorstep.synth.real import RealPictures, read_frames
from doorstep.training.pair import Pair
from doorstep.training.pasting import Paster
from doorstep.training.samples import PLATES, stored_picture

_PASTED_SHARE = 0.45
_VISITOR_SHARE = 0.16
_LEAST_CHANGE = 9
_CROPS_PER_SAMPLE = 4  # Reading a sample takes longer than cutting a pair from it.


class PairBatches(Dataset[tuple[Array, ...]]):
    """Batch n depends on the seed and on n alone, so a run that resumes sees what it would have seen."""

    def __init__(self, samples: list[Path], real: RealPictures, batch: int, seed: int) -> None:
        self._samples, self._real, self._batch, self._seed = samples, real, batch, seed
        self._can_paste = all(real.cutouts.values())
        for video in real.videos:  # Decode once, before the loader's workers fork.
            read_frames(video)

    def __getitem__(self, step: int) -> tuple[Array, ...]:
        dice = Dice(self._seed, step)
        views = self._rendered_views(dice)
        pairs = [_without_unseen_objects(*self._pair(dice, views).arrays()) for _ in range(self._batch)]
        return tuple(np.concatenate(np.stack(each, axis=1)) for each in zip(*pairs, strict=True))

    def _rendered_views(self, dice: Dice) -> Iterator["_Views"]:
        while True:
            yield from [_Views.draw(dice, dice.pick(self._samples))] * _CROPS_PER_SAMPLE

    def _pair(self, dice: Dice, views: Iterator["_Views"]) -> Pair:
        pasted = self._can_paste and dice.chance(_PASTED_SHARE)
        visitor = dice.chance(_VISITOR_SHARE)
        if pasted:
            paster = Paster(dice, self._real)
            pair = paster.visitor() if visitor else paster.smudged() if dice.chance(0.05) else paster.pair()
        else:
            pair = next(views).pair(dice, visitor)
        if dice.chance(0.35 if pasted and not visitor else 0.15):
            pair.relight(dice)
        pair.record(dice, roughly=pasted or dice.chance(0.2), least_px=64 if visitor else 36)
        if pasted and not visitor and dice.chance(0.2):
            pair.cut_off(dice)
        return pair.mirrored() if dice.chance(0.5) else pair


def _without_unseen_objects(views: Array, maps: Array, known: Array) -> tuple[Array, Array, Array]:
    """Glare, darkness or compression can leave nothing of an object. Asking for it would teach guessing."""
    change = cv2.resize(views[0, ..., -1], (MAP_SIDE, MAP_SIDE), interpolation=cv2.INTER_AREA)
    for view, cells in enumerate(maps[:, OBJECT] > 0.5):
        known[view, OBJECT] &= not cells.any() or change[cells].max() > _LEAST_CHANGE + np.percentile(change, 10)
    return views, maps, known


@dataclass(frozen=True)
class _Views:
    """Two pictures of a rendered scene."""

    plates: tuple[Image, ...]
    masks: Array
    """Views x maps, at half the pictures' size."""

    @classmethod
    def draw(cls, dice: Dice, path: Path) -> "_Views":
        with np.load(path) as stored:
            chosen = dice.permutation(PLATES)[:2].tolist()
            if stored["glimpses"] > 0 and dice.chance(0.4):
                chosen[0] = PLATES + dice.integers(stored["glimpses"])
            plates, codes = zip(*(stored_picture(stored, n) for n in chosen), strict=True)
            at_rest = [stored[f"at_rest{n}"] > 0.5 for n in chosen]
        masks = []
        for own, other in ((0, 1), (1, 0)):
            lookup = np.zeros((MAPS, 256), np.uint8)
            lookup[OBJECT, items.RESTING + np.flatnonzero(at_rest[own] & ~at_rest[other])] = 255
            lookup[PERSON, [items.PERSON, items.CARRIED]] = 255
            lookup[LOAD, items.CARRIED] = 255
            masks.append([cv2.LUT(codes[own], each) for each in lookup])
        return cls(plates, np.array(masks))

    @cached_property
    def _other_changes(self) -> Array:
        objects = cv2.dilate(self.masks[:, OBJECT].max(axis=0), np.ones((9, 9), np.uint8))
        before, after = (cv2.resize(each, size_wh(objects), interpolation=cv2.INTER_AREA) for each in self.plates)
        change = cv2.blur(difference(match_exposure(after, before), before), (3, 3))
        return np.asarray((change > 14) & (objects == 0), np.uint8)

    def pair(self, dice: Dice, visitor: bool) -> Pair:
        window = self._window(dice, visitor)
        pair = Pair.of(*(crop(plate, window, PAIR_SIDE) for plate in self.plates))
        for view, index in np.argwhere(self.masks.any(axis=(2, 3))):
            pair.maps[view, index] = crop(self.masks[view, index], window.scaled(0.5), PAIR_SIDE) / np.float32(255)
        return pair

    def _window(self, dice: Dice, visitor: bool) -> Box:
        """A crop as scanning would choose it: around a mover, an object, or any other patch that differs."""
        objects, people, loads = self.masks.max(axis=0)
        if visitor and people.any():
            return self._around(dice, cv2.dilate(people, np.ones((5, 5), np.uint8)), dice.scale(0.9, 1.7))
        if loads.any() and dice.chance(0.08):
            return self._around(dice, loads, dice.scale(1.4, 4))
        if objects.any() and dice.chance(0.55):
            return self._around(dice, objects, dice.scale(1.4, 4))
        if self._other_changes.any() and dice.chance(0.4):  # a detail, such as a shoe or a hinge
            places = np.argwhere(self._other_changes)
            y, x = places[dice.integers(len(places))]
            return Box.square((2 * x, 2 * y), dice.scale(36, 130))
        return self._around(dice, self._other_changes, dice.scale(1.2, 4))

    def _around(self, dice: Dice, mask: Array, context: float) -> Box:
        stats = cv2.connectedComponentsWithStats(mask)[2]
        stats = stats[1:] if len(stats) > 1 else stats
        weights = np.sqrt(stats[:, cv2.CC_STAT_AREA])
        box = Box.from_xywh(*stats[dice.choice(len(stats), p=weights / weights.sum()), :4]).scaled(2)
        side = np.clip(box.side * context, 40, 1.2 * min(size_wh(self.plates[0])))
        return Box.square(tuple(box.centre + dice.normal(0, side / 12, 2)), side)
