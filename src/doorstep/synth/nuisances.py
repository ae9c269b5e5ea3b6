"""What must raise no alert, painted over a door that was rendered once, so that hours of it are cheap.

Each kind includes its hardest case: something that comes, stays for a while like a parcel, and goes.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

import cv2
import numpy as np
from numpy.typing import ArrayLike

from doorstep.core.arrays import Array, Image
from doorstep.core.boxes import Box
from doorstep.core.chance import Dice
from doorstep.core.pictures import size_wh
from doorstep.synth.paint import clouds, colour

_UNIT_GAIN = 64  # Gain maps are uint8, in which this stands for 1.


@dataclass(frozen=True)
class Door:
    """A place with nobody there."""

    picture: Image
    relit: Image
    """With the sun or the lamp somewhere else."""
    swaying: Callable[[], list[Image]]
    """With plants, which lean from one side to the other."""

    @property
    def size_wh(self) -> tuple[int, int]:
        return size_wh(self.picture)


Nuisance = Callable[[Door, Dice, Array], Iterator[Image]]
"""It gives a picture for each time."""


def rain(door: Door, dice: Dice, times: Array) -> Iterator[Image]:
    """Streaks, ground that grows wet in patches, and drops that hang on the lens."""
    wet = _lit(door.picture, 0.85 + 0.15 * np.tanh(3 * clouds(dice, door.size_wh, 9)))
    bent = cv2.blur(cv2.flip(door.picture, -1), (25, 25))
    drops = [(dice.uniform(0, times[-1]), dice.uniform(5, 60), _somewhere(door, dice)) for _ in range(15)]
    streaks, (slant, length) = dice.uniform(60, 300), dice.integers((-10, 15), (10, 45))
    for time_s in times:
        image = _blend(door.picture, wet, time_s / times[-1])
        marked = image.copy()
        tops = dice.integers(door.size_wh, size=(dice.poisson(streaks), 1, 2))
        cv2.polylines(marked, list((tops + np.array([[0, 0], [slant, length]])).astype(np.int32)), False, (235,) * 3)
        image = _blend(image, marked, 0.4)
        for since_s, stay_s, (x, y) in drops:
            if 0 < time_s - since_s < stay_s:
                _smudge(image, (x, y + (time_s - since_s) / 4), (8 + stay_s / 3,) * 2, bent)
        yield image


def snow(door: Door, dice: Dice, times: Array) -> Iterator[Image]:
    """Flakes, of which the near ones are large and fast, and drifts that build up."""
    depth = clouds(dice, door.size_wh, 7) + np.linspace(-3, 1, door.size_wh[1], dtype=np.float32)[:, None]
    cover = depth.clip(0, 0.8)[..., None]
    settled = (door.picture * (1 - cover) + 225 * cover).astype(np.uint8)
    radii = 1 + dice.exponential(1.2, dice.integers(60, 250))
    places = dice.uniform(0, door.size_wh, (len(radii), 2))
    for time_s, gust in zip(times, _wander(dice, times, 3), strict=True):
        places = (places + radii[:, None] * dice.normal((3 * gust, 5), 1, places.shape)) % door.size_wh
        image = _blend(door.picture, settled, time_s / times[-1])
        marked = image.copy()
        for place, radius in zip(places.astype(int).tolist(), radii.astype(int).tolist(), strict=True):
            cv2.circle(marked, place, radius, (245,) * 3, -1)
        yield _blend(image, marked, 0.6)


def insects(door: Door, dice: Dice, times: Array) -> Iterator[Image]:
    """Too near to be sharp. They fly about, and sit on the lens."""
    bodies = []
    for _ in range(dice.integers(1, 4)):
        flying = _spells(dice, times, 3, 30) % 2
        path = np.column_stack([_wander(dice, times, 0.7) for _ in "xy"])[np.cumsum(flying).clip(max=len(times) - 1)]
        shade = np.full_like(door.picture, dice.pick((30, 240, 240)))
        bodies.append(((0.5 + 0.35 * path) * door.size_wh, flying, dice.scale(12, 60), shade))
    for index in range(len(times)):
        image = door.picture.copy()
        for path, flying, size, shade in bodies:
            _smudge(image, path[index], size * (dice.uniform(0.4, 1.5, 2) if flying[index] else np.ones(2)), shade)
        yield image


def headlights(door: Door, dice: Dice, times: Array) -> Iterator[Image]:
    """A beam sweeps across, through a fence. Some cars stop with their lights on."""
    width, height = door.size_wh
    x, y = np.meshgrid(np.linspace(-3, 3, 3 * width), np.linspace(-1, 1, height))
    beam = np.exp(-((x / dice.uniform(0.3, 0.9)) ** 2) - (y - dice.uniform(-0.3, 0.8)) ** 2 / 0.5)
    gain = _gain_map(1 + dice.uniform(1.5, 3) * beam * (np.sin((x + 0.3 * y) * dice.uniform(5, 30)) > -0.5))
    spells = _spells(dice, times, 10, 40)
    for spell in np.unique(spells):
        since_s, sweep_s, side = times[spells == spell] - times[spells == spell][0], dice.uniform(1, 4), dice.side()
        stop_s = dice.pick((0, 0, 0.6)) * since_s[-1]
        for way in np.interp(since_s, np.cumsum((0, sweep_s / 2, stop_s, sweep_s / 2)), (-1, 0, 0, 1)):
            left = round(width * (1 + side * way))
            image = _blend(door.picture, door.relit, 1 - abs(way))
            yield cv2.multiply(image, gain[:, left : left + width], scale=1 / _UNIT_GAIN)


def shadows(door: Door, dice: Dice, times: Array) -> Iterator[Image]:
    """A tree's shadow sways and creeps, while the sun comes and goes."""
    width, height = door.size_wh
    patches = clouds(dice, (2 * width, 2 * height), dice.pick((8, 16, 32)))
    gain = _gain_map(0.85 + dice.uniform(0.2, 0.4) * np.tanh(5 * patches))
    sway = dice.scale(2, 20) * np.column_stack([_wander(dice, times, 0.8) for _ in "xy"]) + times[:, None] / 4
    corners = (sway + np.divide(door.size_wh, 4)).clip(0, door.size_wh).astype(int)
    for (x, y), sunshine in zip(corners, (0.6 + _wander(dice, times, 8)).clip(0, 1), strict=True):
        sunny = cv2.multiply(door.relit, gain[y : y + height, x : x + width], scale=1 / _UNIT_GAIN)
        yield _blend(door.picture, sunny, sunshine)


def wind(door: Door, dice: Dice, times: Array) -> Iterator[Image]:
    """Plants sway, the camera trembles, and leaves blow about and come to rest."""
    pictures, gusts = door.swaying(), (0.3 + 0.5 * _wander(dice, times, 10)).clip(0)
    leans = np.interp(gusts * _wander(dice, times, 0.5), (-1, 1), (0, len(pictures) - 1)).round().astype(int)
    leaves, tint = dice.uniform(0, door.size_wh, (5, 2)), (colour(dice) * 255).tolist()
    for lean, gust in zip(leans, gusts, strict=True):
        image = pictures[lean].copy()
        leaves = (leaves + max(0, gust - 0.4) * dice.normal((40, 0), 15, leaves.shape)) % door.size_wh
        for x, y in leaves.astype(int).tolist():
            cv2.ellipse(image, (x, y), (7, 4), x + y, 0, 360, tint, -1, cv2.LINE_AA)
        yield _askew(image, 0, gust * dice.normal(0, 1, 2))


def infrared(door: Door, dice: Dice, times: Array) -> Iterator[Image]:
    """Things reflect it otherwise than light, its lamp reaches only so far, and the switch dazzles."""
    reflected = cv2.transform(door.relit, np.tile(dice.permutation([-0.5, 0.5, 1.0]), (3, 1)))
    night = _lit(reflected, 0.3 + 1.5 * _glow(door, dice))
    spells = _spells(dice, times, 10, 40)
    for time_s, spell in zip(times, spells, strict=True):
        dazzle = np.exp(-2 * (time_s - times[spells.searchsorted(spell)]))
        yield cv2.convertScaleAbs(night if spell % 2 else door.picture, alpha=1 + 1.5 * dazzle)


def porch_lamp(door: Door, dice: Dice, times: Array) -> Iterator[Image]:
    """It goes on and off, and throws hard shadows."""
    unshaded = clouds(dice, door.size_wh, 6) > -0.9
    on = _lit(door.relit, 1 + dice.uniform(1, 3) * _glow(door, dice) * cv2.blur(unshaded.astype(float), (5, 5)))
    return (on if spell % 2 else door.picture for spell in _spells(dice, times, 10, 40))


def clock(door: Door, dice: Dice, times: Array) -> Iterator[Image]:
    """Large, in any corner, and past midnight."""
    start, scale = datetime(2025, 12, 31, 23, 58, 30), dice.uniform(0.5, 1.0)
    corner = dice.pick((8, door.size_wh[0] - round(370 * scale))), dice.pick((30, door.size_wh[1] - 10))
    for time_s in times:
        image, text = door.picture.copy(), f"{start + timedelta(seconds=float(time_s)):%Y-%m-%d %H:%M:%S}"
        for shade, thickness in ((0, 5), (255, 2)):
            cv2.putText(image, text, corner, cv2.FONT_HERSHEY_SIMPLEX, scale, (shade,) * 3, thickness, cv2.LINE_AA)
        yield image


def bumps(door: Door, dice: Dice, times: Array) -> Iterator[Image]:
    """The camera is knocked, shakes, and stays askew."""
    spells = _spells(dice, times, 15, 40)
    poses = dice.normal(0, (2, 15, 15), (spells[-1] + 1, 3)) * dice.uniform(0.1, 1)
    for time_s, spell in zip(times, spells, strict=True):
        shaking = np.exp(-2 * (time_s - times[spells.searchsorted(spell)])) * dice.normal(0, (2, 15, 15))
        degrees, *shift = poses[spell] + shaking
        yield _askew(door.picture, degrees, np.array(shift))


NIGHT_SHARE: dict[Nuisance, float] = {
    **dict.fromkeys((rain, snow, clock, bumps), 0.3),
    **dict.fromkeys((shadows, wind, infrared), 0.0),
    **dict.fromkeys((headlights, porch_lamp), 1.0),
    insects: 0.7,
}
NUISANCES: dict[str, Nuisance] = {each.__name__: each for each in NIGHT_SHARE}


def _spells(dice: Dice, times: Array, shortest_s: float, longest_s: float) -> Array:
    """Cuts time into spells, and gives each time the number of its own."""
    return np.cumsum(dice.uniform(shortest_s, longest_s, len(times))).searchsorted(times)


def _wander(dice: Dice, times: Array, turn_s: float) -> Array:
    """Noise with a spread of about 1, which takes a new course every `turn_s`."""
    turns = np.arange(0, times[-1] + turn_s, turn_s)
    return np.asarray(np.interp(times, turns, dice.standard_normal(len(turns))))


def _somewhere(door: Door, dice: Dice) -> Array:
    return dice.uniform(0, door.size_wh)


def _glow(door: Door, dice: Dice) -> Array:
    (x, y), (rows, columns) = _somewhere(door, dice), np.indices(door.picture.shape[:2])
    return np.asarray(np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / dice.uniform(150, 400) ** 2))


def _gain_map(gain: Array) -> Image:
    return cv2.cvtColor(cv2.convertScaleAbs(gain, alpha=_UNIT_GAIN), cv2.COLOR_GRAY2BGR)


def _lit(image: Image, gain: Array) -> Image:
    return cv2.multiply(image, _gain_map(gain), scale=1 / _UNIT_GAIN)


def _blend(first: Image, second: Image, share: float) -> Image:
    return cv2.addWeighted(first, 1 - share, second, share, 0)


def _askew(image: Image, degrees: float, shift: Array) -> Image:
    warp = cv2.getRotationMatrix2D(np.divide(size_wh(image), 2).tolist(), degrees, 1)
    return cv2.warpAffine(image, warp + np.outer(shift, (0, 0, 1)), size_wh(image), borderMode=cv2.BORDER_REFLECT)


def _smudge(image: Image, centre: ArrayLike, radii: ArrayLike, paint: Image) -> None:
    """Let `paint` show through an oval with a soft edge."""
    (x, y), (across, down) = np.asarray(centre), np.asarray(radii)
    part = Box(x - across, y - down, x + across, y + down).clipped(*size_wh(image)).slices
    rows, columns = np.ogrid[part]
    share = (2 - 2 * np.hypot((columns - x) / across, (rows - y) / down)).clip(0, 0.9)[..., None]
    image[part] = image[part] * (1 - share) + paint[part] * share
