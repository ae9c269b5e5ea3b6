"""A labelled sequence in memory, with the labels that count told from those that don't."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.errors import DataError
from doorstep.datasets.sequences import Clip
from doorstep.datasets.tracks import Mark, read_marks
from doorstep.tiny.boxes import centres, distances
from doorstep.tiny.registration import homography, moved
from doorstep.video.pictures import open_pictures


@dataclass
class Truth:
    """The objects in one frame, in the source's pixels."""

    xyxy: Array
    classes: Array
    counts: Array
    moves_px: Array
    """To the nearest label in the next registered frame. Infinite where that wasn't measured."""


def read_truth(clip: Clip, labels: Sequence[str], measure_moves: bool) -> dict[int, Truth]:
    """By frame number, for the clip's labelled frames."""
    marks = read_marks(clip.labels)
    present: list[int] = []
    camera_moves: list[Array] = []
    previous = None
    with open_pictures(clip.video) as reader:
        marks.check_frame_size(reader.size_wh)
        for picture in reader.pictures():
            length = picture.index + 1
            if length in clip.frames and (marks.frames is None or length in marks.frames):
                present.append(length)
                if measure_moves:
                    grey = picture.grey()
                    camera_moves += [] if previous is None else [homography(previous, grey)]
                    previous = grey
    marks.check_length(length)
    if not present:
        raise DataError(f"{clip.labels}: labels no frame from {clip.frames.start} on; the video has {length}")

    by_frame: dict[int, list[Mark]] = {frame: [] for frame in present}
    for mark in marks.marks:
        if len(labels) > 1 and mark.kind not in labels:
            raise DataError(f"{marks.path}, line {mark.line}: class '{mark.kind}' is none of {', '.join(labels)}")
        by_frame.get(mark.frame, []).append(mark)
    truths = {
        frame: Truth(
            np.array([mark.box.clipped(*reader.size_wh) for mark in own], float).reshape(-1, 4),
            np.array([labels.index(mark.kind) if len(labels) > 1 else 0 for mark in own], int),
            np.array([mark.counts for mark in own], bool),
            np.full(len(own), np.inf),
        )
        for frame, own in by_frame.items()
    }
    for (earlier, later), matrix in zip(pairwise(truths.values()), camera_moves, strict=False):
        apart = distances(moved(centres(earlier.xyxy), matrix), centres(later.xyxy))
        # The last frame has no next one, and keeps its distances to the one before.
        earlier.moves_px, later.moves_px = apart.min(1, initial=np.inf), apart.min(0, initial=np.inf)
    return truths
