"""The assets that one split may use. Whatever the data folder lacks is made in code instead."""

import csv
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.chance import Dice
from doorstep.synth.gltf import Glb
from doorstep.synth.meshes import Texture
from doorstep.synth.paint import pattern
from doorstep.synth.real import RealPictures, read_image
from doorstep.synth.skeleton import read_take

Split = Literal["train", "validation", "test"]


class Sky(NamedTuple):
    path: Path
    night: bool
    sun: Array


class Library:
    """Every eighth body is for testing, the next for validation. So is every fifth texture and sky for testing."""

    def __init__(self, data: Path, split: Split, outlines: Path | None = None) -> None:
        self.split = split
        self.real = RealPictures(data, outlines, held_out=split != "train")
        self._assets = data / "assets"
        shares = {"test": (0,), "validation": (1,), "train": range(2, 8)}[split]
        self._bodies = [path for i, path in enumerate(self._files("bodies/*.glb")) if i % 8 in shares]
        self._textures = [
            path for i, path in enumerate(self._files("textures/*.jpg")) if (i % 5 == 0) == (split == "test")
        ]
        self.skies = [
            Sky(table.parent / row["file"], row["time"] == "night", np.array([float(row[f"sun_{c}"]) for c in "xyz"]))
            for table in self._files("panoramas/lighting.csv")
            for i, row in enumerate(csv.DictReader(table.read_text().splitlines()))
            if (i % 5 == 1) == (split == "test")
        ]

    def body(self, dice: Dice) -> Glb | None:
        return _glb(dice.pick(self._bodies)) if self._bodies else None

    def model(self, dice: Dice, *patterns: str) -> Glb | None:
        """Any model whose name, such as props/car_suv, matches a pattern."""
        paths = [path for each in patterns for path in self._files(f"{each}.glb")]
        return _glb(dice.pick(paths)) if paths else None

    def take(self, dice: Dice, *names: str) -> Array | None:
        paths = [path for name in names for path in self._files(f"motions/extra/{name}.bvh")]
        return _take(dice.pick(paths)) if paths else None

    def surface(self, dice: Dice) -> Texture:
        if self._textures and dice.chance(0.75):
            return texture_file(dice.pick(self._textures))
        return Texture.of(pattern(dice))

    def _files(self, pattern: str) -> list[Path]:
        return _find(self._assets, pattern)


@cache
def texture_file(path: Path) -> Texture:
    return Texture.of(read_image(path))


@cache
def _find(folder: Path, pattern: str) -> list[Path]:
    return sorted(folder.glob(pattern))


_glb = cache(Glb)
_take = cache(read_take)
