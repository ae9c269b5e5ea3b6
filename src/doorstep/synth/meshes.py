"""Textured triangle meshes, and the shapes that are made in code."""

from __future__ import annotations

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import ArrayLike

from doorstep.core.arrays import Array
from doorstep.synth.geometry import Y, turn, unit, vector

# The lens bends edges only at vertices, so large faces are cut into cells of about this size.
_CELL_M = 0.3


@dataclass(frozen=True, eq=False)
class Texture:
    bgra: Array

    @classmethod
    def of(cls, image: Array) -> Texture:
        return cls(image if image.shape[2] == 4 else cv2.cvtColor(image, cv2.COLOR_BGR2BGRA))

    @classmethod
    def plain(cls, bgr: Array) -> Texture:
        return cls.of((np.clip(bgr, 0, 1) * 255).astype(np.uint8).reshape(1, 1, 3))


@dataclass(frozen=True, eq=False)
class Part:
    positions: Array
    normals: Array
    uvs: Array
    triangles: Array
    texture: Texture
    joints: Array | None = None
    weights: Array | None = None
    """Four joints for each vertex, and their shares. A part without them follows joint 0."""
    dye: Array | None = None
    """For each vertex, or for all: a BGR colour, and how much of the texture's own it replaces."""

    def moved(self, offset: ArrayLike = 0, scale: ArrayLike = 1, yaw: float = 0) -> Part:
        rotation = turn(Y, yaw).T
        positions = (self.positions * np.asarray(scale)) @ rotation + np.asarray(offset)
        return replace(self, positions=positions, normals=self.normals @ rotation)

    def bound(self, joint: int) -> Part:
        count = len(self.positions)
        return replace(self, joints=np.full((count, 4), joint), weights=np.full((count, 4), 0.25))


Mesh = list[Part]


def extent(mesh: Mesh) -> Array:
    return np.asarray(np.ptp(np.concatenate([part.positions for part in mesh]), axis=0))


def sheet(points: Array, normals: Array, uvs: Array, texture: Texture) -> Part:
    """A surface through a grid of points, rows x columns x 3."""
    index = np.arange(points.shape[0] * points.shape[1]).reshape(points.shape[:2])
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    triangles = np.stack((a, b, c, a, c, d), axis=-1).reshape(-1, 3)
    normals = np.broadcast_to(normals, points.shape)
    return Part(points.reshape(-1, 3), normals.reshape(-1, 3), uvs.reshape(-1, 2), triangles, texture)


def _grid(columns: int, rows: int) -> tuple[Array, Array]:
    u, v = np.meshgrid(np.linspace(0, 1, columns + 1), np.linspace(0, 1, rows + 1))
    return u, v


def panel(corner: Array, across: Array, down: Array, texture: Texture, tile_m: float | None = None) -> Part:
    """A flat rectangle. The texture repeats every `tile_m`, or else covers it once."""
    lengths = np.linalg.norm((across, down), axis=1)
    u, v = _grid(*np.clip(lengths / _CELL_M, 2, 40).astype(int))
    uvs = np.stack((u, v), axis=-1) * (lengths / tile_m if tile_m else 1)
    points = corner + u[..., None] * across + v[..., None] * down
    return sheet(points, unit(np.cross(down, across)), uvs, texture)


def card(width: float, height: float, texture: Texture) -> Part:
    """An upright picture that stands on the origin."""
    return panel(vector(-width / 2, height, 0), vector(width, 0, 0), vector(0, -height, 0), texture)


def block(size: ArrayLike, texture: Texture, tile_m: float | None = None) -> Part:
    """A cuboid that stands on the origin."""
    x, y, z = np.diag(np.asarray(size, float))
    top = y - (x + z) / 2
    faces = [(top, x, z), (top - y, x, z), (top, x, -y), (top + z, x, -y), (top, z, -y), (top + x, z, -y)]
    parts = [panel(*face, texture, tile_m) for face in faces]
    starts = np.cumsum([0, *(len(part.positions) for part in parts[:-1])])
    return Part(
        np.concatenate([part.positions for part in parts]),
        np.concatenate([part.normals for part in parts]),
        np.concatenate([part.uvs for part in parts]),
        np.concatenate([part.triangles + start for part, start in zip(parts, starts, strict=True)]),
        texture,
    )


def blob(size: ArrayLike, texture: Texture, roundness: float = 1.0, steps: int = 12) -> Part:
    """A superellipsoid around the origin: a ball at roundness 1, and a cushion or a case towards 0."""
    u, v = _grid(2 * steps, steps)
    around, down = 2 * np.pi * (u - 0.5), np.pi * v
    ball = vector(np.sin(down) * np.sin(around), np.cos(down), -np.sin(down) * np.cos(around)).round(9)
    points = np.sign(ball) * np.abs(ball) ** roundness * np.asarray(size) / 2
    normals = unit(np.sign(ball) * np.abs(ball) ** (2 - roundness))
    return sheet(points, normals, np.stack((u, v), axis=-1), texture)


def disc(radius: float, texture: Texture, tile_m: float) -> Part:
    """Level ground around the origin, cut finest where it is nearest."""
    u, v = _grid(64, 40)
    distance = np.expm1(v * np.log1p(radius))
    points = vector(distance * np.sin(2 * np.pi * u), 0, distance * np.cos(2 * np.pi * u))
    return sheet(points, vector(0, 1, 0), points[..., ::2] / tile_m, texture)
