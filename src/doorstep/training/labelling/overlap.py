"""Labelling motion events from people's tracks (delivery paper, equation 7).

    IoU_t = T(m and t) / T(m or t),    IoU_s = A(m and t) / A(m or t)

A labelled event tags the track of whoever was closest to the camera then. The motion events that overlap that track
enough, both in time and in space, take its tag.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from doorstep.core.boxes import Box
from doorstep.core.events import Label
from doorstep.datasets.manifest import LABEL_SLACK_S, TrueEvent
from doorstep.delivery.footage import Footage
from doorstep.tiny.boxes import iou
from doorstep.training.labelling.tracks import PersonTrack

# The paper doesn't give its two thresholds. These are low, since motion includes shadows, doors and companions.
_LEAST_TEMPORAL_IOU, _LEAST_SPATIAL_IOU = 0.3, 0.2
_STOOP_S = 2.5  # Whoever puts a parcel down may be below the frame for this long before and after.


class Extent(NamedTuple):
    start_s: float
    end_s: float
    region: Box
    """In shares of the picture."""

    @classmethod
    def of_visit(cls, footage: Footage) -> "Extent":
        visit, (width, height) = footage.visit, footage.size_wh
        return cls(visit.start_s, visit.end_s, Box.enclosing(visit.every_box).scaled(1 / width, 1 / height))

    @classmethod
    def of_track(cls, track: PersonTrack) -> "Extent":
        return cls(track.times[0], track.times[-1], Box.enclosing(track.boxes))

    def spans(self, time_s: float) -> bool:
        return self.start_s - LABEL_SLACK_S <= time_s <= self.end_s + LABEL_SLACK_S

    def ious(self, other: "Extent") -> tuple[float, float]:
        """Temporal and spatial."""
        common_s = min(self.end_s, other.end_s) - max(self.start_s, other.start_s)
        either_s = max(self.end_s, other.end_s) - min(self.start_s, other.start_s)
        spatial = iou(np.array([self.region]), np.array([other.region])).item()
        return common_s / either_s if common_s > 0 else 0.0, spatial

    def matches(self, track: PersonTrack) -> bool:
        temporal, spatial = self.ious(Extent.of_track(track))
        return temporal >= _LEAST_TEMPORAL_IOU and spatial >= _LEAST_SPATIAL_IOU


def label_visits(visits: list[Extent], tracks: list[PersonTrack], events: Sequence[TrueEvent]) -> list[Label]:
    """`unsure` is for a visit that would mislead: one with two kinds of event, or with half of one.

    An event whose track matches no visit, or that has no track, goes to the largest visit that spans its time.
    """
    kinds: list[set[Label]] = [set() for _ in visits]
    doubtful = set()
    for event in events:
        track = _closest(tracks, event.time_s)
        matching = {n for n, visit in enumerate(visits) if track and visit.matches(track)}
        spanning = [n for n, visit in enumerate(visits) if visit.spans(event.time_s)]
        for n in matching.intersection(spanning) or sorted(spanning, key=lambda n: -visits[n].region.area)[:1]:
            kinds[n].add(event.label)
        doubtful |= matching
    return [
        next(iter(own)) if len(own) == 1 else "unsure" if own or n in doubtful else "other"
        for n, own in enumerate(kinds)
    ]


def _closest(tracks: list[PersonTrack], time_s: float) -> PersonTrack | None:
    sightings = [
        (box.area, track)
        for track in tracks
        for seen_s, box in zip(track.times, track.boxes, strict=True)
        if abs(seen_s - time_s) <= _STOOP_S
    ]
    return max(sightings, key=lambda each: each[0])[1] if sightings else None
