"""What the action network learns from one of the user's videos."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.boxes import Box
from doorstep.core.events import CLASSES
from doorstep.core.pictures import crop, size_wh
from doorstep.datasets.manifest import LabelledVideo
from doorstep.delivery.clips import Framing, choose_shots, cut_clip
from doorstep.delivery.floor import floor_in_view
from doorstep.delivery.footage import FRAME_PIXELS, FRAMES_PER_S, Footage
from doorstep.delivery.model import Model
from doorstep.evaluation.scanning import load_once
from doorstep.pipeline.cutter import VisitCutter
from doorstep.training.labelling.overlap import Extent, label_visits
from doorstep.training.labelling.tracks import PersonTrack, read_tracks
from doorstep.training.samples import MASK_SIDE, STORED_FRAMES, save_sample
from doorstep.video.reader import VideoReader

# Of a video's visits without an event, only the largest are kept. The rest are traffic, and a clip takes 1.3 MB.
_MOST_OTHERS = 8


def visits_in(video: Path, model: Model) -> Iterator[Footage]:
    with VideoReader(video) as reader:
        yield from VisitCutter(model.scene.still_there).run(reader.frames(FRAMES_PER_S, FRAME_PIXELS))


def fingerprint(video: Path, *more: object) -> str:
    """A name for what is made from a video. It survives a move of the folder, and not a change of the file."""
    with video.open("rb") as file:
        start = file.read(2**16)
    return hashlib.sha256(start + repr((video.name, video.stat().st_size, *more)).encode()).hexdigest()[:16]


def cut_own_samples(row: LabelledVideo, manifest: Path, folder: Path, framing: Framing, model: Path) -> Path:
    """Write one video's clips, unless they are there. Without tracks from `doorstep label`, nobody is masked."""
    named = row.notes.get("tracks")
    path = folder / f"own-{fingerprint(row.video, row.events, named)}.npz"
    if not path.exists():
        tracks = read_tracks(manifest.parent / named) if named else []
        kept: list[tuple[Extent, tuple[Array, ...]]] = []
        for footage in visits_in(row.video, load_once(model)):
            kept.append((Extent.of_visit(footage), _cut(footage, framing, tracks)))
            others = [n for n, (visit, _) in enumerate(kept) if not any(visit.spans(e.time_s) for e in row.events)]
            if len(others) > _MOST_OTHERS:
                del kept[min(others, key=lambda n: kept[n][0].region.area)]
        labels = label_visits([visit for visit, _ in kept], tracks, row.events)
        usable = [
            (*cut, CLASSES.index(label)) for (_, cut), label in zip(kept, labels, strict=True) if label != "unsure"
        ]
        names = ("clips", "masks", "hidden", "labels")
        save_sample(path, {name: np.array([each[n] for each in usable]) for n, name in enumerate(names)})
    return path


def _cut(footage: Footage, framing: Framing, tracks: list[PersonTrack]) -> tuple[Array, ...]:
    shots = choose_shots(footage, framing, STORED_FRAMES)
    masks = np.array([_mask(footage, tracks, *shot) for shot in shots])
    return cut_clip(footage, shots), masks, np.array(floor_in_view(footage) < 0.5)


def _mask(footage: Footage, tracks: list[PersonTrack], time_s: float, square: Box) -> Array:
    """People's boxes, for excitation. The second layer, for what they carry, is known only in rendered scenes."""
    people = np.zeros(footage.frames[0].image.shape[:2], np.uint8)
    for track in tracks:
        if box := track.box_at(time_s):
            people[box.scaled(*size_wh(people)).slices] = 255
    return crop(cv2.merge((people, np.zeros_like(people))), square.scaled(footage.frame_scale), MASK_SIDE)
