"""Making one threshold suit dim footage, and footage with less clutter than the network was trained on.

A dim stack is stretched to a least contrast. Where roofs and trees slide, a faint blob of change is seldom a car, and
the network has learnt to doubt it. Where the frames differ less, it mostly is one. So there, as in a radar,

    odds = the network's odds * (usual mean difference / the stack's mean difference) ^ 0.7
"""

import cv2
import numpy as np

from doorstep.core.arrays import Array
from doorstep.tiny.boxes import Found
from doorstep.tiny.detector import Detect
from doorstep.tiny.settings import Look
from doorstep.tiny.stacks import CHANNELS, PICTURE, K

_POWER = 0.7  # Chosen on aerial validation footage that was shrunk, dimmed, sped up and cleared of parallax.
_MOST_GAIN = 4
_MIDDLE_GREY = 110
_SAMPLED = 4


def detect_in_faint(detect: Detect, stack: Array, usual: Look) -> Found:
    means, spreads = (each.ravel() for each in cv2.meanStdDev(stack[::_SAMPLED]))
    if (gain := _shortfall(spreads[PICTURE], usual.least_contrast)) > 1:
        stack = _stretched(stack, gain, means[PICTURE])
    found = detect(stack)
    raised = found.scores * _shortfall(gain * means[K].mean(), usual.difference) ** _POWER
    return found._replace(scores=raised / (raised + 1 - found.scores))


def _shortfall(value: float, wanted: float) -> float:
    return max(1, wanted / max(float(value), wanted / _MOST_GAIN))


def _stretched(stack: Array, gain: float, mean: float) -> Array:
    """A dark picture gets brighter as it is stretched, up to middle grey."""
    shifts = np.zeros(CHANNELS)
    shifts[PICTURE] = min(mean * gain, max(mean, _MIDDLE_GREY)) - mean * gain
    return cv2.transform(stack, np.column_stack((gain * np.eye(CHANNELS), shifts)))
