"""What a scan finds."""

import json
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

Label = Literal["other", "delivery", "pickup", "unsure"]

CLASSES: tuple[Label, ...] = ("other", "delivery", "pickup")
"""The order of every evidence vector."""
OTHER, DELIVERY, PICKUP = range(3)
BACKWARDS = [OTHER, PICKUP, DELIVERY]
"""What each class becomes when time runs backwards."""
ALERTS = CLASSES[1:]


@dataclass(frozen=True)
class Event:
    """A delivery, a pickup, or a visit that was something else or is unsure.

    Times are seconds from the video's first frame. `start_s` and `end_s` span the visit.
    """

    id: str
    visit_id: str
    source: str
    label: Label
    start_s: float
    end_s: float
    time_s: float
    probability: float
    """Of the label or, when unsure, of the likeliest class."""
    uncertainty: float
    box_xywh: tuple[int, int, int, int] | None
    """The parcel, in pixels of the upright source picture. None if no parcel was seen at rest."""

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> "Event":
        """From parsed JSON, which has turned the box into a list."""
        event = cls(**fields)
        return replace(event, box_xywh=tuple(fields["box_xywh"])) if event.box_xywh else event

    def to_json(self) -> str:
        return json.dumps(asdict(self))
