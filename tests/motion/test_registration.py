import cv2
import numpy as np

from doorstep.motion.registration import align


def test_drift_is_undone():
    place = cv2.resize(np.random.default_rng(0).integers(0, 255, (90, 160, 3), np.uint8), (640, 360))
    aligned = align(np.roll(place, (-2, 4), (0, 1)), place)
    assert np.abs(aligned.astype(int) - place)[20:-20, 20:-20].mean() < 4
