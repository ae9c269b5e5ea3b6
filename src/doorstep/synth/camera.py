"""Where the camera hangs, and its lens."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.chance import Dice
from doorstep.synth.geometry import X, Z, turn, vector

View = Literal["doorbell", "porch", "yard"]

# Ranges of height (m), downward pitch, horizontal field of view (degrees) and lens straightness.
_MOUNTS: dict[View, tuple[tuple[float, float], ...]] = {
    "doorbell": ((1.05, 1.6), (-4, 28), (85, 150), (0.15, 0.7)),
    "porch": ((2.0, 3.4), (22, 58), (65, 120), (0.4, 1.0)),
    "yard": ((2.0, 6.0), (10, 40), (40, 80), (0.8, 1.0)),
}
_PIXELS = 640 * 360


@dataclass(frozen=True)
class Camera:
    """It hangs above the origin and looks along +Z. A ray at angle a lands at radius focal * tan(k a) / k."""

    view: View
    eye: Array
    rotation: Array
    """From the world to the camera's right, up and forward."""
    size_wh: tuple[int, int]
    focal_px: float
    straightness: float
    """k: 1 for a pinhole, and towards 0 for a fisheye."""

    def project(self, point: Array) -> tuple[float, float]:
        """Where a point is in the picture, from 0 to 1 across and down."""
        x, y, z = self.rotation @ (point - self.eye)
        off_axis = math.hypot(x, y) + 1e-9
        angle = min(self.straightness * math.atan2(off_axis, z), 1.5)
        scale = self.focal_px * math.tan(angle) / self.straightness / off_axis
        return 0.5 + x * scale / self.size_wh[0], 0.5 - y * scale / self.size_wh[1]

    def sees(self, point: Array, margin: float = 0.0) -> bool:
        return all(margin <= each <= 1 - margin for each in self.project(point))

    def ground(self, across: float, down: float) -> Array | None:
        """The point on the ground that shows at a place in the picture."""
        x, y = (across - 0.5) * self.size_wh[0], (0.5 - down) * self.size_wh[1]
        radius = math.hypot(x, y) + 1e-9
        angle = math.atan(radius * self.straightness / self.focal_px) / self.straightness
        ray = vector(x / radius * math.sin(angle), y / radius * math.sin(angle), math.cos(angle)) @ self.rotation
        return self.eye - ray * self.eye[1] / ray[1] if ray[1] < -0.02 else None


def choose_camera(dice: Dice, view: View) -> Camera:
    height, pitch, field, straightness = (dice.uniform(*limits) for limits in _MOUNTS[view])
    aspect = dice.weighted({16 / 9: 5, 4 / 3: 3, 1.0: 0.6, 3 / 4: 0.4})
    size_wh = (round(math.sqrt(_PIXELS * aspect) / 4) * 4, round(math.sqrt(_PIXELS / aspect) / 4) * 4)
    half_field = math.radians(field) / 2 * min(1.0, aspect / 1.5) ** 0.5
    focal_px = size_wh[0] / 2 * straightness / math.tan(straightness * half_field)
    roll = dice.normal(0, 0.12 if view == "porch" else 0.03)
    rotation = turn(Z, roll) @ turn(X, -math.radians(pitch))
    return Camera(view, np.array([0, height, 0]), rotation, size_wh, focal_px, straightness)
