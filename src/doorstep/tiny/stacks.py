"""The motion-augmented images (T-RexNet, section 3.1), and one more channel of our own.

    M = (|I(t+1) - I(t)|, I(t), |I(t) - I(t-1)|)        K = (M1, M3)

The fourth channel is |I(t) - background|. It shows the whole of a slow object, and one that has just stopped.
"""

import cv2

from doorstep.core.arrays import Array

M = [0, 1, 2]
K = [0, 2]
PICTURE = 1
BACKGROUND = 3
CHANNELS = 4


def stack(before: Array, now: Array, after: Array, background: Array) -> Array:
    """Height x width x 4, uint8, from grey pictures."""
    return cv2.merge((cv2.absdiff(after, now), now, cv2.absdiff(now, before), cv2.absdiff(now, background)))
