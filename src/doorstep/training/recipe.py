"""A recipe: everything that decides a model, in one TOML file."""

import tomllib
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, ValidationError, model_validator

from doorstep.core.errors import DataError, describe
from doorstep.core.sections import Section
from doorstep.delivery.clips import Framing

Backbone = Literal["mobilenet_v2", "mobilenet_v1", "shufflenet_v1", "shufflenet_v2", "squeezenet"]
Evidence = Literal["exp", "relu", "softplus"]
_MOST_EXTENDS = 8


class Scenes(Section):
    train: PositiveInt
    validation: PositiveInt
    moments: int = Field(default=0, ge=0)
    """More scenes for the scene network, of which only a few moments are rendered."""
    hidden_floors: int = Field(default=0, ge=0)
    """More scenes for the action network, in which parcels are left below the picture. It is their only witness."""
    puppets: int = Field(default=0, ge=0)
    """Clips of real people from the photos, for the action network."""


class Schedule(Section):
    steps: PositiveInt
    batch: int = Field(ge=2)
    learning_rate: PositiveFloat
    weight_decay: float = Field(0.05, ge=0)
    decay: Literal["cosine", "steps"] = "cosine"
    """`steps` is the delivery paper's."""
    pretrained: bool = True
    """Start from ImageNet weights, which are downloaded from huggingface.co."""
    frozen_layers: int = Field(0, ge=0, le=7)
    """How many of the first layers keep their weights. They take most of a CPU's time."""


class Action(Schedule):
    backbone: Backbone = "mobilenet_v2"
    tune: bool = False
    """Go on from the base model's action network."""
    from_scene: bool = False
    """Start the layers that the two networks share from the run's trained scene network."""
    differences: bool = True
    framing: Framing = "follow"
    augmentation: Literal["strong", "paper"] = "strong"
    excitation: bool = True
    probes: bool = True
    """Our extra losses on the middle layers."""
    loss: Literal["evidential", "cross_entropy"] = "evidential"
    evidence: Evidence = "exp"
    focus: float = Field(1.0, ge=0, le=5)
    """The focal loss's exponent. 0 gives the plain loss."""

    @model_validator(mode="after")
    def _suits_the_backbone(self) -> Self:
        if self.backbone != "mobilenet_v2" and (self.pretrained or self.probes or self.tune or self.from_scene):
            raise ValueError(f"{self.backbone} needs pretrained, probes, tune and from_scene off")
        return self

    @property
    def is_blind_to_differences(self) -> bool:
        """ImageNet gives those channels no weight, and a frozen stem never learns any."""
        return self.differences and self.frozen_layers > 0 and not (self.from_scene or self.tune)


class Hands(Schedule):
    visits: PositiveInt
    """Each is rendered for a few snapshots."""
    validation: PositiveInt
    """How many scenes with a hidden floor to render, for fitting how glimpses are weighed."""


class BaseRecipe(Section):
    name: str
    seed: int = Field(0, ge=0)
    scenes: Scenes | None = None

    def with_schedules(self, **settings: object) -> Self:
        """A copy in which every network has these settings."""

        def changed(value: object) -> object:
            if isinstance(value, list):
                return list(map(changed, value))
            if not isinstance(value, Schedule):
                return value
            return value.model_copy(update={k: v(value) if callable(v) else v for k, v in settings.items()})

        return self.model_copy(update={name: changed(value) for name, value in self})


class Recipe(BaseRecipe):
    """Of a model that `scan` can use. Paths are relative to the recipe's file."""

    manifest: str | None = None
    """Labelled videos to train on, instead of rendered scenes or beside them."""
    base: str | None = None
    """`shipped`, or a model file. Its scene and hands networks are kept."""
    action: Action
    scene: list[Schedule] = Field(default_factory=list)
    """Stages, each of which starts from the weights of the one before."""
    hands: Hands | None = None
    """It starts from the scene network."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        for broken, advice in (
            (not (self.scenes or self.manifest), "give [scenes] to render, or a manifest of videos"),
            (bool(self.base) == bool(self.scene), "give either [[scene]] stages, or a base to take that network from"),
            (bool(self.scene) != bool(self.hands), "give [hands] with [[scene]] stages, and not with a base"),
            (self.scene and not self.scenes, "the scene network learns from rendered [scenes] alone"),
            (self.action.tune and not self.base, "action.tune needs a base"),
            (self.action.from_scene and not self.scene, "action.from_scene needs [[scene]] stages"),
            (self.action.from_scene and not self.action.differences, "action.from_scene needs action.differences"),
            (self.manifest and self.action.probes, "only rendered scenes suit the probes; set action.probes = false"),
        ):
            if broken:
                raise ValueError(advice)
        return self


class BaselineRecipe(BaseRecipe):
    """Of a system that the delivery paper compares with: a parcel detector, or a person detector and a classifier."""

    scenes: Scenes
    detector: Schedule
    classifier: Schedule | None = None


def read_recipe(path: Path) -> Recipe | BaselineRecipe:
    table = read_table(path)
    try:
        return (BaselineRecipe if "detector" in table else Recipe).model_validate(table)
    except ValidationError as error:
        raise DataError(f"{path}: {describe(error)}") from error


def read_table(path: Path, depth: int = _MOST_EXTENDS) -> dict[str, Any]:
    """`extends` names a recipe that gives every section that this one lacks."""
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise DataError(f"{path}: {describe(error)}") from error
    if "extends" not in table:
        return table
    if not depth:
        raise DataError(f"{path}: recipes extend each other in a circle, or more than {_MOST_EXTENDS} deep")
    return read_table(path.parent / str(table.pop("extends")), depth - 1) | table
