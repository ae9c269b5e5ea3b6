"""What people do and when, as key frames. Stories are written with these verbs."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.chance import Dice
from doorstep.synth.figures import Figure
from doorstep.synth.geometry import bearing, unit
from doorstep.synth.loads import Load

Span = tuple[float, float]


class Place(NamedTuple):
    position: Array
    yaw: float


@dataclass
class Hold:
    """One spell in someone's hands. It has no `lift` if they come with it, and no `drop` if they leave with it."""

    actor: Actor
    lift: Span | None = None
    drop: Span | None = None
    to: Place | None = None
    tossed: bool = False


@dataclass(eq=False)
class Prop:
    load: Load
    place: Place | None = None
    """Where it rests at first, if it does."""
    holds: list[Hold] = field(default_factory=list)

    @property
    def last_place(self) -> Place | None:
        return self.holds[-1].to if self.holds else self.place


class Actor:
    """Each verb starts where the last one ended, and moves the actor's own clock on."""

    def __init__(self, dice: Dice, figure: Figure, position: Array, time_s: float) -> None:
        self.dice, self.figure = dice, figure
        self.position, self.time_s = position, time_s
        self.origin, self.start_s = position, time_s
        self.stays = False
        """Whether they remain in the picture after their last verb."""
        self.waits_in_view = True
        """Whether they stand there before and after, if their way starts or ends in the picture."""
        self.speed = dice.uniform(0.8, 1.6) if dice.chance(0.88) else dice.uniform(2, 3)
        self.hand = dice.pick(("Left", "Right"))
        self.keys: dict[str, list[tuple[float, float]]] = defaultdict(list)
        self.gestures: list[tuple[Span, Array]] = []
        self.reaches: list[tuple[Span, Array]] = []
        self._heading: float | None = None
        self._key(x=position[0], z=position[2], bend=0, squat=0, fidget=1)

    def face(self, target: Array, seconds: float = 0.4) -> None:
        x, _, z = target - self.position
        heading = math.atan2(x, z)
        if self._heading is not None:
            self._key(heading=self._heading)
            heading = self._heading + math.remainder(heading - self._heading, math.tau)
        self._heading = heading
        self.keys["heading"].append((self.time_s + seconds, heading))

    def walk(self, *points: Array, backwards: bool = False) -> None:
        for point in points:
            seconds = max(0.45, float(np.linalg.norm(point - self.position)) / self.speed)
            if not backwards:
                self.face(point)
            self._key(x=self.position[0], z=self.position[2])
            self.position, self.time_s = point, self.time_s + seconds
            self._key(x=point[0], z=point[2])

    def approach(self, target: Array, distance: float = 0.5) -> None:
        ground = target * (1, 0, 1)
        angle = math.atan2(*unit(self.position - ground)[::2]) + self.dice.normal(0, 0.5)
        self.walk(ground + distance * bearing(angle))
        self.face(target)
        self.time_s += 0.4

    def wait(self, seconds: float, gesture: Array | None = None, motionless: bool = False) -> None:
        if gesture is not None:
            self.gestures.append(((self.time_s, self.time_s + seconds), gesture))
        self._key(fidget=0.03 if motionless else 1)
        self.time_s += seconds
        self._key(fidget=0.03 if motionless else 1)

    def touch(self, target: Array, seconds: float) -> None:
        self.reaches.append(((self.time_s, self.time_s + seconds), target))
        self.time_s += seconds

    def stoop(self, height: float, seconds: float | None = None) -> Span:
        """Go down until the hands can reach a height, from the knees, from the hips or from both."""
        depth, knees = float(np.clip((0.85 - height) / 0.7, 0.05, 1)), self.dice.random()
        return self.pose(depth * (1.5 - 0.85 * knees), depth * (0.12 + 0.85 * knees), seconds)

    def rise(self) -> Span:
        return self.pose(0, 0)

    def pose(self, bend: float, squat: float, seconds: float | None = None) -> Span:
        start_s = self.time_s
        self._key(bend=self.keys["bend"][-1][1], squat=self.keys["squat"][-1][1])
        self.time_s += seconds or self.dice.uniform(0.45, 1.1)
        self._key(bend=bend, squat=squat)
        return start_s, self.time_s

    def carry(self, prop: Prop) -> None:
        prop.holds.append(Hold(self))

    def put(self, prop: Prop, place: Place) -> float:
        """Set a thing down. Returns when it comes to rest."""
        hold = prop.holds[-1]
        hold.drop, hold.to = self.stoop(self._handle_height(prop, place)), place
        self.wait(self.dice.uniform(0.1, 0.7))
        self.rise()
        return hold.drop[1]

    def toss(self, prop: Prop, place: Place) -> float:
        hold = prop.holds[-1]
        self.pose(self.dice.uniform(0.1, 0.5), 0.1, 0.3)
        hold.drop, hold.to, hold.tossed = (self.time_s, self.time_s + 0.6), place, True
        self.rise()
        return hold.drop[1]

    def take(self, prop: Prop) -> float:
        """Lift a thing. Returns when it leaves its place."""
        assert prop.last_place is not None
        self.stoop(self._handle_height(prop, prop.last_place))
        self.wait(self.dice.uniform(0.1, 0.7))
        lift = self.rise()
        prop.holds.append(Hold(self, lift))
        return lift[0]

    def _handle_height(self, prop: Prop, place: Place) -> float:
        return float(place.position[1] + prop.load.size[1] * (1.1 if prop.load.grip == "hang" else 0.5))

    def _key(self, **values: float) -> None:
        for channel, value in values.items():
            self.keys[channel].append((self.time_s, value))
