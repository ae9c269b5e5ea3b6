"""Visits played by real people, cut out of photos and moved like paper puppets.

They teach the action network what carrying looks like on real bodies. Someone comes up to a doorbell, ducks
and leaves, with a parcel on the way in, on the way out, on both or on neither. The parcel is pasted on, or
the person really holds it. In every class the person often changes halfway, so that gives nothing away.
"""

from functools import cache
from pathlib import Path

import cv2
import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.boxes import Box
from doorstep.core.chance import Dice
from doorstep.core.events import DELIVERY, OTHER, PICKUP
from doorstep.core.pictures import crop, difference, resize
from doorstep.delivery.clips import CLIP_SIDE
from doorstep.synth.real import RealPictures
from doorstep.training.cast import Cast, holding
from doorstep.training.samples import STORED_FRAMES, cut_masks, save_sample

_WIDTH, _HEIGHT = 320, 200


@cache
def _cast(data: Path, outlines: Path) -> Cast:
    return Cast(RealPictures(data, outlines, held_out=False))


def write_puppet(seed: int, folder: Path, data: Path, outlines: Path) -> Path:
    path = folder / f"puppet-{seed:05}.npz"
    if not path.exists():
        save_sample(path, _perform(Dice(seed), _cast(data, outlines)))
    return path


def _perform(dice: Dice, cast: Cast) -> dict[str, Array]:
    stories = {(True, False): 3, (False, True): 3, (True, True): 2, (False, False): 4}
    carries = dice.weighted(stories)
    people = [dice.pick(cast.walkers)] * 2
    changes = dice.chance(0.5)
    if changes:
        people[1] = dice.pick(cast.walkers)
    parcels = [each.bgra for each in cast.real.cutouts["parcel"] if each.whole]
    puppets = [
        (
            dice.pick(cast.couriers)
            if changes and cast.couriers and dice.chance(0.6)
            else holding(dice, person, dice.pick(parcels))
        )
        if loaded
        else person
        for person, loaded in zip(people, carries, strict=True)
    ]
    place = resize(cast.real.image(dice.pick(cast.real.scenery)), (_WIDTH, _HEIGHT))
    light = dice.uniform(0.6, 1.3)

    turn = dice.uniform(3, STORED_FRAMES - 4)
    steps = np.arange(STORED_FRAMES)
    keys = (0, turn * dice.uniform(0.4, 1), turn + (STORED_FRAMES - turn) * dice.uniform(0, 0.7), STORED_FRAMES)
    far, near = dice.uniform(0.25, 0.8, 2), dice.uniform(0.9, 1.9)
    heights = _HEIGHT / np.interp(steps, keys, (1 / far[0], 1 / near, 1 / near, 1 / far[1]))
    across = np.interp(steps, keys, dice.normal(0.5, 0.15, 4)) * _WIDTH + dice.normal(0, 4, STORED_FRAMES)
    ducking = np.exp(-(((steps - turn) / dice.uniform(0.7, 2)) ** 2)) * dice.uniform(0, 0.6) * _HEIGHT

    clip, masks, mirrors = [], [], (dice.side(), dice.side())
    for step, height, x, duck in zip(steps, heights, across, ducking, strict=True):
        half = int(step > turn)
        puppet, shape = puppets[half][:, :: mirrors[half]], people[half].shape
        height *= min(1.0, 0.3 + 0.28 * shape[0] / shape[1])  # A photo may show only the upper half.
        size = (max(2, round(puppet.shape[1] * height / puppet.shape[0])), round(height))
        top = max(0.05 * _HEIGHT, 0.45 * _HEIGHT - 0.3 * height) + duck
        warp = cv2.getRotationMatrix2D((size[0] / 2, size[1]), dice.normal(0, 3), 1)
        warp[:, 2] += (x - size[0] / 2, top)
        body = cv2.warpAffine(
            resize(np.ascontiguousarray(puppet[..., :3]), size),
            warp,
            (_WIDTH, _HEIGHT),
            borderMode=cv2.BORDER_REPLICATE,
        )
        codes = cv2.resize(puppet[..., 3], size, interpolation=cv2.INTER_NEAREST)
        codes = cv2.warpAffine(codes, warp, (_WIDTH, _HEIGHT), flags=cv2.INTER_NEAREST)
        frame = cv2.copyTo(cv2.convertScaleAbs(body, alpha=light), codes, place.copy())
        box = Box.from_xywh(*cv2.boundingRect(codes)) if codes.any() else Box(0, 0, _WIDTH, _HEIGHT)
        square = Box.square(box.centre, min(max(30, box.side * dice.uniform(1.2, 1.5)), 1.1 * _HEIGHT))
        seen, empty = (crop(cv2.GaussianBlur(each, (3, 3), 0.7), square, CLIP_SIDE) for each in (frame, place))
        clip.append(cv2.merge((seen, *[difference(seen, empty)] * 2)))
        masks.append(cut_masks(codes, square))
    label = {(True, False): DELIVERY, (False, True): PICKUP}.get(carries, OTHER)
    return {
        "clips": np.array([clip]),
        "masks": np.array([masks]),
        "labels": np.array([label]),
        "hidden": np.array([False]),
    }
