"""The model format: a zip of ONNX graphs and `card.json`. It holds only data, so loading one runs no code."""

import json
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from doorstep.core.errors import ModelError, describe
from doorstep.core.files import written_whole

FORMAT_VERSION = 1
SHIPPED = Path(__file__).with_name("delivery.doorstep")
_MOST_BYTES = 256 * 2**20
_COMMANDS = {"delivery": "scan", "spot": "spot"}


class BaseCard(BaseModel):
    """What every model says of itself."""

    model_config = ConfigDict(frozen=True)
    GRAPHS: ClassVar[tuple[str, ...]] = ()

    format_version: int = FORMAT_VERSION
    task: str
    name: str
    labels: tuple[str, ...]
    precision: Literal["int8", "float32"]
    recipe: dict[str, Any]
    licence: str


class Card(BaseCard):
    GRAPHS = ("action", "scene", "hands")

    task: Literal["delivery"] = "delivery"
    framing: Literal["follow", "thumbnail"]
    inputs: dict[str, str]
    """What each graph is fed, in words."""
    cue_weights: dict[str, float]
    hands_weights: dict[str, float]
    uncertainty_threshold: float = Field(gt=0, le=1)


AnyCard = TypeVar("AnyCard", bound=BaseCard)


def write_model(path: Path, card: BaseCard, graphs: dict[str, bytes]) -> None:
    members = {"card.json": card.model_dump_json(indent=2).encode()}
    members |= {f"{name}.onnx": graph for name, graph in graphs.items()}
    with written_whole(path) as unfinished, zipfile.ZipFile(unfinished, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 9)


def read_model(path: Path, kind: type[AnyCard]) -> tuple[AnyCard, dict[str, bytes]]:
    """The card, which must be of `kind`, and the graphs by name."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                raise ModelError(f"{path}: unpacks to more than the limit of 256 MB")
            card = json.loads(archive.read("card.json"))
            if card["format_version"] > FORMAT_VERSION:
                raise ModelError(f"{path}: has format {card['format_version']}, and needs a newer Doorstep")
            if kind is not BaseCard and card["task"] != kind.model_fields["task"].default:
                raise ModelError(f"{path}: is a model for doorstep {_COMMANDS[card['task']]}")
            return kind.model_validate(card), {name: archive.read(f"{name}.onnx") for name in kind.GRAPHS}
    except OSError as error:
        raise ModelError(f"{path}: {describe(error)}") from error
    except (zipfile.BadZipFile, zlib.error, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise ModelError(f"{path}: not a Doorstep model: {describe(error)}") from error


@dataclass(frozen=True)
class Archive:
    """A delivery model's file."""

    card: Card
    graphs: dict[str, bytes]

    def save(self, path: Path) -> None:
        write_model(path, self.card, self.graphs)

    @classmethod
    def load(cls, path: Path) -> "Archive":
        return cls(*read_model(path, Card))
