"""Frames, and the few operations on pictures that several stages need."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import cv2
import numpy as np

from doorstep.core.arrays import Array, Image
from doorstep.core.boxes import Box


class Frame(NamedTuple):
    time_s: float
    image: Image

    @property
    def size_wh(self) -> tuple[int, int]:
        return size_wh(self.image)

    def shrunk(self, most_pixels: int) -> Image:
        return shrink(self.image, most_pixels)


class PackedFrame(NamedTuple):
    """A frame that is held in less memory than its image takes, which is made anew at each use and for each size."""

    time_s: float
    size_wh: tuple[int, int]
    unpack: Callable[[tuple[int, int]], Image]

    @property
    def image(self) -> Image:
        return self.unpack(self.size_wh)

    def shrunk(self, most_pixels: int) -> Image:
        return self.unpack(fit_wh(*self.size_wh, most_pixels))


AnyFrame = Frame | PackedFrame


def size_wh(image: Array) -> tuple[int, int]:
    return image.shape[1], image.shape[0]


def fit_wh(width: float, height: float, most_pixels: int) -> tuple[int, int]:
    """The largest size of the same shape that has at most `most_pixels`. It never enlarges."""
    scale = min(1.0, math.sqrt(most_pixels / (width * height)))
    return max(1, round(width * scale)), max(1, round(height * scale))


def resize(image: Array, to_wh: tuple[int, int]) -> Array:
    """Resize without aliasing. Halving first is several times as fast as one area resize."""
    return cv2.resize(halved(image, to_wh), to_wh, interpolation=cv2.INTER_LINEAR)


def halved(image: Array, least_wh: tuple[int, int]) -> Array:
    """As often as that leaves it this large."""
    while image.shape[1] >= 2 * least_wh[0] and image.shape[0] >= 2 * least_wh[1]:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2), interpolation=cv2.INTER_LINEAR)
    return image


def shrink(image: Array, most_pixels: int) -> Array:
    return resize(image, fit_wh(*size_wh(image), most_pixels))


def crop(image: Array, square: Box, side: int) -> Array:
    """The square, resized to `side` pixels. What lies outside the picture is black."""
    halvings = max(0, int(math.log2(square.width / side)))
    if halvings:
        inside = square.padded(2**halvings).clipped(*size_wh(image))
        if min(inside.width, inside.height) >= 1:
            rows, columns = inside.slices
            part = image[rows, columns]
            width, height = size_wh(part)
            image = resize(part, (max(1, width >> halvings), max(1, height >> halvings)))
            square = square.shifted(-columns.start, -rows.start)
            square = square.scaled(image.shape[1] / width, image.shape[0] / height)
    x, y = square.width / side, square.height / side
    to_source = np.array([[x, 0, square.x0 + (x - 1) / 2], [0, y, square.y0 + (y - 1) / 2]])
    return cv2.warpAffine(image, to_source, (side, side), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def median(images: Iterable[Image], count: int | None = None) -> Image:
    """The median of each pixel: ten times as fast as NumPy's on a few pictures.

    Each is sorted into the lower half of those before it. Given their `count`, only that half is ever held.
    """
    if count is None:
        count = len(images := list(images))
    lowest: list[Image] = []
    for image in images:
        for own in lowest:
            image, _ = cv2.max(own, image), cv2.min(own, image, own)
        if len(lowest) <= count // 2:
            lowest.append(image if lowest else image.copy())
        del image
    return lowest[-1]


def match_exposure(image: Image, reference: Image, part: tuple[slice, ...] = ()) -> Image:
    """Scale `image`, or a part of it, by each channel's median ratio to `reference`, which small changes don't sway."""
    step = max(1, int(math.sqrt(image.size / 3 / 600)))
    own, other = (
        each[::step, ::step].transpose(2, 0, 1).astype(np.float32, "C").reshape(3, -1) for each in (image, reference)
    )
    # Black bars and blown-out sky stay the same under any exposure, and would outvote the rest.
    usable = (np.maximum(own, other).max(axis=0) > 12) & (np.minimum(own, other).max(axis=0) < 250)
    if (count := np.count_nonzero(usable)) < 20 or not image[part].size:
        return image[part]
    ratios = np.sort(((other + 2) / (own + 2)).compress(usable, axis=1))
    return cv2.transform(image[part], np.diag(ratios[:, count // 2].clip(0.25, 4)))


def match_light(image: Image, reference: Image) -> Image:
    """As `match_exposure`, but place by place, for clouds and tone curves. It also hides what is a fifth as wide."""
    coarse_wh = fit_wh(*size_wh(image), 56 * 32)
    own, other = (np.log(resize(each, coarse_wh) + np.float32(4)) for each in (image, reference))
    # OpenCV has large medians only for bytes.
    steps = cv2.medianBlur((128 + 80 * (other - own)).round().clip(0, 255).astype(np.uint8), 9)
    gains = cv2.resize(np.exp((steps - np.float32(128)) / 80), size_wh(image))
    return np.asarray(cv2.convertScaleAbs(((image + np.float32(4)) * gains - 4).clip(min=0)))


def difference(a: Image, b: Image) -> Array:
    """The largest difference over the colour channels, for each pixel."""
    blue, green, red = cv2.split(cv2.absdiff(a, b))
    return cv2.max(cv2.max(blue, green), red)


def usual(change: Array) -> float:
    """The median of a sample of a `difference`. NumPy's own takes several times as long."""
    levels = np.sort(change[::4, ::4], axis=None, kind="stable")  # For bytes, that is a radix sort.
    return (int(levels[(len(levels) - 1) // 2]) + int(levels[len(levels) // 2])) / 2
