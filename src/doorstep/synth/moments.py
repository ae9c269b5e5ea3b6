"""A few moments of one scene, between which several things come, go and shift.

They cost a quarter of a whole scene and show several times its changes, which is all that the scene network needs.
"""

import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from doorstep.core.arrays import Array, Image
from doorstep.core.chance import Dice
from doorstep.core.pictures import median
from doorstep.delivery.footage import FRAME_PIXELS, FRAMES_PER_S
from doorstep.synth.geometry import Y, bearing, placement, turn
from doorstep.synth.items import HIDDEN, Moving
from doorstep.synth.library import Library
from doorstep.synth.renderer import Renderer
from doorstep.synth.scenes import film, populate, recording_times, stages
from doorstep.synth.script import Place
from doorstep.synth.stage import Stage
from doorstep.synth.stories import STORIES, WEIGHTS
from doorstep.video.reader import VideoReader

MOMENTS = 4
_LOOKALIKES = {"pet": 0.15, "door": 0.2, "weather": 0.1, "car": 0.05}
_FARTHEST_M = 9.0


class Plate(NamedTuple):
    image: Image
    codes: Array
    """At half its size."""
    at_rest: Array
    """For each prop, the share of the plate's frames in which it lies still."""

    @classmethod
    def of(cls, images: Iterable[Image], codes: Array, at_rest: Array) -> "Plate":
        """From a few frames."""
        return cls(median(images), median(list(codes)), at_rest.mean(axis=0))


def render_moments(renderer: Renderer, library: Library, seed: int) -> list[Plate]:
    """In order. Some are medians of three frames, which leave ghosts of those who move."""
    stage, dice = next(stages(library, (*b"moments", seed), hidden_floor=False))
    STORIES[dice.weighted(WEIGHTS)](stage)
    stage.wants |= {name for name, odds in _LOOKALIKES.items() if dice.chance(odds)}
    groups = [each + dice.pick(((0,), (0,), (-1, 0, 1))) * np.array(dice.scale(0.15, 0.7)) for each in _times(stage)]
    times, moments = np.concatenate(groups), np.repeat(np.arange(MOMENTS), list(map(len, groups)))
    times, moments = np.sort(times), moments[np.argsort(times)]
    first_extra = len(stage.props)
    extras = _scatter(stage)
    movers = populate(stage, times)
    for extra in movers[first_extra : first_extra + extras]:
        _rearrange(dice, extra, moments)
    with tempfile.TemporaryDirectory() as folder:
        truth, _ = film(renderer, stage, dice, movers, times, video := Path(folder, "moments.mp4"), FRAMES_PER_S)
        with VideoReader(video) as reader:
            images = np.array([frame.image for frame in reader.frames(FRAMES_PER_S, FRAME_PIXELS)])
    return [
        Plate.of(images[own], truth.codes[own], truth.at_rest[own]) for own in moments == np.arange(MOMENTS)[:, None]
    ]


def _times(stage: Stage) -> Array:
    """A recording's two ends, and a time on either side of the handover, with the visitor still near the parcel."""
    dice, recorded = stage.dice, recording_times(stage, FRAMES_PER_S)
    middle_s = stage.events[0][1] if stage.events else dice.uniform(*np.percentile(recorded, (30, 70)))
    return np.sort([recorded[0], middle_s - dice.scale(0.8, 3), middle_s + dice.scale(0.8, 3), recorded[-1]])


def _scatter(stage: Stage) -> int:
    """Add props around the visitor's feet and all over the picture's floor. Returns how many."""
    dice, before = stage.dice, len(stage.props)
    for _ in range(dice.integers(2, 6)):
        beside = stage.spot * (1, 0, 1) + dice.uniform(0.4, 1.1) * bearing(dice.uniform(0, 2 * np.pi))
        point = beside if dice.chance(0.3) else stage.camera.ground(dice.uniform(0, 1), dice.uniform(0.35, 1.08))
        if point is not None and np.linalg.norm(point) < _FARTHEST_M:
            stage.prop(Place(point, dice.normal(0, 0.7)))
    return len(stage.props) - before


def _rearrange(dice: Dice, prop: Moving, moments: Array) -> None:
    """Have it missing at some moments, or nudged, or leave it where it is."""
    fate = dice.weighted({"missing": 7, "nudged": 2, "stays": 1})
    chosen = np.isin(moments, dice.permutation(MOMENTS)[: MOMENTS // 2])
    if fate == "missing":
        prop.codes[chosen] = HIDDEN
    elif fate == "nudged":
        shift, yaw = dice.normal(0, 0.09, 3) * (1, 0, prop.shaded), dice.normal(0, 0.8) * prop.shaded
        prop.matrices[chosen] = prop.matrices[chosen] @ placement(shift, turn(Y, yaw))
