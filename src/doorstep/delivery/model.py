"""A delivery model, loaded and ready to run."""

from dataclasses import dataclass
from pathlib import Path

from doorstep.core.devices import Device
from doorstep.core.errors import ModelError
from doorstep.delivery.cues import Cues
from doorstep.delivery.scene import SceneWitness
from doorstep.models.archive import SHIPPED, Archive, Card
from doorstep.models.runtime import Network, load_network


@dataclass(frozen=True)
class Model:
    card: Card
    action: Network
    scene: SceneWitness

    @classmethod
    def load(cls, path: Path | None = None, device: Device = "cpu") -> "Model":
        """The shipped model, unless a file is named."""
        archive = Archive.load(path := path or SHIPPED)
        if archive.card.cue_weights.keys() != {"bias", *Cues._fields}:
            raise ModelError(f"{path}: its card doesn't weigh the cues that this version of Doorstep reads")
        action, scene = (load_network(path, archive.graphs[name], device) for name in ("action", "scene"))
        return cls(archive.card, action, SceneWitness(scene))
