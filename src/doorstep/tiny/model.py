"""A tiny-object model, loaded and ready to run."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import Field

from doorstep.core.devices import Device
from doorstep.core.errors import ModelError
from doorstep.models.archive import SHIPPED, BaseCard, read_model
from doorstep.models.runtime import load_network
from doorstep.tiny.detector import Detect, Detector
from doorstep.tiny.settings import Head, Linking, Scoring, Viewing

NAMES = ("ball", "street", "aerial")
_GPU_BATCH = 10  # the paper's


class SpotCard(BaseCard):
    GRAPHS = ("detector",)

    task: Literal["spot"] = "spot"
    scenario: str | None
    """The rows of a manifest that it is scored on."""
    viewing: Viewing
    head: Head
    linking: Linking
    scoring: Scoring
    threshold: float = Field(gt=0, le=1)


@dataclass(frozen=True)
class SpotModel:
    card: SpotCard
    detect: Detect

    @classmethod
    def load(cls, name_or_path: str | Path, skip: bool = True, device: Device = "cpu") -> "SpotModel":
        path = model_path(name_or_path)
        card, graphs = read_model(path, SpotCard)
        # Clipped sums move these networks' outputs by about 0.01.
        network = load_network(path, graphs["detector"], device, exact=False)
        return cls(card, Detector(network, card.head, skip, batch=_GPU_BATCH if device in ("cuda", "tensorrt") else 1))

    def but(self, **settings: object) -> "SpotModel":
        """The same network, with some of its card changed."""
        return SpotModel(self.card.model_copy(update=settings), self.detect)


def model_path(name_or_path: str | Path) -> Path:
    if (name := str(name_or_path).lower()) in NAMES:
        return SHIPPED.with_stem(name)
    if not Path(name_or_path).exists():
        raise ModelError(f"{name_or_path}: no such file, and not a shipped model ({', '.join(NAMES)})")
    return Path(name_or_path)
