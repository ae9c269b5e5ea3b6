"""Rotations and placements, for one pose or for every frame at once. Metres, Y up."""

import numpy as np
from numpy.typing import ArrayLike

from doorstep.core.arrays import Array

X, Y, Z = 0, 1, 2
UP = np.array([0.0, 1.0, 0.0])


def vector(x: ArrayLike, y: ArrayLike, z: ArrayLike) -> Array:
    return np.stack(np.broadcast_arrays(x, y, z), axis=-1).astype(float)


def unit(v: Array) -> Array:
    return np.asarray(v / (np.linalg.norm(v, axis=-1, keepdims=True) + 1e-9))


def bearing(angle: float) -> Array:
    """The direction on the ground of something that is turned by `angle` from +Z."""
    return vector(np.sin(angle), 0, np.cos(angle))


def turn(axis: int, angle: ArrayLike) -> Array:
    cos, sin = np.cos(angle), np.sin(angle)
    i, j = (axis + 1) % 3, (axis + 2) % 3
    matrix = np.zeros((*cos.shape, 3, 3))
    matrix[..., axis, axis] = 1
    matrix[..., i, i], matrix[..., i, j], matrix[..., j, i], matrix[..., j, j] = cos, -sin, sin, cos
    return matrix


def apply(rotation: Array, v: Array) -> Array:
    return np.asarray((rotation @ v[..., None])[..., 0])


def swing(start: Array, end: Array) -> Array:
    """The shortest rotation from one direction to another (Rodrigues' formula)."""
    a, b = np.broadcast_arrays(unit(start), unit(end))
    cross = b[..., :, None] * a[..., None, :] - a[..., :, None] * b[..., None, :]
    cos = (a * b).sum(axis=-1)[..., None, None]
    return np.asarray(np.eye(3) + cross + cross @ cross / np.maximum(1 + cos, 1e-4))


def mix(a: Array, b: Array, share: Array) -> Array:
    """From `a` to `b`, with one share for each frame."""
    weight = share.reshape(-1, *[1] * (max(a.ndim, b.ndim) - 1))
    return np.asarray(a * (1 - weight) + b * weight)


def mix_rotations(a: Array, b: Array, share: Array) -> Array:
    """Mix, then make the result a rotation again (Gram-Schmidt)."""
    mixed = mix(a, b, share)
    x = unit(mixed[..., 0])
    z = unit(np.cross(x, mixed[..., 1]))
    return np.stack((x, np.cross(z, x), z), axis=-1)


def ramp(times: Array, start: float, end: float) -> Array:
    """0 before `start`, 1 after `end`, and smooth between."""
    x = np.clip((times - start) / max(end - start, 1e-6), 0, 1)
    return np.asarray(x * x * (3 - 2 * x))


def placement(position: Array, linear: Array) -> Array:
    """The 4 x 4 matrices that apply `linear`, then move to `position`."""
    matrix = np.zeros((*np.broadcast_shapes(position.shape[:-1], linear.shape[:-2]), 4, 4))
    matrix[..., :3, :3], matrix[..., :3, 3], matrix[..., 3, 3] = linear, position, 1
    return matrix
