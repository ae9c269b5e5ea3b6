"""Moving blobs, as connected components of the foreground (delivery paper, section 3.2.1)."""

import cv2
import numpy as np

from doorstep.core.boxes import Box
from doorstep.motion.background import Masks

_LEAST_AREA_PX = 10
_LEAST_MOVED_PX = 4
_MOST_BLOBS = 40
_SPECKS = np.ones((2, 2), np.uint8)
# People are tall, and fall apart where their clothes match the background.
_GAPS = np.ones((7, 3), np.uint8)


def find_blobs(masks: Masks) -> list[Box]:
    """Only blobs in which something moves count, so a parcel at rest doesn't prolong a visit."""
    solid = cv2.dilate(cv2.erode(masks.foreground.view(np.uint8), _SPECKS), _SPECKS, anchor=(0, 0))
    solid = cv2.morphologyEx(solid, cv2.MORPH_CLOSE, _GAPS)
    x, y, width, height = cv2.boundingRect(solid)
    if not width:
        return []
    # Most of the picture is empty, and labelling it is slow. From even corners, the labels come in the same order.
    part = Box(x - x % 2, y - y % 2, x + width, y + height)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(solid[part.slices])
    moving = masks.moved[part.slices]
    moved = np.bincount(labels[moving], minlength=count)
    areas = stats[:, cv2.CC_STAT_AREA]
    alive = np.flatnonzero((areas >= _LEAST_AREA_PX) & (moved >= np.maximum(_LEAST_MOVED_PX, 0.01 * areas)))
    reach = min(solid.shape) / 5
    blobs = []
    for label in sorted(alive[alive > 0], key=lambda each: -moved[each])[:_MOST_BLOBS]:
        whole = Box.from_xywh(*stats[label, :4].tolist())
        stirring = (labels[whole.slices] == label) & moving[whole.slices]
        # Keep the still parts of a body, but not a whole patch of lamplight that it walks through.
        near = Box.from_xywh(*cv2.boundingRect(stirring.view(np.uint8))).padded(reach)
        blobs.append(near.clipped(whole.width, whole.height).shifted(part.x0 + whole.x0, part.y0 + whole.y0))
    return blobs
