"""Visits: the tracks of one stay in front of the camera, merged."""

from dataclasses import dataclass, field

from doorstep.core.boxes import Box
from doorstep.motion.tracks import Track

QUIET_S = 3.0
"""A visit may end after this long without movement. It bridges a stoop below the frame."""
# Two boxes are one stay if the gap between them is under this share of the smaller one's side.
_NEAR = 0.5
# Movers under this share of a visit's tallest don't keep it open: they are far away by now, or are leaves.
_NOTABLE = 0.4


@dataclass(eq=False)
class Visit:
    boxes: dict[float, list[Box]] = field(default_factory=dict)
    """Its movers' boxes at each time that any moved."""
    tracks: list[Track] = field(default_factory=list)
    held_until_s: float = 0.0
    """Set by whoever knows that the visitor is still there, though nothing moves."""

    tallest: float = 0.0
    latest: tuple[float, Box] = (0.0, Box(0, 0, 0, 0))
    """The last time that a notable mover was seen, and where."""

    @property
    def start_s(self) -> float:
        return min(self.boxes)

    @property
    def end_s(self) -> float:
        return max(self.boxes)

    @property
    def path(self) -> list[tuple[float, Box]]:
        """At each time, one box around the largest mover and whatever is close to it."""
        path = []
        for time_s, boxes in sorted(self.boxes.items()):
            main = max(boxes, key=lambda box: box.area)
            path.append((time_s, Box.enclosing(box for box in boxes if box.gap(main) <= main.side / 4)))
        return path

    @property
    def thumbnail(self) -> Box:
        """The paper's thumbnail: one fixed square over the region where the blobs were."""
        region = Box.enclosing(self.every_box)
        return Box.square(region.centre, region.side)

    @property
    def every_box(self) -> list[Box]:
        return [box for boxes in self.boxes.values() for box in boxes]

    def _add(self, time_s: float, box: Box) -> None:
        self.boxes.setdefault(time_s, []).append(box)
        self.tallest = max(self.tallest, box.height)
        notable = [each for each in (self.latest, (time_s, box)) if each[1].height >= _NOTABLE * self.tallest]
        self.latest = max(notable, key=lambda each: (each[0], each[1].height))


class Visits:
    """The visits that are open. Each follows its own tracks, however busy the rest of the scene is."""

    def __init__(self) -> None:
        self.open: list[Visit] = []

    def update(self, time_s: float, seen: list[Track]) -> None:
        for visit in self.open:
            end_s = visit.end_s
            visit.tracks = [track for track in visit.tracks if end_s - track.last_s <= QUIET_S]
        for track in seen:
            own = next((visit for visit in self.open if track in visit.tracks), None)
            if own:
                own._add(time_s, track.box)
            if not track.triggered:
                continue
            if not own:
                own = Visit(tracks=[track])
                for step in track.steps:
                    own._add(*step)
                self.open.append(own)
                for other in self._near(track.steps[0][1], but=own):
                    own = self._merge(own, other)
            for other in self._near(track.box, but=own):
                own = self._merge(own, other)

    def quiet(self, time_s: float) -> list[Visit]:
        return [visit for visit in self.open if time_s >= max(visit.latest[0] + QUIET_S, visit.held_until_s)]

    def close(self, visit: Visit) -> None:
        self.open.remove(visit)
        for track in visit.tracks:  # Those that go on must trigger again, from here.
            track.steps, track.triggered = track.steps[-1:], False

    def _near(self, box: Box, but: Visit) -> list[Visit]:
        x0, y0, x1, y1 = box.padded(_NEAR * box.side + 1)

        def touches(other: Box) -> bool:
            # The first test only saves time, in snow.
            around = other.x1 > x0 and other.x0 < x1 and other.y1 > y0 and other.y0 < y1
            return around and box.gap(other) <= _NEAR * min(box.side, other.side)

        return [visit for visit in self.open if visit is not but and any(touches(t.box) for t in visit.tracks)]

    def _merge(self, a: Visit, b: Visit) -> Visit:
        """The visit that began first lives on."""
        first, second = sorted((a, b), key=lambda visit: visit.start_s)
        for time_s, boxes in second.boxes.items():
            for box in boxes:
                first._add(time_s, box)
        first.tracks += second.tracks
        self.open.remove(second)
        return first
