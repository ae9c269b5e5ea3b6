"""Where along a visit's path the place looks different afterwards. Generous: the scene network judges each spot."""

import cv2
import numpy as np

from doorstep.core.boxes import Box
from doorstep.delivery.footage import Footage

REACH = 0.9
"""How far outside their box, in shares of its side, someone can toss a thing."""
_MOST_SPOTS = 6
_LEAST_AREA_PX = 10
_SHADE = np.float32(30)  # Darker than this, differences are mostly noise.
_GAPS = np.ones((5, 5), np.uint8)


def changed_spots(footage: Footage) -> list[Box]:
    """The strongest changes, counting those that a mover touched for more."""
    change, boxes = footage.change, footage.visit.every_box
    nearness = np.zeros(change.shape, np.uint8)
    for weight, reach in ((1, REACH), (4, 0.1)):
        for box in boxes:
            nearness[box.padded(reach * box.side).scaled(footage.frame_scale).slices] = weight
    # Beside the brightness there, or glare in the sky would outrank a parcel in the porch's shade.
    contrast = change / (cv2.cvtColor(cv2.max(*footage.small_plates), cv2.COLOR_BGR2GRAY) + _SHADE)
    strengths = (contrast * nearness).ravel()
    spots: list[Box] = []
    # The second, higher level splits a parcel from the shadow or the patch of light that it lies in.
    for level in (footage.noise_level, 3 * footage.noise_level):
        mask = cv2.morphologyEx(((change > level) & (nearness > 0)).view(np.uint8), cv2.MORPH_CLOSE, _GAPS)
        count, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
        strength = np.bincount(labels.ravel(), strengths, count)
        ranked = [1 + i for i in np.argsort(-strength[1:]) if stats[1 + i, cv2.CC_STAT_AREA] >= _LEAST_AREA_PX]
        found = [Box.from_xywh(*stats[i, :4]) for i in ranked[:_MOST_SPOTS]]
        spots += [box for box in found if not any(box.overlap(s) > 0.5 and 1.3 * box.side > s.side for s in spots)]
    return [spot.scaled(1 / footage.frame_scale) for spot in spots]
