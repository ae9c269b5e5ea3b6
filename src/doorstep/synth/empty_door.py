"""A long video of a door that nobody comes to, under one nuisance."""

from collections.abc import Iterator
from itertools import count, repeat
from pathlib import Path

import numpy as np

from doorstep.core.arrays import Array, Image
from doorstep.core.chance import Dice
from doorstep.core.files import written_whole
from doorstep.core.pictures import Frame, median, resize
from doorstep.delivery.footage import FRAMES_PER_S
from doorstep.synth.animation import animate
from doorstep.synth.camera import choose_camera
from doorstep.synth.geometry import UP, Z, placement, turn
from doorstep.synth.items import SCENERY, Light, Moving
from doorstep.synth.library import Library
from doorstep.synth.meshes import Texture, blob
from doorstep.synth.nuisances import NIGHT_SHARE, NUISANCES, Door
from doorstep.synth.real import read_frames
from doorstep.synth.renderer import Renderer
from doorstep.synth.scenery import Scenery, build_scenery, choose_light
from doorstep.synth.sensor import Sensor
from doorstep.synth.stage import Stage
from doorstep.video.writer import VideoWriter

_LEANS = np.linspace(-0.3, 0.3, 25)
_KEY_INTERVAL_S = 2.0
_SCALE = 0.75  # From the drawing to the video: the middle of the range that scenes have.


def render_nuisance(renderer: Renderer, library: Library, kind: str, seed: int, seconds: float, path: Path) -> None:
    """At every second door a parcel is waiting. A third of the places are real, if the library has any."""
    dice, nuisance = Dice(seed, *kind.encode()), NUISANCES[kind]
    camera = choose_camera(dice, dice.pick(("doorbell", "porch", "yard")))
    stage = Stage(dice, library, camera, bool(library.real.videos) and seed % 3 == 2, dice)
    if seed % 2:
        stage.spot = stage.spot if camera.sees(stage.spot) else _in_view(stage)
        stage.prop(stage.place())
    night, times = dice.chance(NIGHT_SHARE[nuisance]), np.arange(0, seconds, 1 / FRAMES_PER_S)
    door, no_codes = _door(renderer, stage, night), np.zeros((1, 1), np.uint8)
    width, height = (round(side * _SCALE / 8) * 8 for side in camera.size_wh)
    sensor = Sensor(dice, (width, height), times, night, stormy=False, fisheye=camera.view == "doorbell")
    with (
        written_whole(path) as unfinished,
        VideoWriter(unfinished, (width, height), FRAMES_PER_S, 26, "superfast", _KEY_INTERVAL_S) as writer,
    ):
        for index, picture in enumerate(nuisance(door, dice, times)):
            writer.write(Frame(times[index], sensor.capture(index, picture, no_codes)[0]))


def _door(renderer: Renderer, stage: Stage, night: bool) -> Door:
    dice, camera, real = stage.dice, stage.camera, stage.library.real
    skies = [each for each in stage.library.skies if each.night == night]
    sky, yaw = dice.pick(skies) if skies else None, dice.uniform(0, 2 * np.pi)
    light, other_light = (choose_light(dice, camera, sky, yaw + turned, night) for turned in (0, 0.5))
    parcels = animate([], stage.props, [], np.arange(len(_LEANS)), camera.eye)
    if stage.composite:
        frames = read_frames(dice.pick(real.videos))
        photo = resize(median(frames[:: len(frames) // 9 + 1]), camera.size_wh)  # Passers-by drop out.
        setting: Scenery | Iterator[Image] = repeat(photo // 3 if night else photo)
    else:
        setting = build_scenery(stage, sky, yaw)

    def draw(light: Light, movers: list[Moving], poses: int = 1) -> list[Image]:
        return [picture for picture, _ in renderer.render(camera, light, setting, movers, poses, softness=5)]

    (picture,), (relit,) = draw(light, parcels), draw(other_light, parcels)
    return Door(picture, relit, lambda: draw(light, [*parcels, _plant(stage), _plant(stage)], len(_LEANS)))


def _plant(stage: Stage) -> Moving:
    model = stage.library.model(stage.dice, "props/plant_shrub", "props/plant_tall", "props/plant_fern")
    mesh = model.mesh if model else [blob((0.7, 1.2, 0.7), Texture.plain(np.array([0.15, 0.4, 0.2]))).moved(0.6 * UP)]
    matrices = placement(_in_view(stage), turn(Z, stage.dice.uniform(0.5, 1) * _LEANS))
    return Moving(mesh, matrices[:, None], np.full(len(_LEANS), SCENERY))


def _in_view(stage: Stage) -> Array:
    """A point on the ground, in the lower part of the picture."""
    points = (stage.camera.ground(*stage.dice.uniform((0.1, 0.6), 0.95)) for _ in count())
    return next(point for point in points if point is not None)
