"""Every frame of a file, a camera or a folder of images."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import av
import av.error
import cv2
import numpy as np

from doorstep.core.arrays import Array, Image
from doorstep.core.errors import VideoError
from doorstep.core.pictures import size_wh
from doorstep.video.address import is_live
from doorstep.video.containers import LIMITS
from doorstep.video.picture import fitted
from doorstep.video.reader import VideoReader

_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm"}
_CODECS = {
    b"\xff\xd8": "mjpeg",
    b"\x89PNG": "png",
    b"BM": "bmp",
    b"II": "tiff",
    b"MM": "tiff",
    b"RIFF": "webp",
    b"P": "ppm",
}


def open_pictures(
    source: str | os.PathLike[str], stop: threading.Event | None = None, rotate: int = 0
) -> "VideoReader | ImageFolder":
    """`rotate` is in degrees clockwise."""
    if not is_live(source) and Path(source).is_dir():
        return ImageFolder(Path(source), rotate)
    reader = VideoReader(source, stop=stop)
    reader.rotate(rotate)
    return reader


@dataclass(frozen=True)
class Still:
    index: int
    time_s: float
    image: Image
    size_wh: tuple[int, int]

    def grey(self, size_wh: tuple[int, int] | None = None) -> Array:
        return fitted(cv2.cvtColor(self.image, cv2.COLOR_BGR2GRAY), size_wh or self.size_wh)

    def bgr(self, size_wh: tuple[int, int] | None = None) -> Image:
        return fitted(self.image, size_wh or self.size_wh)


class ImageFolder(AbstractContextManager["ImageFolder"]):
    """Images in the order of the numbers in their names. They state no rate, so FFmpeg's default is taken."""

    live, rate = False, 25.0

    def __init__(self, path: Path, rotate: int = 0) -> None:
        self.name, self._rotate = str(path), rotate
        images = (each for each in path.iterdir() if each.suffix.lower() in _SUFFIXES and each.name[0] != ".")
        self._paths = sorted(images, key=_natural)
        if not self._paths:
            raise VideoError(f"{path}: no images in this folder")
        self.duration_s: float | None = len(self._paths) / self.rate
        self.size_wh = size_wh(_read(self._paths[0], rotate))

    def __exit__(self, *_: object) -> None:
        pass

    def pictures(self) -> Iterator[Still]:
        for index, path in enumerate(self._paths):
            yield Still(index, index / self.rate, _read(path, self._rotate), self.size_wh)


def _natural(path: Path) -> list[str | int]:
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", path.name.lower()))]


def _read(path: Path, rotate: int) -> Image:
    """By FFmpeg, which can refuse a huge image before it makes room for it."""
    try:
        data = path.read_bytes()
        codec = next(name for magic, name in _CODECS.items() if data.startswith(magic))
        decoder = cast(av.VideoCodecContext, av.CodecContext.create(codec, "r"))
        decoder.options, decoder.thread_count = dict(LIMITS), 1
        frame = decoder.decode(av.Packet(data))[0]
        image = frame.to_ndarray(format="bgr24", threads=1)
        return np.ascontiguousarray(np.rot90(image, round((frame.rotation - rotate) / 90)))
    except (OSError, av.error.FFmpegError, StopIteration, IndexError) as error:
        raise VideoError(f"{path}: not an image that can be read, or larger than 8192x4608") from error
