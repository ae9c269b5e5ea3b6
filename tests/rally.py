"""A ball that flies over a court, drawn in code, for the tests of `spot`."""

import cv2
import numpy as np

from doorstep.core.pictures import Frame
from doorstep.video.writer import VideoWriter

SIZE_WH = (640, 360)


def ball_xy(time_s):
    return np.array([60 + 320 * time_s, 280 - 520 * time_s + 310 * time_s**2])


def court(time_s):
    image = cv2.resize(np.random.default_rng(0).uniform(80, 110, (9, 16, 3)), SIZE_WH).astype(np.uint8)
    cv2.rectangle(image, (90, 120), (550, 330), (220, 220, 220), 1)
    cv2.circle(image, np.round((ball_xy(time_s) - 0.5) * 16).astype(int), 36, (235, 235, 235), -1, cv2.LINE_AA, 4)
    return image


def rally(path, times_s=None, rate=25, size_wh=SIZE_WH):
    """A frame for each of `times_s`, which may repeat."""
    with VideoWriter(path, size_wh, rate) as writer:
        for index, time_s in enumerate(np.arange(40) / 25 if times_s is None else times_s):
            writer.write(Frame(index / rate, cv2.resize(court(time_s), size_wh)))
    return path


def rally_labels(path, frames=40):
    rows = ((frame + 1, *ball_xy(frame / 25) - 5) for frame in range(frames))
    path.write_text("".join(f"{frame},1,{x:.1f},{y:.1f},10,10,1,1,1\n" for frame, x, y in rows))
    return path
