"""Could the camera see the floor where the visitor stood?"""

import numpy as np

from doorstep.delivery.footage import Footage
from doorstep.delivery.glimpses import Glimpse, glimpses
from doorstep.delivery.model import Model

# Crossing the picture's edge hides the feet for a moment. Nine in ten validation handovers take longer.
_PASSING_S, _STAYING_S = 2.0, 3.0
_EDGE = 0.03
# Someone who stops by the camera fills this share of the picture's height, and keeps within this share of their own.
_CLOSE, _SAME_PLACE = 0.45, 0.35
# A stoop takes them out of the picture, and out of the tracks, for up to this long.
_LONGEST_GAP_S = 3.0


def glimpses_over_hidden_floor(model: Model, footage: Footage) -> list[Glimpse]:
    """Empty unless a person stood close. Shadows, crowds and leaves also make large blobs at the picture's edge."""
    seen = glimpses(model.hands, footage) if floor_in_view(footage) < 1 else []
    close = [(each.time_s, each.box) for each in seen if each.box and each.figure.cut_height > _CLOSE]
    return seen if close and model.scene.is_person(footage, close) else []


def floor_in_view(footage: Footage) -> float:
    """1 if the visitor's feet stayed in the picture, down to 0 if they stayed in one place with them below it."""
    height = footage.size_wh[1]
    stays: list[list[tuple[float, float, float]]] = [[]]
    for time_s, box in footage.visit.path:
        if stays[-1] and time_s - stays[-1][-1][0] > _LONGEST_GAP_S:
            stays.append([])
        if box.y1 > (1 - _EDGE) * height:
            stays[-1].append((time_s, box.centre[0], box.height))
        elif box.height > _CLOSE * height / 2:
            stays.append([])
    longest_s = 0.0
    for times, across, heights in (np.array(stay).T for stay in stays if stay):
        for middle, own in zip(across[heights > _CLOSE * height], heights[heights > _CLOSE * height], strict=True):
            longest_s = max(longest_s, np.ptp(times[np.abs(across - middle) < _SAME_PLACE * own]))
    return float(np.clip((_STAYING_S - longest_s) / (_STAYING_S - _PASSING_S), 0, 1))
