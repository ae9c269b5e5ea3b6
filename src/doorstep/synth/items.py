"""What the renderer draws, and the codes by which it marks each pixel."""

from dataclasses import dataclass

from doorstep.core.arrays import Array
from doorstep.synth.meshes import Mesh

SCENERY, PERSON, CARRIED, MOVER, RESTING = 0, 1, 2, 3, 4
"""The nth prop of a scene, while it is at rest, has the code RESTING + n."""
HIDDEN = -1


@dataclass(frozen=True)
class Moving:
    mesh: Mesh
    matrices: Array
    """Frames x joints x 4 x 4."""
    codes: Array
    """For each frame."""
    shaded: bool = True
    """A photo brings its own shading."""


@dataclass(frozen=True)
class Light:
    sun: Array
    """The direction towards it."""
    sunlight: Array
    skylight: Array
    lamp: Array
    """Its position."""
    lamplight: Array
    sky_brightness: float
    night: bool
