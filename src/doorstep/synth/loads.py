"""Things that people carry: parcels of every kind, bags, cases, and real ones cut out of photos."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.chance import Dice
from doorstep.synth.geometry import UP
from doorstep.synth.library import Library
from doorstep.synth.meshes import Mesh, Texture, blob, block, card, extent
from doorstep.synth.paint import cardboard, colour, wrapping

Grip = Literal["front", "hang", "hip", "shoulder"]


@dataclass(frozen=True, eq=False)
class Load:
    mesh: Mesh
    grip: Grip
    flat: bool = False
    """A photo on a card, which must face the camera."""

    @property
    def size(self) -> Array:
        return extent(self.mesh)


def choose_load(dice: Dice, library: Library, photographic: bool) -> Load:
    kinds = {"model": 3, "box": 4, "stack": 1, "bag": 2.5, "case": 1.2, "photo": 4 if photographic else 0}
    kind = dice.weighted(kinds)
    grips: dict[Grip, float] = {"front": 6, "hip": 2, "hang": 1.5, "shoulder": 0.3}
    grip = dice.weighted(grips)
    cutouts = [each.bgra for each in library.real.cutouts["parcel"] if each.whole] if kind == "photo" else []
    if cutouts:
        photo = dice.pick(cutouts)
        height, width = np.array(photo.shape[:2]) / max(photo.shape) * dice.uniform(0.28, 0.6)
        return Load([card(width, height, Texture(photo))], grip, flat=True)
    if kind == "model" and (model := library.model(dice, "props/parcel_*", "props/backpack", "props/crate_*")):
        scale = dice.uniform(0.8, 1.3) * dice.uniform(0.85, 1.2, 3)
        dye = np.append(colour(dice), 0.9) if dice.chance(0.2) else None
        return Load([replace(part.moved(scale=scale), dye=dye) for part in model.mesh], grip)
    if kind in ("bag", "case"):
        return Load(_bag(dice, rigid=kind == "case"), "hang" if dice.chance(0.8) else grip)
    size = dice.uniform((0.2, 0.06, 0.16), (0.58, 0.42, 0.42))
    mesh, height = [], 0.0
    for _ in range(dice.integers(2, 4) if kind == "stack" else 1):
        mesh.append(block(size, _box_faces(dice, library)).moved(height * UP, yaw=dice.normal(0, 0.2)))
        height += size[1]
        size = size * dice.uniform(0.55, 0.95, 3)
    return Load(mesh, "front" if height > 0.4 else grip)


def gadget(dice: Dice) -> Load:
    """A phone, a scanner or a tablet."""
    size = np.array([0.1, 0.02, 0.15]) * dice.uniform(0.8, 2)
    return Load([block(size, Texture.plain(colour(dice) * 0.6))], "front")


def _box_faces(dice: Dice, library: Library) -> Texture:
    if library.split != "test" and library.real.parcel_faces and dice.chance(0.5):
        return Texture.of(dice.pick(library.real.parcel_faces))
    return Texture.of(wrapping(dice, cardboard(dice) if dice.chance(0.6) else colour(dice)))


def _bag(dice: Dice, rigid: bool) -> Mesh:
    texture = Texture.of(wrapping(dice, colour(dice) * dice.pick((0.3, 1, 1))))
    size = dice.uniform((0.1, 0.25, 0.28), (0.3, 0.75, 0.52)) if rigid else dice.uniform(0.16, (0.35, 0.48, 0.5))
    body = blob(size, texture, dice.uniform(0.15, 0.4) if rigid else dice.uniform(0.4, 0.9), steps=8)
    if not rigid:
        lumps = sum(np.sin(body.positions @ dice.normal(0, 14, (3, 1)) + dice.uniform(0, 6)) for _ in range(3))
        taper = 1 - dice.uniform(-0.2, 0.7) * body.positions[:, 1:2] / size[1] * (1, 0, 1)
        positions = body.positions * taper * (1 + 0.06 * lumps)
        body = replace(body, positions=positions, normals=body.normals + 0.15 * lumps)
    handle = block((0.02, dice.uniform(0.02, 0.1), 0.12), texture).moved(0.93 * size[1] * UP)
    return [body.moved(0.48 * size[1] * UP), handle]
