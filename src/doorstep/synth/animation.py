"""From a script's key frames to matrices for every frame."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from doorstep.core.arrays import Array
from doorstep.synth.geometry import UP, X, Y, Z, apply, mix, placement, ramp, turn, vector
from doorstep.synth.items import CARRIED, HIDDEN, PERSON, RESTING, Moving
from doorstep.synth.loads import Load
from doorstep.synth.poses import UPPER_BODY, Stance, body_rotations, grounded, overlay, reach
from doorstep.synth.script import Actor, Hold, Place, Prop, Span
from doorstep.synth.skeleton import JOINT, SIDES

_CURVE_RATE = 20
_TAKE_RATE = 30
_STRIDE_M = 1.35


def animate(
    actors: list[Actor], props: list[Prop], walks: list[Array | None], times: Array, eye: Array
) -> list[Moving]:
    """`walks` has a captured gait for each actor, or None for the one made in code. Cards face the `eye`."""
    bodies = {actor: _Body(actor, walk, times) for actor, walk in zip(actors, walks, strict=True)}
    carried = [_prop(prop, RESTING + n, bodies, times, eye) for n, prop in enumerate(props)]
    return carried + [body.finish(eye) for body in bodies.values()]


def _during(times: Array, span: Span, fade_s: float = 0.4) -> Array:
    return np.asarray(ramp(times, span[0] - fade_s, span[0]) * (1 - ramp(times, span[1], span[1] + fade_s)))


def _facing(eye: Array, position: Array, tilt: float) -> Array:
    """Turns a card to the camera, leaning back by a share of the camera's elevation."""
    x, y, z = (eye - position - 0.3 * UP).T
    return np.asarray(turn(Y, np.arctan2(x, z)) @ turn(X, -tilt * np.arctan2(y, np.hypot(x, z))))


class _Body:
    def __init__(self, actor: Actor, walk: Array | None, times: Array) -> None:
        self.actor, self.times = actor, times
        dice = actor.dice
        fine = np.arange(times[0] - 1, times[-1] + 1, 1 / _CURVE_RATE)
        curves = {
            name: gaussian_filter1d(np.interp(fine, *np.array(sorted(keys)).T), 2.5)
            for name, keys in actor.keys.items()
        }
        curves["speed"] = np.hypot(np.gradient(curves["x"]), np.gradient(curves["z"])) * _CURVE_RATE
        curves["phase"] = np.cumsum(curves["speed"] ** 0.6) / _CURVE_RATE / _STRIDE_M * 2 * np.pi
        for name in ("sway", "glance"):
            curves[name] = gaussian_filter1d(dice.normal(0, 5, len(fine)), 10) * curves["fidget"]
        at = {name: np.interp(times, fine, curve) for name, curve in curves.items()}

        self.position = vector(at["x"] + 0.03 * at["sway"], 0, at["z"])
        self.heading = at["heading"] + 0.15 * at["sway"]
        self.stance = Stance(
            at["phase"], at["speed"] / 1.3, at["bend"] + 0.05 * at["sway"], at["squat"], 0.5 * at["glance"]
        )
        self.present = (times >= actor.start_s) & (actor.stays | (times <= actor.time_s))
        self.rotations = body_rotations(self.stance)
        if walk is not None:
            frames, share = at["phase"] / (2 * np.pi) * len(walk), (1.5 * self.stance.pace).clip(0, 1)
            overlay(self.rotations, walk, frames, share * (1 - at["bend"]).clip(0, 1), list(JOINT.values()))
        for span, take in actor.gestures:
            overlay(self.rotations, take, (times - span[0]) * _TAKE_RATE, _during(times, span), UPPER_BODY)
        for span, target in actor.reaches:
            self.reach(actor.hand, target + 0.04 * vector(at["sway"], at["glance"], 0), _during(times, span))

    def reach(self, side: str, target: Array, share: Array) -> None:
        local = apply(turn(Y, -self.heading), target - self.position)
        reach(self.actor.figure.offsets, self.rotations, side, local, share)

    def carrying(self, load: Load) -> Array:
        """Where the bottom of a load is while it is carried."""
        width, height, depth = load.size
        joints, sign = grounded(self.actor.figure.offsets, self.rotations), SIDES[self.actor.hand]
        waist, lift = joints[:, JOINT["Spine1"]], self.actor.dice.uniform(-0.15, 0.12)
        if load.grip == "front":
            local = waist + vector(0, lift - height / 3, 0.2 + depth / 2)
        elif load.grip == "hip":
            local = waist + vector(sign * (0.15 + width / 2), lift - height / 2, 0.1)
        elif load.grip == "shoulder":
            local = joints[:, JOINT["Neck"]] + vector(sign * (0.1 + width / 2), 0, 0)
        else:
            local = waist + vector(sign * (0.22 + width / 3), -0.32 - height, 0.05 + 0.08 * np.sin(self.stance.phase))
        local[:, 1] = local[:, 1].clip(min=0.02)
        return np.asarray(self.position + apply(turn(Y, self.heading), local))

    def grasp(self, load: Load, bottom: Array, share: Array) -> None:
        width, height, _ = load.size
        for side in SIDES if load.grip == "front" else (self.actor.hand,):
            grip = (
                vector(0, height + 0.05, 0)
                if load.grip == "hang"
                else vector(SIDES[side] * width / 2, height / 4, -0.05)
            )
            self.reach(side, bottom + apply(turn(Y, self.heading), grip), share)

    def finish(self, eye: Array) -> Moving:
        figure, stance = self.actor.figure, self.stance
        codes = np.where(self.present, PERSON, HIDDEN)
        if figure.flat:
            mirror = np.where(np.sin(self.heading) > 0, 1, -1)
            height = (1 - 0.25 * stance.bend - 0.35 * stance.squat) * (1 + 0.02 * np.sin(2 * stance.phase))
            stretch = vector(mirror * (1 + 0.4 * stance.bend + 0.1 * np.sin(stance.phase)), height, 1)
            linear = _facing(eye, self.position, 0.3) @ turn(Z, 0.2 * stance.bend * mirror) * stretch[:, None]
            return Moving(figure.mesh, placement(self.position, linear)[:, None], codes, shaded=False)
        joints = grounded(figure.offsets, self.rotations)
        local = placement(joints - apply(self.rotations, figure.rest), self.rotations)
        return Moving(figure.mesh, placement(self.position, turn(Y, self.heading))[:, None] @ local, codes)


def _prop(prop: Prop, resting: int, bodies: dict[Actor, _Body], times: Array, eye: Array) -> Moving:
    first = prop.place or Place(np.zeros(3), 0)
    position, yaw = np.tile(first.position, (len(times), 1)), np.full(len(times), first.yaw)
    codes = np.full(len(times), resting)
    for hold in prop.holds:
        body = bodies[hold.actor]
        lifted = ramp(times, *hold.lift) if hold.lift else np.ones(len(times))
        position, yaw = mix(position, body.carrying(prop.load), lifted), mix(yaw, body.heading, lifted)
        codes = np.where(lifted > 0, np.where(body.present, CARRIED, HIDDEN), codes)
        if hold.drop and hold.to:
            down = ramp(times, *hold.drop)
            position = mix(position, hold.to.position[None], down) + hold.tossed * np.outer(2 * down * (1 - down), UP)
            yaw = mix(yaw, np.array([np.interp(hold.drop[0], times, body.heading) + hold.to.yaw]), down)
            codes = np.where(down >= 1, resting, codes)
        body.grasp(prop.load, position, _during(times, _in_hand(hold)))
    linear = _facing(eye, position, 0.8) if prop.load.flat else turn(Y, yaw)
    return Moving(prop.load.mesh, placement(position, linear)[:, None], codes, shaded=not prop.load.flat)


def _in_hand(hold: Hold) -> Span:
    forever = 1e6
    return hold.lift[0] - 0.1 if hold.lift else -forever, hold.drop[not hold.tossed] if hold.drop else forever
