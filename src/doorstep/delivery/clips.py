"""The action network's input: frames of one visit, cropped, with two difference channels."""

from typing import Literal

import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.boxes import Box
from doorstep.core.pictures import crop, difference, match_exposure
from doorstep.delivery.footage import Footage

CLIP_FRAMES, CLIP_SIDE = 16, 112
Framing = Literal["follow", "thumbnail"]
"""`thumbnail` is the paper's: one fixed crop, sampled evenly in time. `follow` is ours: the crop moves with
the visitor, so that what they carry stays large, and time passes faster while they stand still."""

_MARGIN = 1.25
_SMOOTHING_S = 0.5


def choose_shots(footage: Footage, framing: Framing, count: int = CLIP_FRAMES) -> list[tuple[float, Box]]:
    """The time and the crop of each frame of a clip."""
    visit = footage.visit
    if framing == "thumbnail":
        times = np.linspace(visit.start_s, visit.end_s, count)
        return [(footage.frame_at(time_s).time_s, visit.thumbnail) for time_s in times]

    path = visit.path
    times, edges = np.array([time_s for time_s, _ in path]), np.array([box for _, box in path])
    smooth = np.array([np.median(edges[np.abs(times - time_s) <= _SMOOTHING_S], axis=0) for time_s in times])
    sides = np.maximum(smooth[:, 2] - smooth[:, 0], smooth[:, 3] - smooth[:, 1])
    shortest = min(footage.size_wh)
    # Progress is measured in body lengths, and counts for less far away, where nothing can be made out.
    stride = np.abs(np.diff(smooth, axis=0, prepend=smooth[:1])).max(axis=1) / sides
    progress = np.cumsum((stride.clip(0, 0.15) + 0.02) * sides.clip(max=shortest / 2))
    shots = []
    for index in np.searchsorted(progress, (np.arange(count) + 0.5) / count * progress[-1]):
        time_s = footage.frame_at(times[index]).time_s
        nearest = int(np.abs(times - time_s).argmin())
        box = Box.enclosing((Box(*smooth[nearest]), path[nearest][1]))
        side = np.clip(_MARGIN * box.side, least_side(footage), max(box.side, 1.05 * shortest))
        shots.append((time_s, Box.square(box.centre, side)))
    return shots


def least_side(footage: Footage) -> float:
    """A closer crop would show nothing more."""
    return min(footage.size_wh) / 5


def cut_clip(footage: Footage, shots: list[tuple[float, Box]]) -> Array:
    """Frames x 112 x 112 x 5, uint8: BGR, then the differences from the place before and after the visit."""
    clip = np.empty((len(shots), CLIP_SIDE, CLIP_SIDE, 5), np.uint8)
    for layers, (time_s, square) in zip(clip, shots, strict=True):
        image, square = footage.frame_at(time_s).image, square.scaled(footage.frame_scale)
        layers[..., :3] = seen = crop(image, square, CLIP_SIDE)
        for channel, plate in enumerate(footage.small_plates, start=3):
            layers[..., channel] = difference(seen, crop(match_exposure(plate, image), square, CLIP_SIDE))
    return clip


def backwards(clip: Array) -> Array:
    """The same clip with time reversed, in which before and after trade places."""
    return clip[::-1][..., [0, 1, 2, 4, 3]]
