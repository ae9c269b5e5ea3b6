"""What the networks learn from one rendered scene. Clips are cut by the code that cuts them when scanning."""

from pathlib import Path

import cv2
import numpy as np

from doorstep.core.arrays import Array, Image
from doorstep.core.boxes import Box
from doorstep.core.chance import Dice
from doorstep.core.events import CLASSES, OTHER
from doorstep.core.files import written_whole
from doorstep.core.pictures import Frame, crop
from doorstep.datasets.manifest import LabelledVideo
from doorstep.delivery.clips import Framing, choose_shots, cut_clip
from doorstep.delivery.floor import floor_in_view
from doorstep.delivery.footage import FRAME_PIXELS, FRAMES_PER_S, Footage
from doorstep.pipeline.cutter import VisitCutter
from doorstep.synth.dataset import shared_library, shared_renderer
from doorstep.synth.items import CARRIED, PERSON
from doorstep.synth.moments import MOMENTS, Plate, render_moments
from doorstep.synth.scenes import Truth
from doorstep.video.reader import VideoReader

STORED_FRAMES = 20
"""Training draws 16 of them, which jitters the clip in time."""
MASK_SIDE = 28
_MOST_CLIPS = 2
PLATES = MOMENTS
"""A sample's pictures are this many plates, and then glimpses: single frames that show a person."""
_MOST_GLIMPSES = 16
_LEAST_PERSON_PX = 150


def cut_samples(row: LabelledVideo, folder: Path, framing: Framing) -> Path:
    """Write one scene's clips and plates, unless they are there."""
    path = folder / f"{row.video.stem}.npz"
    if not path.exists():
        with VideoReader(row.video) as reader:
            frames = list(reader.frames(FRAMES_PER_S, FRAME_PIXELS))
        truth = Truth.load(row.video)
        arrays = _clips(row, frames, truth, framing) | _pictures(row, frames, truth)
        save_sample(path, arrays)
    return path


def write_moments(seed: int, folder: Path, data: Path, outlines: Path) -> Path:
    """A sample of plates alone."""
    path = folder / f"moments-{seed:05}.npz"
    if not path.exists():
        save_sample(path, _packed(render_moments(shared_renderer(), shared_library(data, "train", outlines), seed)))
    return path


def save_sample(path: Path, arrays: dict[str, Array]) -> None:
    with written_whole(path) as unfinished, unfinished.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def stored_picture(sample: np.lib.npyio.NpzFile, number: int) -> tuple[Image, Array]:
    """A plate or a glimpse, and its codes."""
    image, codes = (cv2.imdecode(sample[f"{name}{number}"], cv2.IMREAD_UNCHANGED) for name in ("plate", "codes"))
    return np.asarray(image), np.asarray(codes)


def _clips(row: LabelledVideo, frames: list[Frame], truth: Truth, framing: Framing) -> dict[str, Array]:
    def shows(codes: tuple[int, ...], time_s: float, boxes: list[Box]) -> bool:
        frame = truth.codes[truth.index(time_s)]
        return any(np.isin(frame[box.scaled(0.5).slices], codes).any() for box in boxes)

    def still_there(footage: Footage) -> bool:
        return shows((PERSON,), footage.frames[-1].time_s, [footage.visit.latest[1]])

    def nearness(footage: Footage, time_s: float) -> float:
        """How much of the carrier a visit's boxes show around an event."""
        steps = [(t, boxes) for t, boxes in footage.visit.boxes.items() if abs(t - time_s) < 2.5]
        return sum(max(box.side for box in boxes) for t, boxes in steps if shows((PERSON, CARRIED), t, boxes))

    visits = sorted(VisitCutter(still_there).run(frames), key=lambda each: -sum(box.side for _, box in each.visit.path))
    clips: list[Array] = []
    masks, labels, hidden = [], [], []
    for footage in visits[:_MOST_CLIPS]:
        visit = footage.visit
        near = [event for event in row.events if nearness(footage, event.time_s)]
        whole = all(visit.start_s + 0.3 < event.time_s < visit.end_s - 0.3 for event in near)
        main = all(nearness(footage, e.time_s) == max(nearness(each, e.time_s) for each in visits) for e in near)
        kinds = {CLASSES.index(event.label) for event in near} or {OTHER}
        if whole and main and len(kinds) == 1 and (not clips or visit.end_s - visit.start_s > 1.5):
            shots = choose_shots(footage, framing, STORED_FRAMES)
            clips.append(cut_clip(footage, shots))
            masks.append([cut_masks(truth.codes[truth.index(time_s)], square.scaled(0.5)) for time_s, square in shots])
            labels.append(kinds.pop())
            hidden.append(floor_in_view(footage) < 0.5 and row.notes["parcel"] != "in view")
    return {"clips": np.array(clips), "masks": np.array(masks), "labels": np.array(labels), "hidden": np.array(hidden)}


def cut_masks(codes: Array, square: Box) -> Array:
    """People's boxes, for excitation, and the carried thing."""
    people = np.zeros(codes.shape, np.uint8)
    for stats in cv2.connectedComponentsWithStats((codes == PERSON).view(np.uint8))[2][1:]:
        people[Box.from_xywh(*stats[:4]).slices] = 255
    return crop(cv2.merge((people, (codes == CARRIED) * np.uint8(255))), square, MASK_SIDE)


def _pictures(row: LabelledVideo, frames: list[Frame], truth: Truth) -> dict[str, Array]:
    """The first and last views, some between, as single frames or as medians, and glimpses, with what they show."""
    dice, last, codes = Dice(*row.video.stem.encode()), len(frames) - 1, truth.codes
    if row.notes["story"] == "holds_tablet":  # Couriers leave with a phone or a scanner in hand, which is no load.
        codes = np.where(codes == CARRIED, PERSON, codes).astype(np.uint8)
    middles = (0, last, *dice.integers(last, size=PLATES - 2))
    plates = [np.clip(middle + dice.pick((0, 1, 2)) * np.arange(-2, 3), 0, last) for middle in middles]
    glimpses = dice.permutation(np.flatnonzero((codes == PERSON).sum(axis=(1, 2)) >= _LEAST_PERSON_PX))
    return _packed(
        [
            Plate.of([frames[i].image for i in indices], codes[indices], truth.at_rest[indices])
            for indices in (*plates, *glimpses[:_MOST_GLIMPSES, None])
        ]
    )


def _packed(pictures: list[Plate]) -> dict[str, Array]:
    arrays = {"glimpses": np.array(len(pictures) - PLATES)}
    for n, (image, codes, at_rest) in enumerate(pictures):
        arrays[f"plate{n}"] = cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, 95))[1]
        arrays[f"codes{n}"] = cv2.imencode(".png", codes)[1]
        arrays[f"at_rest{n}"] = at_rest
    return arrays
