"""What a tiny-object model needs besides its weights. A recipe sets these, and the model's card carries them."""

import math
from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat

from doorstep.core.sections import Section

Share = Annotated[float, Field(ge=0, le=1)]


class Look(Section):
    """The training footage, in grey levels, at the size at which the network sees it."""

    least_contrast: PositiveFloat
    """The standard deviation of its flattest pictures."""
    difference: PositiveFloat
    """The usual mean difference between a frame and the ones that it is compared with."""


class Viewing(Section):
    """How frames become the network's input."""

    gap_s: PositiveFloat
    """The time from a frame to the two that it is compared with."""
    background_s: NonNegativeFloat = 0
    """How far back the background looks. With 0 it is the median of the three frames."""
    register_frames: bool = False
    """Undo the camera's moves."""
    pixels: int = Field(ge=64 * 64, le=8192 * 4608)
    """Larger frames are shrunk to this many pixels, and smaller ones enlarged, by `most_zoom` at most."""
    most_zoom: float = Field(1, gt=0, le=4)
    object_px: tuple[PositiveFloat, PositiveFloat] | None = None
    """The sizes at which the network sees best. If set, videos are rescaled to suit their objects."""
    look: Look | None = None
    """If set, dimmer footage is stretched, and the scores in footage that differs less are raised."""

    @property
    def one_size(self) -> bool:
        """Registration needs flat ground, as it is from above. There, all objects are equally far."""
        return self.register_frames

    def zoom(self, size_wh: tuple[int, int]) -> float:
        return min(self.most_zoom, math.sqrt(self.pixels / math.prod(size_wh)))


class Anchors(Section):
    side_px: PositiveFloat
    aspects: tuple[PositiveFloat, ...] = Field(default=(1,), min_length=1)
    """Height over width."""


class Head(Section):
    """How the network's maps are read."""

    anchors: Anchors | None = None
    """The paper's SSD head. Without them it is our centre map."""
    multiple_px: int = Field(gt=0, le=64)
    """The network takes sides that are multiples of this."""
    margin_px: int = Field(default=32, ge=0, le=256)
    """How much of the surroundings the network is shown around what changes. With 16, scores begin to shift."""


class Linking(Section):
    """How detections become tracks."""

    speed_px_s: PositiveFloat
    """The fastest that an object moves, in the network's pixels."""
    bridge_s: float = Field(ge=0, le=5)
    """The longest gap in a track that is filled in."""
    support: Share = 0.5
    """How much of a detection's score comes from its track in the frames around it."""
    memory: Share = 0
    """How much of it comes from the best that its track did, on the move, in the seconds around it."""
    single: bool = False
    """There is one object at most, so only the likeliest path through the detections is kept."""


class Scoring(Section):
    """When a detection is right. Distances are in the source's pixels."""

    within_px: PositiveFloat | None = None
    """Match by the distance between centres. Without it, match at IoU 0.5."""
    least_move_px: NonNegativeFloat = 0
    """A label that moves less to the next registered frame is neither a hit nor a miss."""
