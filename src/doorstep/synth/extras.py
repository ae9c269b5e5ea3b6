"""What else moves, in scenes of every class: passers-by, pets, cars, doors, and plants in the wind."""

import math
from dataclasses import replace

import numpy as np

from doorstep.core.arrays import Array
from doorstep.synth.geometry import UP, Y, Z, bearing, mix, placement, ramp, turn, vector
from doorstep.synth.items import HIDDEN, MOVER, SCENERY, Moving
from doorstep.synth.meshes import Texture, blob, block
from doorstep.synth.paint import colour
from doorstep.synth.script import Place
from doorstep.synth.stage import Stage


def add_bystanders(stage: Stage, duration_s: float) -> None:
    """People who walk by, and a parcel that was there all along."""
    dice = stage.dice
    count = dice.integers(3, 7) if "crowd" in stage.wants else dice.weighted({0: 8, 1: 1.5, 2: 0.5})
    for _ in range(count):
        middle = stage.spot * (1, 0, 1) + vector(dice.normal(0, 1), 0, dice.uniform(1.5, 6))
        angle = dice.side() * dice.normal(1.57, 0.4)
        actor = stage.enter(stage.way_out(middle, angle), dice.uniform(-3, duration_s - 2))
        if dice.chance(0.25):
            stage.carried_by(actor)
        actor.walk(stage.way_out(middle, angle + math.pi))
    if dice.chance(0.22):
        position, yaw = stage.place(dice.side() * dice.uniform(0.4, 0.7))
        stage.prop(Place(position * (1, 0, 1), yaw))


def other_movers(stage: Stage, times: Array) -> list[Moving]:
    makers = {"pet": (_pet, 0.06), "car": (_car, 0.1), "door": (_door, 0.14), "weather": (_plant, 0.12)}
    return [
        make(stage, times) for name, (make, odds) in makers.items() if name in stage.wants or stage.dice.chance(odds)
    ]


def _journey(stage: Stage, times: Array, stops: tuple[Array, Array, Array], speed: float) -> tuple[Array, Array, Array]:
    """Come, pause and go. The pause may outlast the video at either end. Returns placements, motion and codes."""
    dice, (start, middle, end) = stage.dice, stops
    arrive_s, leave_s = np.sort(dice.uniform(times[0] - 2, times[-1] + 3, 2))
    if dice.chance(0.3):
        leave_s = arrive_s
    come_s, go_s = (float(np.linalg.norm(each - middle)) / speed + 0.1 for each in (start, end))
    keys = (arrive_s - come_s, arrive_s, leave_s + 1e-3, leave_s + go_s)
    position = np.stack([np.interp(times, keys, axis) for axis in zip(start, middle, middle, end, strict=True)], axis=1)
    headings = [math.atan2(*(b - a)[::2]) for a, b in ((start, middle), (middle, end))]
    heading = np.interp(times, (leave_s, leave_s + 0.4), np.unwrap(headings))
    codes = np.where((times > keys[0]) & (times < keys[-1]), MOVER, HIDDEN)
    return placement(position, turn(Y, heading))[:, None], (times < arrive_s) | (times > leave_s), codes


def _pet(stage: Stage, times: Array) -> Moving:
    dice = stage.dice
    at_lens = stage.camera.view == "doorbell" and dice.chance(0.4)
    middle = stage.camera.eye + dice.uniform((-0.3, -0.9, 0.5), (0.3, -0.5, 0.9)) if at_lens else stage.spot
    matrices, moving, codes = _journey(stage, times, (stage.way_out(), middle, stage.way_out()), dice.uniform(0.8, 2))
    matrices = matrices @ np.diag([*[dice.uniform(0.8, 1.5)] * 3, 1])
    model = stage.library.model(dice, "animals/*")
    if not model:
        fur = Texture.plain(colour(dice))
        legs = [block((0.06, 0.3, 0.06), fur).moved((x, 0, z)) for x in (-0.08, 0.08) for z in (-0.2, 0.2)]
        body = [blob((0.24, 0.26, 0.6), fur).moved(0.36 * UP), blob((0.16, 0.17, 0.26), fur).moved((0, 0.52, 0.35))]
        return Moving(legs + body, matrices, codes)
    resting = dice.pick([name for name in model.clips if name in ("Idle", "Sit", "Eating")])
    skin = mix(model.skin(resting, times), model.skin("Walk", times), moving.astype(float))
    dye = np.append(colour(dice), dice.pick((0, 0.9)))
    return Moving([replace(part, dye=dye) for part in model.mesh], matrices @ skin, codes)


def _car(stage: Stage, times: Array) -> Moving:
    dice = stage.dice
    middle = stage.spot * (1, 0, 1) + vector(dice.normal(0, 2), 0, dice.uniform(2 if "car" in stage.wants else 7, 12))
    along = 18 * bearing(dice.side() * dice.normal(1.57, 0.2))
    matrices, _, codes = _journey(stage, times, (middle - along, middle, middle + along), dice.uniform(3, 10))
    if model := stage.library.model(dice, "props/car_*", "props/van_*"):
        return Moving(model.mesh, matrices, codes)
    paint, glass = Texture.plain(colour(dice)), Texture.plain(np.full(3, 0.1))
    mesh = [blob((1.8, 0.8, 4.2), paint, 0.3).moved(0.55 * UP), blob((1.6, 0.8, 2.2), glass, 0.4).moved(1.1 * UP)]
    return Moving(mesh, matrices, codes)


def _door(stage: Stage, times: Array) -> Moving:
    """A door or gate that swings, and is often left at another angle."""
    dice = stage.dice
    width, height = dice.uniform(0.7, 1.0), dice.pick((1.0, 1.4, 2.0))
    leaf = block((width, height, 0.05), stage.library.surface(dice), 1.0).moved((width / 2, 0, 0))
    hinge = stage.spot * (1, 0, 1) + vector(dice.side() * dice.uniform(1.1, 1.8), 0, dice.uniform(0.3, 1.5))
    opens_s, shuts_s = np.sort(dice.uniform(times[0], times[-1], 2))
    swing = ramp(times, opens_s, opens_s + 1) - dice.pick((0, 0.7, 1)) * ramp(times, shuts_s, shuts_s + 1)
    angle = dice.uniform(0, math.tau) + dice.uniform(0.3, 1.6) * swing
    return Moving([leaf], placement(hinge, turn(Y, angle))[:, None], np.full(len(times), MOVER))


def _plant(stage: Stage, times: Array) -> Moving:
    dice = stage.dice
    model = stage.library.model(dice, "props/plant_shrub", "props/plant_tall", "props/plant_fern", "props/plant_potted")
    mesh = model.mesh if model else [blob((0.7, 1.2, 0.7), Texture.plain(np.array([0.15, 0.4, 0.2]))).moved(0.6 * UP)]
    root = stage.spot * (1, 0, 1) + vector(dice.side() * dice.uniform(1.3, 2.5), 0, dice.uniform(0.3, 2))
    sway = dice.uniform(0.02, 0.12) * sum(np.sin(times * dice.uniform(1, 7) + dice.uniform(0, 6)) for _ in range(3))
    linear = turn(Z, sway) * dice.uniform(0.8, 1.5)
    return Moving(mesh, placement(root, linear)[:, None], np.full(len(times), SCENERY))
