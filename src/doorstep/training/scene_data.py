"""Batches for the before-and-after network: pairs from rendered scenes, and pairs pasted from real pictures."""

from pathlib import Path

import cv2
import numpy as np
from torch.utils.data import Dataset

from doorstep.core.arrays import Array
from doorstep.core.boxes import Box
from doorstep.core.chance import Dice
from doorstep.core.pictures import crop, difference, match_exposure, size_wh
from doorstep.delivery.pairs import LOAD, MAPS, OBJECT, PAIR_SIDE, PERSON
from doorstep.synth import items
from doorstep.synth.real import RealPictures, read_frames
from doorstep.training.pair import Pair
from doorstep.training.pasting import Paster
from doorstep.training.samples import PLATES, stored_picture

_PASTED_SHARE = 0.55
_VISITOR_SHARE = 0.4


class PairBatches(Dataset[tuple[Array, ...]]):
    """Batch n depends on the seed and on n alone, so a run that resumes sees what it would have seen."""

    def __init__(self, samples: list[Path], real: RealPictures, batch: int, seed: int) -> None:
        self._samples, self._real, self._batch, self._seed = samples, real, batch, seed
        self._can_paste = all(real.cutouts.values())
        for video in real.videos:  # Decode once, before the loader's workers fork.
            read_frames(video)

    def __getitem__(self, step: int) -> tuple[Array, ...]:
        dice = Dice(self._seed, step)
        pairs = [self._pair(dice).arrays() for _ in range(self._batch)]
        return tuple(np.concatenate(np.stack(each, axis=1)) for each in zip(*pairs, strict=True))

    def _pair(self, dice: Dice) -> Pair:
        pasted = self._can_paste and dice.chance(_PASTED_SHARE)
        visitor = dice.chance(_VISITOR_SHARE)
        if pasted:
            pair = Paster(dice, self._real).visitor() if visitor else Paster(dice, self._real).pair()
        else:
            pair = _rendered_pair(dice, dice.pick(self._samples), visitor)
        if dice.chance(0.35 if pasted and not visitor else 0.1):
            pair.relight(dice)
        pair.record(dice, roughly=pasted or dice.chance(0.25), least_px=64 if visitor else 36)
        if pasted and not visitor and dice.chance(0.2):
            pair.cut_off(dice)
        return pair.mirrored() if dice.chance(0.5) else pair


def _rendered_pair(dice: Dice, path: Path, visitor: bool) -> Pair:
    chosen = [0, 1] if dice.chance(0.5) else dice.permutation(PLATES)[:2].tolist()
    with np.load(path) as stored:
        if visitor := visitor and stored["glimpses"] > 0:
            chosen = [PLATES + dice.integers(stored["glimpses"]), dice.integers(2)]
        plates, codes = zip(*(stored_picture(stored, n) for n in chosen), strict=True)
        at_rest = [stored[f"at_rest{n}"] > 0.5 for n in chosen]
    masks: list[Array] = []
    for own, other in ((0, 1), (1, 0)):
        lookup = np.zeros((MAPS, 256), np.uint8)
        lookup[OBJECT, items.RESTING + np.flatnonzero(at_rest[own] & ~at_rest[other])] = 255
        lookup[PERSON, [items.PERSON, items.CARRIED]] = 255
        lookup[LOAD, items.CARRIED] = 255
        masks += [cv2.LUT(codes[own], each) for each in lookup]

    carried = ((codes[0] == items.CARRIED) | (codes[1] == items.CARRIED)).view(np.uint8)
    things = carried if carried.any() and dice.chance(0.25) else masks[OBJECT] | masks[MAPS + OBJECT]
    window = _around_a_person(dice, masks[PERSON]) if visitor else _around_a_change(dice, plates, things)
    pair = Pair.of(*(crop(plate, window, PAIR_SIDE) for plate in plates))
    pair.maps[:] = np.reshape([crop(mask, window.scaled(0.5), PAIR_SIDE) for mask in masks], pair.maps.shape) / 255
    return pair


def _around_a_person(dice: Dice, people: Array) -> Box:
    """As loosely as a blob of motion frames them."""
    stats = cv2.connectedComponentsWithStats(cv2.dilate(people, np.ones((5, 5), np.uint8)))[2][1:]
    box = Box.from_xywh(*stats[stats[:, cv2.CC_STAT_AREA].argmax(), :4]).scaled(2)
    side = np.clip(box.side * dice.scale(0.9, 1.6), 40, 2.3 * min(people.shape))
    return Box.square(tuple(box.centre + dice.normal(0, side / 14, 2)), side)


def _around_a_change(dice: Dice, plates: tuple[Array, ...], objects: Array) -> Box:
    """A crop as scanning would choose it: around an object, or around any other patch that differs."""
    changed = objects
    if not objects.any() or dice.chance(0.25):
        before, after = (cv2.resize(each, size_wh(objects), interpolation=cv2.INTER_AREA) for each in plates)
        changed = (cv2.blur(difference(match_exposure(after, before), before), (3, 3)) > 14).view(np.uint8)
        if changed.any() and dice.chance(0.45):  # a detail, such as a shoe or a hinge
            y, x = dice.pick(list(np.argwhere(changed)[:: max(1, int(changed.sum()) // 50)]))
            return Box.square((2 * x, 2 * y), dice.scale(36, 130))
    stats = cv2.connectedComponentsWithStats(changed)[2]
    stats = stats[1:] if len(stats) > 1 else stats
    weights = np.sqrt(stats[:, cv2.CC_STAT_AREA])
    box = Box.from_xywh(*stats[dice.choice(len(stats), p=weights / weights.sum()), :4]).scaled(2)
    side = np.clip(box.side * dice.scale(1.4, 5), 32, 1.2 * min(size_wh(plates[0])))
    return Box.square(tuple(box.centre + dice.normal(0, side / 10, 2)), side)
