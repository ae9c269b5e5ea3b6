"""Centroid tracks, and the two triggers that make one a motion event (delivery paper, section 3.2.1)."""

import math
from dataclasses import dataclass, field

import numpy as np

from doorstep.core.boxes import Box

_ACTIVE_S = 0.55
# As shares of the picture's diagonal: how far a centroid must spread, and how far it may always jump.
_LEAST_SPREAD = 0.012
_LEAST_GATE = 0.04
_LOST_AFTER_S = 0.7
# A track that never triggers, such as a flag's, remembers only this many steps.
_MOST_STEPS = 25


@dataclass(eq=False)
class Track:
    steps: list[tuple[float, Box]] = field(default_factory=list)
    """The latest times and boxes."""
    triggered: bool = False

    @property
    def last_s(self) -> float:
        return self.steps[-1][0]

    @property
    def box(self) -> Box:
        return self.steps[-1][1]

    @property
    def active_s(self) -> float:
        return self.last_s - self.steps[0][0]

    @property
    def spread(self) -> float:
        """The standard deviation of the centroid. Someone who walks at the lens moves only their edges."""
        edges = np.array([box for _, box in self.steps])
        centroid = (edges[:, :2] + edges[:, 2:]) / 2
        return math.sqrt(centroid.var(axis=0).sum() + (edges[:, 3] - edges[:, 1]).var() / 16)


class CentroidTracker:
    def __init__(self, size_wh: tuple[int, int]) -> None:
        self._diagonal = math.hypot(*size_wh)
        self._tracks: list[Track] = []

    @property
    def undecided_since_s(self) -> float:
        """No visit that these tracks have yet to start begins before this."""
        return min((each.last_s if each.triggered else each.steps[0][0] for each in self._tracks), default=math.inf)

    def update(self, time_s: float, blobs: list[Box]) -> list[Track]:
        """Give each blob to the nearest free track, or to a new one. Returns the tracks seen in this frame."""
        owners: dict[int, Track] = {}
        taken: set[Track] = set()
        for track, index in self._pairs(blobs):
            if index not in owners and track not in taken:
                owners[index] = track
                taken.add(track)
        seen = [owners.get(index) or Track() for index in range(len(blobs))]
        for track, blob in zip(seen, blobs, strict=True):
            track.steps = [*track.steps[1 - _MOST_STEPS :], (time_s, blob)]
            if not track.triggered and track.active_s >= _ACTIVE_S:
                track.triggered = track.spread >= _LEAST_SPREAD * self._diagonal
        self._tracks = seen + [t for t in self._tracks if 0 < time_s - t.last_s <= _LOST_AFTER_S]
        return seen

    def _pairs(self, blobs: list[Box]) -> list[tuple[Track, int]]:
        """Each track with the index of each blob within its reach, the closest first. Snow makes thousands of pairs."""
        if not (self._tracks and blobs):
            return []
        old = np.array([(*each.box.centre, each.box.side) for each in self._tracks]).T[:, :, None]
        new = np.array([(*each.centre, each.side) for each in blobs]).T[:, None]
        distances = np.hypot(*(old[:2] - new[:2]))
        near = distances <= np.maximum(_LEAST_GATE * self._diagonal, 0.45 * (old[2] + new[2]))
        pairs = np.argwhere(near)[distances[near].argsort(kind="stable")]
        return [(self._tracks[track], index) for track, index in pairs.tolist()]
