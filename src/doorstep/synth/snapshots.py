"""Single frames of a visitor, with nothing behind them. They cost a tenth of a scene, and can be laid on any place."""

from collections.abc import Iterator
from itertools import repeat
from typing import NamedTuple

import cv2
import numpy as np

from doorstep.core.arrays import Array, Image
from doorstep.core.chance import Dice
from doorstep.core.pictures import shrink
from doorstep.delivery.footage import SMALL_PIXELS
from doorstep.synth.animation import animate
from doorstep.synth.geometry import UP, vector
from doorstep.synth.items import CARRIED, PERSON
from doorstep.synth.library import Library
from doorstep.synth.renderer import Renderer
from doorstep.synth.scenery import choose_light
from doorstep.synth.scenes import stages
from doorstep.synth.stage import Stage
from doorstep.synth.stories import STORIES

_HIDDEN_FLOOR_SHARE = 0.7
_STORIES = {
    "delivery": 5,
    "pickup": 5,
    "tossed": 1,
    "nobody_home": 3,
    "holds_tablet": 1,
    "goes_in_or_out": 1,
    "crouches": 0.5,
    "rings": 0.5,
}
_PER_VISIT = 8
_LEAST_PERSON_PX = 400


class Snapshot(NamedTuple):
    figure: Image
    """The visitor and their things, on black."""
    masks: Array
    """Channels: how much of the place shows through, the visitor with all that they carry, and their load."""
    holds: bool
    """They have a load, even if their body or the picture's edge hides it."""


def render_snapshots(renderer: Renderer, library: Library, seed: int) -> Iterator[Snapshot]:
    """Moments of one visit, at the size at which visitors are looked at."""
    entropy = (*b"snapshots", seed)
    stage, dice = next(stages(library, entropy, hidden_floor=Dice(*entropy).chance(_HIDDEN_FLOOR_SHARE)))
    camera, story = stage.camera, dice.weighted(_STORIES)
    STORIES[story](stage)
    if not len(times := _moments_in_view(stage)):
        return
    walk = library.take(dice, "m2m_Walk_*") if dice.chance(0.5) else None
    movers = animate(stage.actors, stage.props, [walk], times, camera.eye)
    light = choose_light(dice, camera, None, 0, night=dice.chance(0.12))
    white = np.full((*camera.size_wh[::-1], 3), 255, np.uint8)
    # Couriers leave with a phone or a scanner in hand, which is no load.
    loads = () if story == "holds_tablet" else (CARRIED,)
    for index, (picture, codes) in enumerate(renderer.render(camera, light, repeat(white), movers, len(times), 5)):
        visitor, load = (cv2.LUT(codes, _lookup(each)) for each in ((PERSON, CARRIED), loads))
        if cv2.countNonZero(visitor) >= _LEAST_PERSON_PX:
            through = cv2.copyTo(cv2.extractChannel(picture, 1), (codes == 0).view(np.uint8))
            layers = cv2.copyTo(picture, codes), cv2.merge((through, visitor, load))
            figure, masks = (shrink(each, SMALL_PIXELS) for each in layers)
            yield Snapshot(figure, masks, any(each.codes[index] in loads for each in movers))


def _lookup(codes: tuple[int, ...]) -> Array:
    return np.isin(np.arange(256), codes) * np.uint8(255)


def _moments_in_view(stage: Stage) -> Array:
    """The nearer they are, the likelier a moment is chosen."""
    (actor,) = stage.actors
    times = np.arange(0, actor.time_s, 0.2)
    x, z = (np.interp(times, *np.array(sorted(actor.keys[axis])).T) for axis in "xz")
    odds = np.array([stage.camera.sees(point + UP) for point in vector(x, 0.2, z)]) / (1 + np.hypot(x, z))
    if np.count_nonzero(odds) < _PER_VISIT:
        return np.asarray(times[odds > 0])
    return np.sort(stage.dice.choice(times, _PER_VISIT, replace=False, p=odds / odds.sum()))
