"""The videos that `spot` is timed on: the real `check` sequences, or movers drawn in code where there are none."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from doorstep.core.arrays import Image
from doorstep.core.pictures import Frame, size_wh
from doorstep.datasets.root import data_root
from doorstep.video.pictures import open_pictures
from doorstep.video.writer import VideoWriter

_AERIAL_WH = (2000, 2000)


class Case(NamedTuple):
    name: str
    model: str
    video: Path
    paper_wh: tuple[int, int]


def cases(folder: Path) -> Iterator[Case]:
    """Videos that must be made are saved in `folder`."""
    data = data_root() / "tiny"
    if not data.is_dir():
        yield Case("Drawn, 1280x720", "ball", _saved(folder / "a.mp4", _drawn((1280, 720), 100), 25), (300, 300))
        yield Case("Drawn, 768x576", "street", _saved(folder / "b.mp4", _drawn((768, 576), 100), 7), (512, 512))
        yield Case("Drawn, 2000x2000", "aerial", _saved(folder / "c.mp4", _drawn(_AERIAL_WH, 12), 2), _AERIAL_WH)
        return
    yield Case("Badminton", "ball", data / "ball-badminton-paris-1/video.mp4", (300, 300))
    yield Case("Tennis", "ball", data / "ball-tennis-game1-clip1/video.mp4", (300, 300))
    yield Case("PETS", "street", data / "surveillance-pets09-s2l1/video.mp4", (512, 512))
    yield Case("A drone over a field", "street", data / "other-drone-008/video.mp4", (512, 512))
    with open_pictures(data / "aerial-kit-munichcrossroad01/video.mp4") as reader:
        forth = [each.bgr() for each in reader.pictures()]
    # It has 20 frames. Played forth, back and forth, it is long enough that opening it counts little.
    tiled = (np.tile(each, (4, 3, 1))[: _AERIAL_WH[1], : _AERIAL_WH[0]] for each in forth + forth[-2:0:-1] + forth)
    video = _saved(folder / "aerial.mp4", tiled, reader.rate)
    yield Case("KIT, tiled to 2000²", "aerial", video, _AERIAL_WH)


def _saved(path: Path, images: Iterator[Image], rate: float) -> Path:
    first = next(images)
    with VideoWriter(path, size_wh(first), rate) as writer:
        for index, image in enumerate(chain([first], images)):
            writer.write(Frame(index / rate, image))
    return path


def _drawn(frame_wh: tuple[int, int], frames: int) -> Iterator[Image]:
    random = np.random.default_rng(0)
    ground = cv2.resize(random.integers(60, 160, (60, 60, 3), np.uint8), frame_wh)
    starts, steps = random.uniform(0, frame_wh, (8, 2)), random.normal(0, 8, (8, 2))
    for frame in range(frames):
        image = ground.copy()
        for centre in ((starts + frame * steps) % frame_wh).astype(int).tolist():
            cv2.circle(image, centre, 6, (240, 240, 240), -1)
        yield image
