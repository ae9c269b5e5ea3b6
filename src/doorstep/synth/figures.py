"""Bodies, dressed at random so that no outfit gives a class away."""

from dataclasses import dataclass, replace

import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.chance import Dice
from doorstep.synth.geometry import UP, swing
from doorstep.synth.library import Library
from doorstep.synth.meshes import Mesh, Part, Texture, blob, card
from doorstep.synth.paint import colour, wrapping
from doorstep.synth.skeleton import JOINT, PARENTS, PLAIN_OFFSETS, UPRIGHT, joint_positions, joints_named

_CHEST = joints_named("Spine", "Spine1", "Spine2", "Shoulder")
_SLEEVES = joints_named("Arm")
_TROUSERS = joints_named("Hips", "Leg")
_HIGH_VISIBILITY = ((0.15, 0.9, 0.8), (0.1, 0.45, 1.0))


@dataclass(frozen=True)
class Figure:
    mesh: Mesh
    offsets: Array
    """Each joint's place relative to its parent."""
    flat: bool = False
    """A real person's photo on a card, which has no joints."""

    @property
    def rest(self) -> Array:
        return np.asarray(joint_positions(self.offsets, UPRIGHT)[0])


def choose_figure(dice: Dice, library: Library, photographic: bool = False) -> Figure:
    if photographic:
        people = [each.bgra for each in library.real.cutouts["person"] if each.whole]
        standing = [each for each in people if each.shape[0] > max(130, 2.2 * each.shape[1])]
        if standing:
            photo = dice.pick(standing)
            mesh = [card(1.75 * photo.shape[1] / photo.shape[0], 1.75, Texture(photo))]
            return Figure(mesh, PLAIN_OFFSETS, flat=True)
    body = library.body(dice)
    if body:
        figure = Figure(body.mesh, np.array([node["translation"] for node in body.nodes[: len(JOINT)]]))
    else:
        figure = _mannequin(dice)
    size = dice.uniform(0.9, 1.07) if dice.chance(0.94) else dice.uniform(0.65, 0.85)
    mesh = _dressed(dice, figure, keep_clothes=body is not None and dice.chance(0.3))
    return Figure([part.moved(scale=size) for part in mesh], figure.offsets * size)


def _mannequin(dice: Dice) -> Figure:
    """A body of rounded shapes, one along each bone."""
    rest = Figure([], PLAIN_OFFSETS).rest
    skin = Texture.plain(np.array([0.55, 0.66, 0.86]) * dice.uniform(0.35, 1.05))
    shapes = [blob((0.17, 0.24, 0.2), skin, steps=6).moved(rest[JOINT["Head"]] + 0.08 * UP).bound(JOINT["Head"])]
    for joint, parent in enumerate(PARENTS[1:], start=1):
        bone = PLAIN_OFFSETS[joint]
        trunk = parent in joints_named("Hips", "Spine", "Spine1", "Spine2") and bone[0] == 0
        girth = (0.34, 0.22) if trunk else (0.15, 0.15) if parent in _TROUSERS else (0.09, 0.09)
        shape = blob((girth[0], np.linalg.norm(bone) + girth[1] / 2, girth[1]), skin, 0.7, steps=4)
        along = swing(UP, bone * np.sign(bone[1] or 1)).T
        shape = replace(shape, positions=shape.positions @ along, normals=shape.normals @ along)
        shapes.append(shape.moved(rest[parent] + bone / 2).bound(parent))
    return Figure(shapes, PLAIN_OFFSETS)


def _dressed(dice: Dice, figure: Figure, keep_clothes: bool) -> Mesh:
    top, trousers = colour(dice), colour(dice) * dice.uniform(0.4, 1)
    chest = np.array(dice.pick(_HIGH_VISIBILITY)) if dice.chance(0.15) else top if dice.chance(0.85) else colour(dice)
    padding = dice.uniform(0.01, 0.045) if dice.chance(0.55) else 0.0
    stripes, mottle = dice.pick((0, 0, 0, 0.5)), dice.pick((0.03, 0.1, 0.3))

    def dress(part: Part) -> Part:
        assert part.joints is not None and part.weights is not None
        dye, puff = np.zeros((len(part.positions), 4)), np.zeros((len(part.positions), 1))
        for joints, bgr, thick in ((_CHEST, chest, 1), (_SLEEVES, top, 0.5), (_TROUSERS, trousers, 0.4)):
            share = (np.isin(part.joints, joints) * part.weights).sum(axis=1, keepdims=True)
            dye += share * np.append(bgr, 0 if keep_clothes else 1)
            puff += share * thick * padding
        folds = np.sin(part.positions @ dice.normal(0, 25, (3, 1)))
        dye[:, :3] *= 1 + mottle * folds + stripes * np.sin(part.positions[:, 1:2] * 40)
        return replace(part, dye=dye, positions=part.positions + part.normals * puff)

    mesh = [dress(part) for part in figure.mesh]
    head, back = JOINT["Head"], JOINT["Spine2"]

    def wear(size: tuple[float, ...], joint: int, offset: tuple[float, ...], bgr: Array, soft: float = 1) -> None:
        shape = blob(size, Texture.of(wrapping(dice, bgr, 32)), soft, steps=6)
        mesh.append(shape.moved(figure.rest[joint] + offset).bound(joint))

    headwear = dice.weighted({"none": 5, "hood": 2, "cap": 2})
    if headwear == "hood":
        wear((0.24, 0.32, 0.26), head, (0, 0.06, -0.03), top)
    elif headwear == "cap":
        cap = colour(dice)
        wear((0.19, 0.15, 0.22), head, (0, 0.13, 0.01), cap)
        wear((0.16, 0.03, 0.2), head, (0, 0.11, 0.1), cap)
    if dice.chance(0.15):
        wear((0.38 + padding, dice.uniform(0.4, 0.8), 0.3 + padding), 0, (0, -0.08, 0.03), top, 0.6)
    if dice.chance(0.12):
        wear((0.3, 0.42, 0.2), back, (0, 0.02, -0.17), colour(dice), 0.5)
    return mesh
