"""A delivery model, loaded and ready to run."""

from dataclasses import dataclass, replace
from pathlib import Path

from doorstep.core.devices import Device
from doorstep.core.errors import ModelError
from doorstep.delivery.cues import Cues
from doorstep.delivery.hands import HandsWeights
from doorstep.delivery.scene import SceneWitness
from doorstep.models.archive import SHIPPED, Archive, Card
from doorstep.models.runtime import Network, load_network, remembering


@dataclass(frozen=True)
class Model:
    card: Card
    action: Network
    scene: SceneWitness
    hands: Network

    @classmethod
    def load(cls, path: Path | None = None, device: Device = "cpu") -> "Model":
        """The shipped model, unless a file is named."""
        archive = Archive.load(path := path or SHIPPED)
        card = archive.card
        if {*card.cue_weights} != {"bias", *Cues._fields} or {*card.hands_weights} != {*HandsWeights._fields}:
            raise ModelError(f"{path}: its card doesn't weigh the cues that this version of Doorstep reads")
        action, scene, hands = (load_network(path, archive.graphs[name], device) for name in Card.GRAPHS)
        return cls(card, action, SceneWitness(scene), hands)

    def remembering(self) -> "Model":
        """For judging the same visits several times."""
        scene = SceneWitness(remembering(self.scene.network))
        return replace(self, action=remembering(self.action), scene=scene, hands=remembering(self.hands))
