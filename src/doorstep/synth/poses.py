"""Posing a body for every frame at once: gait, stooping, captured gestures, and hands that reach."""

from dataclasses import dataclass

import numpy as np

from doorstep.core.arrays import Array
from doorstep.synth.geometry import X, Y, apply, mix, mix_rotations, swing, turn, unit, vector
from doorstep.synth.skeleton import JOINT, SIDES, UPRIGHT, joint_positions, joints_named

UPPER_BODY = joints_named("Spine1", "Spine2", "Neck", "Head", "Shoulder", "Arm", "Hand", "Middle1")
_FEET = joints_named("Foot", "ToeBase")


@dataclass(frozen=True)
class Stance:
    """One value for each frame."""

    phase: Array
    """Of the gait, in radians."""
    pace: Array
    """0 standing, 1 walking, about 2 running."""
    bend: Array
    """The trunk's angle from upright."""
    squat: Array
    """0 with straight legs, 1 on the heels."""
    twist: Array
    """How far the head is turned."""


def body_rotations(stance: Stance) -> Array:
    """Frames x joints x 3 x 3, for a body that faces +Z."""
    rotations = np.repeat(UPRIGHT, len(stance.phase), axis=0)
    stride, lean = 0.38 * stance.pace**0.7, stance.bend + 0.06 * stance.pace**2
    spine = {"Hips": 0.55, "Spine": 0.8, "Spine1": 0.95, "Spine2": 1.05, "Neck": 1.0, "Head": 0.8}
    for height, (name, share) in enumerate(spine.items()):
        rotations[:, JOINT[name]] = turn(X, share * lean) @ turn(Y, stance.twist * height / 5)
    for side, sign in SIDES.items():
        forward, lifted = sign * np.sin(stance.phase), np.maximum(0, sign * np.cos(stance.phase + 0.5))
        thigh = stride * (forward + 0.2) + (1.7 + 0.2 * sign) * stance.squat + 0.12 * stance.bend
        knee = stride * (0.25 + 2.3 * lifted**2) + 2.35 * stance.squat + 0.1 * stance.bend
        spread = turn(Y, sign * (0.08 + 0.3 * stance.squat))
        rotations[:, JOINT[f"{side}UpLeg"]] = spread @ turn(X, -thigh)
        rotations[:, JOINT[f"{side}Leg"]] = spread @ turn(X, knee - thigh)
        rotations[:, JOINT[f"{side}Foot"]] = spread @ turn(X, (knee - thigh) * 0.6 * stance.pace.clip(0, 1))
        rotations[:, JOINT[f"{side}ToeBase"]] = rotations[:, JOINT[f"{side}Foot"]]
        rotations[:, JOINT[f"{side}Shoulder"]] = rotations[:, JOINT["Spine2"]]
        upper = -0.9 * stride * forward + 0.2 * stance.squat
        lower = upper + 0.3 + 0.3 * stance.pace**2 + 0.7 * stance.squat
        _point_arm(rotations, side, *(vector(0.16 * sign, -np.cos(a), np.sin(a)) for a in (upper, lower)))
    return rotations


def overlay(rotations: Array, take: Array, frames: Array, share: Array, joints: list[int]) -> None:
    """Blend in a captured take, which loops."""
    captured = take[frames.astype(int) % len(take)]
    rotations[:, joints] = mix_rotations(rotations[:, joints], captured[:, joints], share)


def grounded(offsets: Array, rotations: Array) -> Array:
    """The joints' positions, with the lowest foot on the ground and the feet around the origin."""
    positions = joint_positions(offsets, rotations)
    rest = joint_positions(offsets, UPRIGHT)[0, _FEET]
    shift = (positions[:, _FEET] - rest).mean(axis=1)
    shift[:, 1] = (positions[:, _FEET, 1] - rest[:, 1]).min(axis=1)
    return np.asarray(positions - shift[:, None])


def reach(offsets: Array, rotations: Array, side: str, target: Array, share: Array) -> None:
    """Move a hand towards a target, by two-bone inverse kinematics with the elbow down and out."""
    positions = grounded(offsets, rotations)
    shoulder, elbow, wrist = (positions[:, JOINT[side + name]] for name in ("Arm", "ForeArm", "Hand"))
    line = mix(wrist, target, share) - shoulder
    upper, lower = (np.linalg.norm(offsets[JOINT[side + name]]) for name in ("ForeArm", "Hand"))
    length = np.linalg.norm(line, axis=1, keepdims=True).clip(0.1, 0.995 * (upper + lower))
    along = unit(line)
    hint = mix(unit(elbow - (shoulder + wrist) / 2), vector(0.6 * SIDES[side], -0.6, -0.6)[None], share)
    outward = unit(hint - along * (hint * along).sum(axis=1, keepdims=True))
    cos = ((upper**2 + length**2 - lower**2) / (2 * upper * length)).clip(-1, 1)
    to_elbow = upper * (cos * along + np.sqrt(1 - cos**2) * outward)
    _point_arm(rotations, side, to_elbow, along * length - to_elbow)


def _point_arm(rotations: Array, side: str, upper: Array, lower: Array) -> None:
    straight = vector(SIDES[side], 0, 0)
    rotations[:, JOINT[f"{side}Arm"]] = arm = swing(straight, upper)
    hand = swing(apply(arm, straight), lower) @ arm
    for name in ("ForeArm", "Hand", "HandMiddle1"):
        rotations[:, JOINT[side + name]] = hand
