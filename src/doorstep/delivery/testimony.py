"""What the witnesses said about one verdict. It is stored with the event, so that a camera can learn from it."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from doorstep.core.events import DELIVERY, PICKUP

PerClass = tuple[float, float, float]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class SeenChange(Record):
    event: int = Field(ge=DELIVERY, le=PICKUP)
    log_odds: float
    place: tuple[float, float]
    """Its middle, in shares of the picture's width and height."""


class Testimony(Record):
    version: Literal[1] = 1
    evidence: PerClass
    """As the model fused it, before anything that the camera has learnt."""
    action: PerClass
    """The action network's logits."""
    carried: tuple[float, float] = (0, 0)
    """The log odds of a delivery and of a pickup, by the visitor's hands. They are read only if the floor is hidden."""
    floor: float
    """From 0, where the floor is out of view, to 1."""
    change: SeenChange | None = None
