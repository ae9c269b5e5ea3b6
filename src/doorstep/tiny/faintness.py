"""Making one threshold suit dim and soft footage too, where the network ranks objects well but scores them all lower.

A dim stack is stretched to a least contrast. If it then still has less detail than the training footage,

    odds = the network's odds * (usual detail / its detail) ^ 0.44
"""

import cv2
import numpy as np

from doorstep.core.arrays import Array
from doorstep.tiny.boxes import Found
from doorstep.tiny.detector import Detect
from doorstep.tiny.settings import Look
from doorstep.tiny.stacks import CHANNELS, PICTURE

_POWER = 0.44  # Chosen on aerial validation footage that was shrunk, blurred and dimmed.
_MOST_GAIN = 4
_MIDDLE_GREY = 110
_SAMPLED = 8


def detect_in_faint(detect: Detect, stack: Array, usual: Look) -> Found:
    grey = stack[..., PICTURE]
    if min(grey.shape) < _SAMPLED:
        return detect(stack)
    rows = grey[1:-1:_SAMPLED].astype(np.float32)
    detail = (np.abs(rows[:, 2:] - rows[:, :-2]).mean() + cv2.absdiff(grey[2::_SAMPLED], grey[:-2:_SAMPLED]).mean()) / 2
    if (gain := _shortfall(rows.std(), usual.least_contrast)) > 1:
        stack = _stretched(stack, gain, float(rows.mean()))
    found = detect(stack)
    raised = found.scores * _shortfall(gain * detail, usual.detail) ** _POWER
    return found._replace(scores=raised / (raised + 1 - found.scores))


def _shortfall(value: float, wanted: float) -> float:
    return max(1, wanted / max(float(value), wanted / _MOST_GAIN))


def _stretched(stack: Array, gain: float, mean: float) -> Array:
    """A dark picture gets brighter as it is stretched, up to middle grey."""
    shifts = np.zeros(CHANNELS)
    shifts[PICTURE] = min(mean * gain, max(mean, _MIDDLE_GREY)) - mean * gain
    return cv2.transform(stack, np.column_stack((gain * np.eye(CHANNELS), shifts)))
