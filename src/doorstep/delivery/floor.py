"""Could the camera see the floor where the visitor stood?"""

from doorstep.delivery.footage import FRAMES_PER_S, Footage

# Crossing the picture's edge hides the feet for a moment. Putting a parcel down takes longer.
_PASSING_S, _STAYING_S = 0.6, 1.6
_EDGE = 0.03
_LEAST_HEIGHT = 0.3


def floor_in_view(footage: Footage) -> float:
    """1 if the visitor's feet stayed in the picture, down to 0 if they were below it for long."""
    height = footage.size_wh[1]
    cut_off = sum(
        box.y1 > (1 - _EDGE) * height and box.height > _LEAST_HEIGHT * height for _, box in footage.visit.path
    )
    return min(1.0, max(0.0, (_STAYING_S - cut_off / FRAMES_PER_S) / (_STAYING_S - _PASSING_S)))
