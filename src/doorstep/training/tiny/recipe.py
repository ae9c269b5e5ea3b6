"""A tiny-object recipe: everything that decides a model, in one TOML file."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, ValidationError, model_validator

from doorstep.core.errors import DataError, describe
from doorstep.core.sections import Section
from doorstep.tiny.settings import Anchors, Linking, Scoring, Share, Viewing
from doorstep.training.recipe import Schedule, read_table
from doorstep.training.tiny.trexnet import Paths


class Data(Section):
    manifest: str = "tiny/manifest.csv"
    """Relative to the data folder."""
    scenario: str | None = None
    without: tuple[str, ...] = ()
    """Sequences to leave out, by name."""
    taught: dict[str, str] = Field(default_factory=dict)
    """Videos without labels, by name, in which DETR labels the people and vehicles."""
    validation: dict[str, PositiveInt] = Field(min_length=1)
    """Sequences that are held out, each from the given frame on. The threshold is chosen on them."""


class Ours(Section):
    kind: Literal["centres"] = "centres"
    widths: tuple[PositiveInt, ...] = Field(default=(32, 48, 64), min_length=2, max_length=4)


class Published(Section):
    kind: Literal["trexnet"]
    paths: Paths = "both"
    anchors: Anchors


class Augmentation(Section):
    zoom: tuple[PositiveFloat, PositiveFloat] = (0.7, 1.4)
    """Around the size at which the model looks at the sequence."""
    turn_deg: float = Field(default=10, ge=0, le=180)
    quarter_turns: bool = False
    """For views from straight above."""
    gaps: tuple[PositiveFloat, ...] = Field(default=(1,), min_length=1)
    """Multiples of the frame gap."""
    coarse: Share = 0.15
    """The share of crops that are enlarged from a smaller picture."""
    invert: Share = 0.1
    paste: Share = 0
    """The share of crops whose movers are cut out and pasted on another crop or a photo."""
    parallax: Share = 0
    """The share of crops in which a part slides, as roofs and trees do under a moving camera."""
    distant: Share = 0
    """The share of crops that are blurred until a car has no features, as it has none from far above."""
    traffic: Share = 0
    """The share of those on which lanes of cars are drawn. Then all of them get patches that are no cars."""
    degrade: Share = 0.3
    """The share of crops that get shake, and likewise flicker, noise and compression."""


class Training(Schedule):
    pretrained: Literal[False] = False
    crop_px: int = Field(128, ge=64, multiple_of=32)
    optimiser: Literal["adamw", "rmsprop"] = "adamw"
    """`rmsprop` is the paper's, at a constant rate."""


class TinyRecipe(Section):
    task: Literal["spot"]
    name: str
    seed: int = Field(0, ge=0)
    labels: tuple[str, ...] = Field(min_length=1)
    """With one label, every class in the data is that one."""
    licence: str = "See the licences of the data that it was trained on."
    data: Data
    viewing: Viewing
    linking: Linking
    scoring: Scoring = Scoring()
    network: Ours | Published = Field(Ours(), discriminator="kind")
    augmentation: Augmentation = Augmentation()
    training: Training

    @model_validator(mode="after")
    def _traffic_is_one_class(self) -> Self:
        if self.augmentation.traffic and (len(self.labels), self.classes) != (1, 2):
            raise ValueError("augmentation.traffic draws moving cars, so it needs one label and scoring.least_move_px")
        return self

    @property
    def classes(self) -> int:
        """Where only movers count, parked objects are one more class in training: they show what one looks like."""
        return len(self.labels) + (self.scoring.least_move_px > 0)


def read_tiny_recipe(path: Path) -> TinyRecipe | None:
    """None if it is a recipe for another task."""
    table = read_table(path)
    try:
        return TinyRecipe.model_validate(table) if "task" in table or "viewing" in table else None
    except ValidationError as error:
        raise DataError(f"{path}: {describe(error)}") from error
