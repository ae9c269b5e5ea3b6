"""A recipe: everything that decides a model, in one TOML file."""

import tomllib
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, ValidationError

from doorstep.core.errors import DataError, describe
from doorstep.delivery.clips import Framing


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Scenes(_Section):
    train: PositiveInt
    validation: PositiveInt
    puppets: int = Field(0, ge=0)
    """Clips of real people from the photos, for the action network."""


class Schedule(_Section):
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
    bfloat16: bool = False
    """Mixed precision on a CPU too. It doubles the speed of one with AVX-512 BF16, and slows any other."""


class Action(Schedule):
    differences: bool = True
    framing: Framing = "follow"
    excitation: bool = True
    probes: bool = True
    """Our extra losses on the middle layers."""


class Recipe(_Section):
    name: str
    seed: int = Field(0, ge=0)
    scenes: Scenes
    action: Action
    scene: list[Schedule] = Field(min_length=1)
    """Stages, each of which starts from the weights of the one before."""


def read_recipe(path: Path) -> Recipe:
    try:
        return Recipe.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError, ValidationError) as error:
        raise DataError(f"{path}: {describe(error)}") from error
