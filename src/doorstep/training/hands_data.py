"""Batches for the hands network: rendered visitors and real ones, on real places, as scanning would crop them."""

from pathlib import Path

import cv2
import numpy as np
from torch.utils.data import Dataset

from doorstep.core.arrays import Array
from doorstep.core.boxes import Box
from doorstep.core.chance import Dice
from doorstep.core.pictures import crop
from doorstep.delivery.pairs import LOAD, PAIR_SIDE, PERSON
from doorstep.synth.dataset import shared_library, shared_renderer
from doorstep.synth.real import RealPictures
from doorstep.synth.snapshots import Snapshot, render_snapshots
from doorstep.training.pair import Pair
from doorstep.training.pasting import Paster
from doorstep.training.samples import save_sample

_JPEG = (cv2.IMWRITE_JPEG_QUALITY, 92, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444)


def write_snapshots(seeds: range, folder: Path, data: Path, outlines: Path) -> Path:
    path = folder / f"visits-{seeds.start:05}-{seeds.stop:05}.npz"
    if not path.exists():
        renderer, library = shared_renderer(), shared_library(data, "train", outlines)
        shots = [shot for seed in seeds for shot in render_snapshots(renderer, library, seed)]
        arrays = {
            f"layers{n}": cv2.imencode(".jpg", np.vstack((shot.figure, shot.masks)), _JPEG)[1]
            for n, shot in enumerate(shots)
        }
        save_sample(path, arrays | {"holds": np.array([shot.holds for shot in shots])})
    return path


class GlimpseBatches(Dataset[tuple[Array, ...]]):
    """Views, their maps of people and loads, whether each shows someone who holds a load, and which are known."""

    def __init__(self, files: list[Path], real: RealPictures, batch: int, seed: int) -> None:
        self._real, self._batch, self._seed = real, batch, seed
        self._shots = [
            (stored[f"layers{n}"], bool(holds))
            for stored in map(np.load, files)
            for n, holds in enumerate(stored["holds"])
        ]
        can_paste = all(real.cutouts.values())
        self._sources = {
            "rendered": 6 * bool(files),
            "visitor": 3.5 * can_paste,
            "pair": 0.6 * can_paste,
            "smudged": 0.8,
        }

    def __getitem__(self, step: int) -> tuple[Array, ...]:
        dice = Dice(self._seed, step)
        return tuple(map(np.stack, zip(*(self._glimpse(dice) for _ in range(self._batch)), strict=True)))

    def _glimpse(self, dice: Dice) -> tuple[Array, ...]:
        paster, source = Paster(dice, self._real), dice.weighted(self._sources)
        if source == "rendered":
            layers, holds = dice.pick(self._shots)
            figure, masks = np.vsplit(np.asarray(cv2.imdecode(layers, cv2.IMREAD_COLOR)), 2)
            pair = _laid_on(dice, paster.backdrop(), Snapshot(figure, masks, holds))
        else:
            pair = {"visitor": paster.visitor, "pair": paster.pair, "smudged": paster.smudged}[source]()
        if dice.chance(0.12):
            pair.relight(dice)
        if dice.chance(0.08):  # The visitor was there when the plate was made.
            ghost = np.roll(pair.views[0], dice.normal(0, 20, 2).astype(int), (0, 1))
            pair.blend(1, ghost, np.roll(pair.maps[0, PERSON], dice.normal(0, 20, 2).astype(int), (0, 1)))
        pair.record(dice, roughly=dice.chance(0.5), least_px=64)
        views, maps, known = (each[0] for each in (pair.mirrored() if dice.chance(0.5) else pair).arrays())
        chance = np.float32(0.5 if pair.holds is None else pair.holds)
        return views, maps[[PERSON, LOAD]], np.array(chance), known[[PERSON, LOAD]]


def _laid_on(dice: Dice, pair: Pair, shot: Snapshot) -> Pair:
    """Cropped as loosely as a blob of motion frames them, which may take in their shadow."""
    through, visitor, _ = cv2.split(shot.masks)
    blob = visitor > 128 if dice.chance(0.8) else through < 170
    box, shortest = Box.from_xywh(*cv2.boundingRect(blob.view(np.uint8))), min(blob.shape)
    side = np.clip(box.side * dice.scale(0.95, 1.7), shortest / 5, max(box.side, 1.1 * shortest))
    square = Box.square(tuple(box.centre + dice.normal(0, side / 16, 2)), side)
    figure, masks, inside = (crop(each, square, PAIR_SIDE) for each in (*shot[:2], np.full_like(visitor, 255)))
    through, visitor, load = cv2.split(masks)
    dye = np.eye(3)[dice.permutation(3)] if dice.chance(0.25) else np.eye(3)
    seen, plate = (
        cv2.multiply(view, cv2.merge([share] * 3), scale=1 / 255)
        for view, share in zip(pair.views, (through, inside), strict=True)
    )
    pair.views = [cv2.add(seen, cv2.transform(figure, dye * dice.scale(0.75, 1.7))), plate]
    pair.maps[0, PERSON] = np.maximum(pair.maps[0, PERSON] * inside, visitor) / 255
    pair.maps[0, LOAD], pair.holds = load / np.float32(255), shot.holds
    return pair
