"""The delivery paper's pipeline, written plainly, as a peer: MOG2 on every whole frame, and PyTorch on each event.

Run it as `python -m doorstep.bench.plain VIDEO`. Its weights are random, which costs the same.
"""

import sys

import cv2
import numpy as np
import torch

from doorstep.bench.classifier import eager_classifier
from doorstep.delivery.clips import CLIP_FRAMES, CLIP_SIDE

_LEAST_AREA_SHARE = 0.005
_QUIET_FRAMES = 15


def main(video: str) -> None:
    cv2.setNumThreads(1)
    classifier, mixture = eager_classifier(), cv2.createBackgroundSubtractorMOG2(detectShadows=False)
    capture = cv2.VideoCapture(video, cv2.CAP_FFMPEG, (cv2.CAP_PROP_N_THREADS, 1))
    event, quiet = [], 0
    while (frame := capture.read()[1]) is not None:
        mask = mixture.apply(frame)
        areas = cv2.connectedComponentsWithStats(mask)[2][1:, cv2.CC_STAT_AREA]
        quiet = 0 if areas.max(initial=0) > _LEAST_AREA_SHARE * mask.size else quiet + 1
        if not quiet:
            event.append(cv2.resize(frame, (CLIP_SIDE, CLIP_SIDE)))
        elif quiet == _QUIET_FRAMES and event:
            clip = np.stack([event[i] for i in np.linspace(0, len(event) - 1, CLIP_FRAMES, dtype=int)])
            print(classifier(torch.from_numpy(clip)).argmax().item())
            event = []


if __name__ == "__main__":
    main(sys.argv[1])
