"""Training the action network."""

from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor, nn

from doorstep.models.archive import Archive
from doorstep.training import excitation
from doorstep.training.action_data import ClipBatches
from doorstep.training.action_network import ActionNetwork
from doorstep.training.evidential import evidential_loss, focal_loss
from doorstep.training.graphs import load_weights
from doorstep.training.loop import fit, mixed_precision, on_device
from doorstep.training.mobilenet import inflate, load_imagenet, units_of
from doorstep.training.probes import Probes
from doorstep.training.recipe import Recipe
from doorstep.training.recovery import recover_weights
from doorstep.training.scene_network import SceneNetwork


def train_action(
    recipe: Recipe, samples: list[Path], weights: Path, device: torch.device, base: Archive | None = None
) -> None:
    settings = recipe.action
    torch.manual_seed(recipe.seed)
    network, probes = ActionNetwork(settings.differences, backbone=settings.backbone), Probes()
    if base and settings.tune:
        recover_weights(network, base)
    elif settings.pretrained:
        load_imagenet(network.trunk)
    if settings.from_scene:
        load_scene_trunk(network, load_weights(SceneNetwork(), weights.with_stem("scene")))
    network.trunk[: settings.frozen_layers].requires_grad_(False)
    model = nn.ModuleDict({"network": network, "probes": probes})
    on_device(model, device)
    # Compiling fuses the many small steps around the folded convolutions. On a CPU it doesn't pay.
    forward = torch.compile(network.logits_and_layers, dynamic=False, disable=device.type != "cuda")
    batches = ClipBatches(samples, device, settings.augmentation == "strong", balanced=bool(recipe.manifest))

    def losses(steps: range) -> Iterator[Tensor]:
        network.trunk.train(not settings.tune)  # The base's batch norms are part of its convolutions now.
        for step in steps:
            torch.manual_seed(recipe.seed * settings.steps + step)
            progress = step / settings.steps
            clips, masks, labels = batches.draw(settings.batch)
            people = masks[:, :1] * excitation.strength(progress) if settings.excitation else None
            with mixed_precision(device):
                logits, layers = forward(clips, people)
            if settings.loss == "evidential":
                loss = evidential_loss(logits, labels, progress, settings.evidence, settings.focus)
            else:
                loss = focal_loss(logits, labels, settings.focus)
            yield loss + probes(layers, masks[:, 1:], labels) if settings.probes else loss

    fit(model, losses, settings, weights)


def load_scene_trunk(network: ActionNetwork, scene: SceneNetwork) -> None:
    """The scene network has one difference channel. Each of the action network's two gets half of its weights."""
    for index, (unit, flat) in enumerate(zip(units_of(network.trunk), units_of(scene.trunk), strict=False)):
        kernel = flat.get_parameter("0.weight").detach()
        if index == 0:
            kernel = torch.cat((kernel[:, :3], kernel[:, 3:] / 2, kernel[:, 3:] / 2), dim=1)
        inflate(unit, kernel, flat[1].state_dict())
