"""Axis-aligned boxes."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple


class Box(NamedTuple):
    """Left, top, right and bottom edges, in pixels."""

    x0: float
    y0: float
    x1: float
    y1: float

    @classmethod
    def from_xywh(cls, x: float, y: float, width: float, height: float) -> Box:
        return cls(float(x), float(y), float(x + width), float(y + height))

    @classmethod
    def square(cls, centre: tuple[float, float], side: float) -> Box:
        return cls.from_xywh(centre[0] - side / 2, centre[1] - side / 2, side, side)

    @classmethod
    def enclosing(cls, boxes: Iterable[Box]) -> Box:
        x0, y0, x1, y1 = zip(*boxes, strict=True)
        return cls(min(x0), min(y0), max(x1), max(y1))

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def side(self) -> float:
        """The longer side."""
        return max(self.x1 - self.x0, self.y1 - self.y0)

    @property
    def centre(self) -> tuple[float, float]:
        return (self.x0 + self.x1) / 2, (self.y0 + self.y1) / 2

    @property
    def xywh(self) -> tuple[int, int, int, int]:
        x0, y0, x1, y1 = map(round, self)
        return x0, y0, x1 - x0, y1 - y0

    @property
    def slices(self) -> tuple[slice, slice]:
        """Rows and columns of every pixel that the box touches."""
        x0, y0, x1, y1 = self
        return slice(int(max(y0, 0)), math.ceil(max(y1, 0))), slice(int(max(x0, 0)), math.ceil(max(x1, 0)))

    def scaled(self, x: float, y: float | None = None) -> Box:
        """The same box in a picture that is `x` times as wide and `y` times as high."""
        y = x if y is None else y
        return Box(self.x0 * x, self.y0 * y, self.x1 * x, self.y1 * y)

    def shifted(self, x: float, y: float) -> Box:
        return Box(self.x0 + x, self.y0 + y, self.x1 + x, self.y1 + y)

    def padded(self, margin: float) -> Box:
        return Box(self.x0 - margin, self.y0 - margin, self.x1 + margin, self.y1 + margin)

    def clipped(self, width: float, height: float) -> Box:
        limits = (width, height, width, height)
        return Box(*(min(max(edge, 0), limit) for edge, limit in zip(self, limits, strict=True)))

    def _spacing(self, other: Box) -> tuple[float, float]:
        """Free space between two boxes along x and y: negative where they overlap."""
        return (max(self.x0, other.x0) - min(self.x1, other.x1), max(self.y0, other.y0) - min(self.y1, other.y1))

    def gap(self, other: Box) -> float:
        """The shortest distance between two boxes: 0 if they touch."""
        x, y = self._spacing(other)
        return math.hypot(max(x, 0), max(y, 0))

    def overlap(self, other: Box) -> float:
        """The share of the smaller box that the two have in common."""
        x, y = self._spacing(other)
        return x * y / min(self.area, other.area) if x < 0 and y < 0 else 0.0
