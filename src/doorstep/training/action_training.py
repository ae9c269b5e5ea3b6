"""Training the action network."""

from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import adaptive_avg_pool2d, binary_cross_entropy_with_logits

from doorstep.delivery.clips import CLIP_FRAMES
from doorstep.training import excitation
from doorstep.training.action_data import ClipBatches
from doorstep.training.action_network import TAUGHT_LAYERS, ActionNetwork
from doorstep.training.evidential import evidential_loss
from doorstep.training.loop import fit, mixed_precision, on_device
from doorstep.training.mobilenet import load_imagenet
from doorstep.training.recipe import Recipe

# A carried thing covers about a tenth of the cells that a person does, so its loss is scaled up.
_CARRIED_SCALE = 4.0


def train_action(recipe: Recipe, samples: list[Path], weights: Path, device: torch.device) -> None:
    settings = recipe.action
    torch.manual_seed(recipe.seed)
    network = ActionNetwork(settings.differences)
    if settings.pretrained:
        load_imagenet(network.trunk)
    probes = nn.ModuleList(nn.Conv2d(width, 1, 1) for width in TAUGHT_LAYERS.values())
    for parameter in probes.parameters():
        nn.init.zeros_(parameter)
    model = nn.ModuleDict({"network": network, "probes": probes})
    on_device(model, device)
    # Compiling fuses the many small steps around the folded convolutions. On a CPU it doesn't pay.
    forward = torch.compile(network.logits_and_layers, dynamic=False, disable=device.type != "cuda")
    batches = ClipBatches(samples, device)

    def losses(steps: range) -> Iterator[Tensor]:
        for step in steps:
            torch.manual_seed(recipe.seed * settings.steps + step)
            progress = step / settings.steps
            clips, masks, labels = batches.draw(settings.batch)
            people = masks[:, :1] * excitation.strength(progress) if settings.excitation else None
            with mixed_precision(device):
                logits, layers = forward(clips, people)
                maps = [probe(layer).float() for probe, layer in zip(probes, layers, strict=True)]
            carried = sum(_carried_loss(each, masks[:, 1:]) for each in maps)
            yield evidential_loss(logits, labels, progress) + settings.carried_weight * carried

    fit(model, losses, settings, weights)


def _carried_loss(logits: Tensor, masks: Tensor) -> Tensor:
    """Each of a layer's cells says for how much of its stretch of time it shows a carried thing."""
    cells = (2 * adaptive_avg_pool2d(masks, logits.shape[-1])).clamp(max=1)
    clips = len(masks) // CLIP_FRAMES
    target = cells.unflatten(0, (len(logits) // clips, -1, clips)).mean(dim=1).flatten(0, 1)
    return _CARRIED_SCALE * binary_cross_entropy_with_logits(logits - 3, target)
