"""Tracking people by where they are and how they look, as DeepSORT does. Colours stand in for its embedding."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

from doorstep.core.arrays import Array, Image
from doorstep.core.boxes import Box
from doorstep.core.pictures import size_wh
from doorstep.training.labelling.tracks import PersonTrack

# Long enough for a stoop below the frame.
_LOST_AFTER_S = 5.0
# How far someone gets, in their own height: at once, since boxes jump, and in each second.
_JUMP, _PACE = 0.4, 1.2
# Beyond this distance of looks, two people are one only if they stand in the same place. A back and a front differ.
_UNLIKE = 0.7
_LOOKS_WEIGHT = 2.0
_NEVER = 1e3
_LEAST_LOOKS = 2


class Person(NamedTuple):
    box: Box
    """In shares of the picture."""
    looks: Array

    @classmethod
    def seen(cls, image: Image, box: Box) -> "Person":
        """Their looks are a colour histogram of head, trunk and legs, without the box's sides."""
        body = cv2.cvtColor(cv2.resize(image[box.slices], (24, 48))[:, 4:-4], cv2.COLOR_BGR2Lab)
        counts = np.concatenate(
            [cv2.calcHist([part], [0, 1, 2], None, [5, 7, 7], [0, 256] * 3).ravel() for part in np.split(body, 3)]
        )
        width, height = size_wh(image)
        return cls(box.scaled(1 / width, 1 / height), counts / counts.sum())


@dataclass
class _Followed:
    track: PersonTrack
    looks: Array

    def cost(self, time_s: float, person: Person) -> float:
        last, waited_s = self.track.boxes[-1], time_s - self.track.times[-1]
        moved = math.dist(last.centre, person.box.centre) / max(last.side, person.box.side)
        unlike = math.sqrt(max(0, 1 - np.sqrt(self.looks * person.looks).sum()))  # Hellinger's distance
        reach = _JUMP if unlike > _UNLIKE else _JUMP + _PACE * waited_s
        return moved + _LOOKS_WEIGHT * unlike if moved <= reach else _NEVER


def track_people(sightings: Iterable[tuple[float, list[Person]]]) -> list[PersonTrack]:
    """From the people in each frame, in order of time. Someone who is seen only once makes no track."""
    tracks: list[PersonTrack] = []
    followed: list[_Followed] = []
    for time_s, people in sightings:
        followed = [each for each in followed if time_s - each.track.times[-1] <= _LOST_AFTER_S]
        costs = np.array([[each.cost(time_s, person) for each in followed] for person in people])
        costs = costs.reshape(len(people), len(followed))
        owners = {p: followed[f] for p, f in zip(*linear_sum_assignment(costs), strict=True) if costs[p, f] < _NEVER}
        for index, person in enumerate(people):
            if not (owner := owners.get(index)):
                followed.append(owner := _Followed(PersonTrack([], []), person.looks))
                tracks.append(owner.track)
            owner.track.times.append(time_s)
            owner.track.boxes.append(person.box)
            owner.looks = (owner.looks + person.looks) / 2
    return [track for track in tracks if len(track.times) >= _LEAST_LOOKS]
