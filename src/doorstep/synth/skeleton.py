"""The 24 joints that every body has. At rest it stands in a T, facing +Z, and no joint is rotated."""

import re
from pathlib import Path

import numpy as np

from doorstep.core.arrays import Array
from doorstep.synth.geometry import X, Y, Z, apply, turn

_TRUNK = (
    ("Hips", "", (0, 0.98, 0)),
    ("Spine", "Hips", (0, 0.04, 0)),
    ("Spine1", "Spine", (0, 0.08, 0)),
    ("Spine2", "Spine1", (0, 0.1, 0)),
    ("Neck", "Spine2", (0, 0.27, 0.03)),
    ("Head", "Neck", (0, 0.09, 0.02)),
)
_LIMBS = (
    ("{}Shoulder", "Spine2", (0.03, 0.22, 0.02)),
    ("{}Arm", "{}Shoulder", (0.15, -0.02, 0)),
    ("{}ForeArm", "{}Arm", (0.27, 0, 0)),
    ("{}Hand", "{}ForeArm", (0.24, 0, 0)),
    ("{}HandMiddle1", "{}Hand", (0.08, 0, 0)),
    ("{}UpLeg", "Hips", (0.09, -0.06, 0)),
    ("{}Leg", "{}UpLeg", (0, -0.42, 0)),
    ("{}Foot", "{}Leg", (0, -0.41, 0)),
    ("{}ToeBase", "{}Foot", (0, -0.06, 0.14)),
)
SIDES = {"Left": 1, "Right": -1}
_TABLE = _TRUNK + tuple(
    (name.format(side), parent.format(side), (sign * x, y, z))
    for side, sign in SIDES.items()
    for name, parent, (x, y, z) in _LIMBS
)
JOINT = {name: index for index, (name, _, _) in enumerate(_TABLE)}
PARENTS = [JOINT.get(parent, -1) for _, parent, _ in _TABLE]
PLAIN_OFFSETS = np.array([offset for _, _, offset in _TABLE], float)
"""Each joint's place relative to its parent, for the figure that is made in code."""
UPRIGHT = np.tile(np.eye(3), (1, len(JOINT), 1, 1))


def joints_named(*endings: str) -> list[int]:
    return [index for name, index in JOINT.items() if name.endswith(endings)]


def joint_positions(offsets: Array, rotations: Array) -> Array:
    """Frames x joints x 3, from the joints' world rotations."""
    positions = np.empty((*rotations.shape[:2], 3))
    positions[:, 0] = offsets[0]
    for joint, parent in enumerate(PARENTS[1:], start=1):
        positions[:, joint] = positions[:, parent] + apply(rotations[:, parent], offsets[joint])
    return positions


def read_take(path: Path) -> Array:
    """Frames x joints x 3 x 3: the world rotations in a BVH file on this skeleton, facing +Z on average."""
    hierarchy, motion = path.read_text().split("MOTION")
    order = re.findall(r"(?:ROOT|JOINT)\s+(\w+)", hierarchy)
    angles = np.radians(np.loadtxt(motion.strip().splitlines()[2:])[:, 3:]).reshape(-1, len(order), 3)
    z, x, y = angles[:, [order.index(name) for name in JOINT]].transpose(2, 0, 1)
    rotations = turn(Z, z) @ turn(X, x) @ turn(Y, y)
    for joint, parent in enumerate(PARENTS[1:], start=1):
        rotations[:, joint] = rotations[:, parent] @ rotations[:, joint]
    left = rotations[:, JOINT["Spine2"], :, 0].mean(axis=0)
    return np.asarray(turn(Y, np.arctan2(left[2], left[0])) @ rotations)
