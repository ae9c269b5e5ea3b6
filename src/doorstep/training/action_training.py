"""Training the action network."""

from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor, nn

from doorstep.training import excitation
from doorstep.training.action_data import ClipBatches
from doorstep.training.action_network import ActionNetwork
from doorstep.training.evidential import evidential_loss
from doorstep.training.loop import fit, mixed_precision, on_device
from doorstep.training.mobilenet import load_imagenet
from doorstep.training.probes import Probes
from doorstep.training.recipe import Recipe


def train_action(recipe: Recipe, samples: list[Path], weights: Path, device: torch.device) -> None:
    settings = recipe.action
    torch.manual_seed(recipe.seed)
    network, probes = ActionNetwork(settings.differences), Probes()
    if settings.pretrained:
        load_imagenet(network.trunk)
    network.trunk[: settings.frozen_layers].requires_grad_(False)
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
            with mixed_precision(device, settings.bfloat16):
                logits, layers = forward(clips, people)
            loss = evidential_loss(logits, labels, progress)
            yield loss + probes(layers, masks[:, 1:], labels) if settings.probes else loss

    fit(model, losses, settings, weights)
