"""Videos and commands for tests."""

import os
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np

from doorstep.core.pictures import Frame
from doorstep.pipeline.cutter import VisitCutter

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples/porch.mp4"


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True)
    return arguments[-1]


def doorstep(*arguments, **environment):
    command = [sys.executable, "-m", "doorstep", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def alerts(events):
    return [event.label for event in events if event.label != "other"]


def film(seconds, draw):
    """Frames of a noisy, textured place, at 5 fps. `draw(image, time_s)` paints on each."""
    random = np.random.default_rng(0)
    place = cv2.resize(random.uniform(70, 170, (18, 32, 3)), (320, 180))
    for index in range(round(seconds * 5)):
        image = place + random.normal(0, 2, place.shape)
        draw(image, index / 5)
        yield Frame(index / 5, image.clip(0, 255).astype(np.uint8))


def walker(image, x, top=60):
    image[top : top + 70, max(0, round(x)) : max(0, round(x) + 24)] = 15


def visits(frames, still_there=lambda footage: False):
    return list(VisitCutter(still_there).run(frames))
