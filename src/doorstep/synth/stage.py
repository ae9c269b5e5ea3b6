"""The ground that a story plays on: the spot by the door, the ways to it, and the cast so far."""

import math

import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.chance import Dice
from doorstep.core.events import Label
from doorstep.synth.camera import Camera
from doorstep.synth.figures import choose_figure
from doorstep.synth.geometry import UP, bearing, vector
from doorstep.synth.library import Library
from doorstep.synth.loads import Load, choose_load
from doorstep.synth.script import Actor, Place, Prop

_GESTURES = ("Confused", "Greeting", "Idle_Listening", "Idle_Talking_Loop", "Idle_Torch_Loop", "Interact")
_FARTHEST_SPOT_M = {"doorbell": 3.2, "porch": 6.0, "yard": 13.0}


class Stage:
    def __init__(self, dice: Dice, library: Library, camera: Camera, composite: bool, home: Dice) -> None:
        """`home` decides what stays the same from one visit to the next. In a lone scene it is `dice`."""
        self.dice, self.library, self.camera, self.composite = dice, library, camera, composite
        self.actors: list[Actor] = []
        self.props: list[Prop] = []
        self.events: list[tuple[Label, float, Prop]] = []
        self.wants: set[str] = set()
        """The extras that the story can't do without."""
        self.spot = self._choose_spot(home)
        if home is not dice:
            self.spot = self.spot + dice.normal(0, 0.12, 3) * (1, 0, 1)
        if not composite and camera.sees(self.spot) and dice.chance(0.15):
            self.spot = self.spot + dice.uniform(0.15, 0.6) * UP  # a step, a bench or a table
        self.street = self.way_out()

    @property
    def door(self) -> Array:
        """Out of view, where residents come from and go to."""
        if self.camera.view == "doorbell":
            return vector(math.copysign(0.7, self.spot[0]), 0, -0.5)
        return self.way_out()

    def way_out(self, start: Array | None = None, angle: float | None = None) -> Array:
        """A point where someone who walks from the spot is out of sight, or far away."""
        start = self.spot * (1, 0, 1) if start is None else start
        if angle is None:
            angle = self.dice.normal(0, 0.7) if self.camera.view == "doorbell" else self.dice.uniform(0, math.tau)
        for distance in np.arange(1.5, self.dice.uniform(5, 8), 0.5):
            point = start + distance * bearing(angle)
            if not any(self.camera.sees(point + height * UP, -0.08) for height in (0, 0.9, 1.8)):
                break
        return np.asarray(point)

    def enter(self, position: Array, time_s: float = 0.0) -> Actor:
        figure = choose_figure(self.dice, self.library, self.composite and self.dice.chance(0.22))
        self.actors.append(Actor(self.dice, figure, position, time_s))
        return self.actors[-1]

    def leave(self, actor: Actor) -> None:
        if self.dice.chance(0.3):
            actor.walk(actor.position + 0.15 * (self.street - actor.position), backwards=True)
        goal = self.street if self.dice.chance(0.65) else self.way_out()
        if self.dice.chance(0.4):
            actor.walk((actor.position + goal) / 2 + self.dice.normal(0, 0.4, 3) * (1, 0, 1))
        actor.walk(goal)

    def place(self, beside: float = 0.0) -> Place:
        """At the spot, or a given distance to one side of it."""
        return Place(self.spot + vector(beside, 0, self.dice.normal(0, 0.05)), self.dice.normal(0, 0.4))

    def prop(self, place: Place | None = None, load: Load | None = None) -> Prop:
        self.props.append(Prop(load or choose_load(self.dice, self.library, self.composite), place))
        return self.props[-1]

    def carried_by(self, actor: Actor, load: Load | None = None) -> Prop:
        actor.carry(prop := self.prop(load=load))
        return prop

    def gesture(self) -> Array | None:
        return self.library.take(self.dice, *(f"m2m_{name}" for name in _GESTURES))

    def _choose_spot(self, dice: Dice) -> Array:
        camera = self.camera
        below_frame = camera.view == "doorbell" and dice.chance(0.6)
        for _ in range(0 if below_frame else 30):
            point = camera.ground(dice.uniform(0.12, 0.88), dice.uniform(0.35, 0.95))
            if point is not None and point[2] > 0.4 and np.linalg.norm(point) < _FARTHEST_SPOT_M[camera.view]:
                return point
        ahead = dice.uniform(0.35, 1.2) if camera.view == "doorbell" else 3.5 * camera.eye[1]
        return ahead * vector(dice.uniform(-0.6, 0.6), 0, 1)
