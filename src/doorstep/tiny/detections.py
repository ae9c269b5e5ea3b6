"""What `spot` reports."""

from dataclasses import dataclass

from doorstep.core.arrays import Array


@dataclass(frozen=True, eq=False)
class Detections:
    """The objects in one frame. Each array has a row for each object."""

    frame: int
    """Counts every frame of the source from 1."""
    time_s: float
    xyxy: Array
    """Left, top, right and bottom, in pixels of the upright source picture."""
    scores: Array
    track_ids: Array
    labels: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.scores)
