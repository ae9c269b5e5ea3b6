"""Training the hands network."""

from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, binary_cross_entropy_with_logits

from doorstep.synth.real import RealPictures
from doorstep.training.graphs import load_weights
from doorstep.training.hands_data import GlimpseBatches
from doorstep.training.hands_network import HandsNetwork
from doorstep.training.loading import load
from doorstep.training.loop import fit, mixed_precision, on_device
from doorstep.training.recipe import Hands
from doorstep.training.scene_network import SceneNetwork

# A load covers few cells, so its map counts for more than the person's.
_MAP_WEIGHTS = (1.0, 4.0)


def train_hands(
    settings: Hands, seed: int, files: list[Path], real: RealPictures, weights: Path, device: torch.device
) -> None:
    torch.manual_seed(seed)
    network, scene = HandsNetwork(), load_weights(SceneNetwork(), weights.with_stem("scene"))
    network.trunk.load_state_dict(scene.trunk.state_dict(), strict=False)
    model = nn.ModuleDict({"network": network})
    on_device(model, device)
    batches = GlimpseBatches(files, real, settings.batch, seed)

    def losses(steps: range) -> Iterator[Tensor]:
        network.trunk[: settings.frozen_layers].requires_grad_(False).eval()
        for views, *targets in load(batches, steps, device):
            with mixed_precision(device):
                logits = network(views.permute(0, 3, 1, 2).float())
            yield hands_loss(logits.float(), *targets)

    fit(model, losses, settings, weights)


def hands_loss(logits: Tensor, maps: Tensor, holds: Tensor, known: Tensor) -> Tensor:
    """The maps say where to look. What counts is the last map's mean, which is known wherever the load's map is."""
    cells = binary_cross_entropy_with_logits(logits[:, :2], avg_pool2d(maps, 2), reduction="none").mean(dim=(2, 3))
    whole = binary_cross_entropy_with_logits(logits[:, 2].mean(dim=(1, 2)), holds, reduction="none")
    return ((cells * known) @ logits.new_tensor(_MAP_WEIGHTS) + whole * known[:, 1]).mean()
