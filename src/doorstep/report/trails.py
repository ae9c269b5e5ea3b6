"""A video with each tiny object's box, number and trail."""

from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

from doorstep.core.arrays import Image
from doorstep.core.pictures import Frame
from doorstep.tiny.boxes import centres
from doorstep.tiny.detections import Detections
from doorstep.video.picture import Picture
from doorstep.video.writer import VideoWriter

_TRAIL_S, _LEAST_TRAIL_FRAMES = 0.6, 8
_BGR = ((0, 230, 255), (255, 200, 0), (255, 80, 255), (0, 140, 255), (110, 255, 110), (130, 110, 255))


def with_video(
    results: Iterable[Detections], pictures: Iterable[Picture], path: Path, size_wh: tuple[int, int], rate: float
) -> Iterator[Detections]:
    """Pass the results on, and draw each on its picture."""
    recent: deque[Detections] = deque(maxlen=max(_LEAST_TRAIL_FRAMES, round(_TRAIL_S * rate)))
    with VideoWriter(path, size_wh, rate) as writer:
        for found, picture in zip(results, pictures, strict=False):
            recent.append(found)
            writer.write(Frame(found.time_s, _drawn(picture.bgr().copy(), recent)))
            yield found


def _drawn(image: Image, recent: deque[Detections]) -> Image:
    thickness = max(1, round(max(image.shape) / 900))
    trails: dict[int, list[list[float]]] = {}
    for found in recent:
        for track_id, centre in zip(found.track_ids.tolist(), centres(found.xyxy).tolist(), strict=True):
            trails.setdefault(track_id, []).append(centre)
    for track_id, box in zip(recent[-1].track_ids.tolist(), recent[-1].xyxy.round().astype(int), strict=True):
        colour = _BGR[track_id % len(_BGR)]
        # The box stands off, so that it doesn't hide what it holds.
        corner, opposite = (box[:2] - 2 * thickness).tolist(), (box[2:] + 2 * thickness).tolist()
        cv2.polylines(image, [np.round(trails[track_id]).astype(np.int32)], False, colour, thickness, cv2.LINE_AA)
        cv2.rectangle(image, corner, opposite, colour, thickness)
        above = corner[0], corner[1] - 3 * thickness
        cv2.putText(
            image, str(track_id), above, cv2.FONT_HERSHEY_SIMPLEX, 0.4 * thickness, colour, thickness, cv2.LINE_AA
        )
    return image
