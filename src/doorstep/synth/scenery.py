"""A porch, a garden and a street, built around the paths that the story needs, and the light on them."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.chance import Dice
from doorstep.synth.camera import Camera
from doorstep.synth.geometry import Y, bearing, turn, unit, vector
from doorstep.synth.items import Light
from doorstep.synth.library import Sky, texture_file
from doorstep.synth.meshes import Mesh, Part, Texture, blob, block, disc, extent, panel
from doorstep.synth.paint import colour, pattern, wrapping
from doorstep.synth.stage import Stage

_CLUTTER = (
    "plant_*",
    "plant_*",
    "pot_*",
    "bench",
    "bin_wheeled",
    "chair_*",
    "railing",
    "fence_*",
    "mailbox",
    "table_*",
)
_STREET = ("house_*", "house_*", "tree_*", "tree_*", "car_*", "van_*", "lamp_post", "telephone_pole", "plant_hedge")


@dataclass
class Scenery:
    sky: Mesh = field(default_factory=list)
    floors: Mesh = field(default_factory=list)
    """Level with the ground, each painted over the last."""
    solids: Mesh = field(default_factory=list)


def choose_light(dice: Dice, camera: Camera, sky: Sky | None, yaw: float, night: bool) -> Light:
    sun = turn(Y, yaw) @ sky.sun if sky else vector(dice.normal(), dice.uniform(0.5, 2), dice.normal())
    sun = unit(np.maximum(sun, (-np.inf, 0.3, -np.inf)))
    warmth = np.array([1 - (warm := dice.uniform(-0.05, 0.25)), 1, 1 + warm / 2])
    lamp = camera.eye + dice.uniform((-1, 0, -0.2), (1, 1, 0.5)) * dice.pick((0.05, 1))
    if night:
        lamplight = warmth * dice.uniform(1, 2.5) * camera.eye[1] ** 1.7
        return Light(sun, np.zeros(3), np.full(3, dice.uniform(0.02, 0.12)), lamp, lamplight, 0.25, night)
    strength = dice.pick((0.05, 0.3, 0.8, 1.5)) * dice.uniform(0.7, 1.3)
    skylight = dice.uniform(0.35, 0.9) / warmth**0.5
    return Light(sun, strength * warmth, skylight, lamp, np.zeros(3), dice.uniform(0.9, 1.5), night)


def build_scenery(stage: Stage, sky: Sky | None, yaw: float) -> Scenery:
    builder = _Builder(stage)
    heavens = texture_file(sky.path) if sky else Texture.of(pattern(stage.dice, np.array([0.9, 0.8, 0.7])) | 128)
    builder.scenery.sky.append(blob(160, heavens, steps=24).moved(stage.camera.eye, yaw=yaw))
    builder.lay_floors()
    builder.raise_walls()
    builder.furnish()
    return builder.scenery


class _Builder:
    def __init__(self, stage: Stage) -> None:
        self.stage, self.dice, self.scenery = stage, stage.dice, Scenery()
        self.spot = stage.spot * (1, 0, 1)
        self.yaw = self.dice.normal(0, 0.15 if stage.camera.view == "doorbell" else 0.8)
        lines = [np.linspace((0, 0, 0), self.spot, 20)]
        for actor in stage.actors:
            corners = vector([x for _, x in actor.keys["x"]], 0, [z for _, z in actor.keys["z"]])
            lines.append(np.linspace(corners[:-1], corners[1:], 16).reshape(-1, 3))
        self._keep_clear = np.concatenate(lines)

    def lay_floors(self) -> None:
        dice, floors = self.dice, self.scenery.floors
        floors.append(self._dyed(disc(dice.uniform(14, 40), self._surface(), dice.uniform(1, 3))))
        way = math.atan2(*(self.stage.street - self.spot)[::2])
        for width, depth, centre, yaw in (
            (40, dice.uniform(3, 6), self.spot + vector(0, 0, dice.uniform(8, 14)), dice.normal(0, 0.2)),
            (dice.uniform(1, 3), 10, self.spot + 5 * bearing(way), way),
            (dice.uniform(2, 6), dice.uniform(2, 5), self.spot, self.yaw),
        ):
            floors.append(
                self._dyed(_rug(width, depth, self._surface(), dice.uniform(0.7, 2.5)).moved(centre, yaw=yaw))
            )
        if dice.chance(0.55):
            mat = _rug(0.8, 0.5, Texture.of(wrapping(dice, colour(dice))), None)
            floors.append(mat.moved(self.spot + dice.normal(0, 0.3, 3) * (1, 0, 1), yaw=self.yaw))
        if self.stage.spot[1]:
            stand = block((dice.uniform(0.5, 1.2), self.stage.spot[1] - 0.01, 0.5), self._surface(), 1.0)
            self.scenery.solids.append(stand.moved(self.spot, yaw=self.yaw))

    def raise_walls(self) -> None:
        dice, cladding, tile_m = self.dice, self._surface(), self.dice.uniform(1, 2.5)
        for _ in range(dice.integers(2, 8)):
            yaw, length = self.yaw + dice.integers(4) * math.pi / 2, dice.uniform(1.2, 5)
            centre = self.spot + bearing(yaw) * dice.uniform(0.7, 2.5) + bearing(yaw + math.pi / 2) * dice.normal(0, 1)
            along = bearing(yaw + math.pi / 2) * length / 2
            if self._is_free(np.linspace(centre - along, centre + along, 12), 0.4):
                height = dice.pick((0.5, 1.0, 2.8, 2.8, 2.8))
                wall = [block((length, height, 0.2), cladding, tile_m)]
                if height > 2 and dice.chance(0.6):
                    wall.append(block((0.9, 2.05, 0.3), Texture.of(wrapping(dice, colour(dice)))))
                self.scenery.solids += [part.moved(centre, yaw=yaw) for part in wall]
        if self.stage.camera.view == "doorbell" and dice.chance(0.65):
            depth, paint = dice.uniform(1.2, 3), Texture.of(pattern(dice))
            self.scenery.solids.append(block((5, 0.2, depth + 1), paint, 1.0).moved((0, 2.5, depth / 2 - 0.5)))
            for side in (-1, 1):
                girth = dice.uniform(0.1, 0.4)
                self._stand([block((girth, 2.5, girth), paint, 1.0)], vector(side * dice.uniform(0.7, 2), 0, depth), 0)

    def furnish(self) -> None:
        dice = self.dice
        for names, count, (near, far), size in ((_CLUTTER, 9, (0.8, 5), 0.7), (_STREET, 8, (9, 28), 5.0)):
            for _ in range(dice.integers(count // 3, count + 1)):
                model = self.stage.library.model(dice, f"props/{dice.pick(names)}")
                mesh = model.mesh if model else [block(dice.uniform(0.4, 1.3, 3) * size, self._surface(), 1.0)]
                position = self.spot + dice.uniform(near, far) * bearing(dice.normal(0, 1.6 if near < 1 else 0.8))
                self._stand(mesh, position, self.yaw + dice.integers(4) * math.pi / 2)

    def _stand(self, mesh: Mesh, position: Array, yaw: float) -> None:
        if self._is_free(position[None], 0.3 + extent(mesh)[::2].max() / 2):
            self.scenery.solids += [part.moved(position, yaw=yaw) for part in mesh]

    def _is_free(self, points: Array, radius: float) -> bool:
        return bool(np.linalg.norm(points[:, None] - self._keep_clear, axis=-1).min() > radius)

    def _surface(self) -> Texture:
        return self.stage.library.surface(self.dice)

    def _dyed(self, part: Part) -> Part:
        return replace(part, dye=np.append(colour(self.dice) * 0.6 + 0.3, self.dice.pick((0, 0, 0.7))))


def _rug(width: float, depth: float, texture: Texture, tile_m: float | None) -> Part:
    return panel(vector(-width / 2, 0, -depth / 2), vector(width, 0, 0), vector(0, 0, depth), texture, tile_m)
