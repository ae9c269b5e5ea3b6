"""Real pictures to composite with: photos, the things cut out of them, and video without events."""

import csv
from functools import cache, cached_property
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from doorstep.core.arrays import Array, Image
from doorstep.core.boxes import Box
from doorstep.core.pictures import size_wh
from doorstep.datasets.manifest import read_manifest
from doorstep.datasets.photos import Kind, Photo, Thing, read_boxed, read_outlined
from doorstep.delivery.footage import FRAMES_PER_S
from doorstep.video.reader import VideoReader

_LONGEST_VIDEO_S = 40.0
_VIDEO_PIXELS = 512 * 288


class Cutout(NamedTuple):
    bgra: Array
    whole: bool
    """Not cut off by the edge of its photo."""


class RealVideo(NamedTuple):
    path: Path
    camera: str
    seconds: float


class RealPictures:
    """What training may see or, with `held_out`, what only validation may. No `check` footage is in either."""

    def __init__(self, data: Path, outlines: Path | None, held_out: bool) -> None:
        self._data = data
        photos = read_outlined(outlines) if outlines else read_boxed(data)
        self.photos = [photo for photo in photos if photo.held_out == held_out]
        videos = _train_videos(data)
        unseen = sorted({video.camera for video in videos})[2::5]
        self.videos = [video for video in videos if (video.camera in unseen) == held_out]

    def image(self, photo: Photo) -> Image:
        return read_image(self._data / photo.file)

    @cached_property
    def scenery(self) -> list[Photo]:
        """The photos that mostly show a place."""
        return [
            photo
            for photo in self.photos
            if sum(thing.box.area for thing in photo.things) < 0.45 * self.image(photo)[..., 0].size
        ]

    @cached_property
    def with_person_and_parcel(self) -> list[Photo]:
        return [photo for photo in self.photos if {"person", "parcel"} <= {thing.kind for thing in photo.things}]

    @cached_property
    def cutouts(self) -> dict[Kind, list[Cutout]]:
        found: dict[Kind, list[Cutout]] = {"parcel": [], "portable": [], "person": [], "other": []}
        for photo in self.photos:
            for thing in photo.things:
                if thing.outline:
                    found[thing.kind].append(_cut_out(self.image(photo), thing))
        return found

    @cached_property
    def parcel_faces(self) -> list[Image]:
        """The middles of real parcels, to wrap rendered ones in."""
        return [
            self.image(photo)[thing.box.padded(-0.15 * short).slices]
            for photo in self.photos
            for thing in photo.things
            if thing.kind == "parcel" and (short := min(thing.box.width, thing.box.height)) >= 50
        ]


@cache
def read_image(path: Path) -> Image:
    return np.asarray(cv2.imread(str(path)))


def outline_mask(thing: Thing, shape: tuple[int, ...]) -> Array:
    return cv2.fillPoly(np.zeros(shape[:2], np.uint8), [np.array(thing.outline, np.int32)], (255,))


def _cut_out(image: Image, thing: Thing) -> Cutout:
    # The outermost pixel mixes with the old background, and would be a halo that gives pasting away.
    alpha = cv2.erode(outline_mask(thing, image.shape), np.ones((3, 3), np.uint8))
    box = Box.from_xywh(*cv2.boundingRect(np.array(thing.outline, np.int32)))
    whole = box.padded(3).clipped(*size_wh(image)) == box.padded(3)
    return Cutout(cv2.merge((image[box.slices], alpha[box.slices])), whole)


@cache
def read_frames(video: RealVideo) -> list[Image]:
    """At the rate at which video is analysed."""
    with VideoReader(video.path) as reader:
        frames = reader.frames(FRAMES_PER_S, _VIDEO_PIXELS)
        return [frame.image for frame in takewhile(lambda frame: frame.time_s < video.seconds, frames)]


def _train_videos(data: Path) -> list[RealVideo]:
    videos = []
    if (doors := data / "doors/manifest.csv").exists():
        rows = [row for row in read_manifest(doors) if row.split == "train" and not row.events]
        videos += [RealVideo(row.video, row.camera, _LONGEST_VIDEO_S) for row in rows]
    if (tiny := data / "tiny/manifest.csv").exists():
        # One sequence of each scene that shows people, up to where its training range ends.
        scenes = {
            row["scene"]: row
            for row in csv.DictReader(tiny.read_text(encoding="utf-8").splitlines())
            if (row["split"], row["first_frame"]) == ("train", "1") and row["scenario"] in ("street", "ball")
        }
        for scene, row in scenes.items():
            seconds = min(_LONGEST_VIDEO_S, int(row["last_frame"]) / float(row["fps"]))
            camera = scene.replace("-", "_")  # as the doors' manifest spells the camera that both have
            videos.append(RealVideo(data / "tiny" / row["name"] / "video.mp4", camera, seconds))
    return videos
