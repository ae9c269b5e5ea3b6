"""Training the before-and-after network."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, max_pool2d, softplus

from doorstep.delivery.pairs import PEAK_CELLS
from doorstep.synth.real import RealPictures
from doorstep.training.loading import load
from doorstep.training.loop import fit, mixed_precision, on_device
from doorstep.training.mobilenet import load_imagenet
from doorstep.training.recipe import Recipe, Schedule
from doorstep.training.scene_data import PairBatches
from doorstep.training.scene_network import SceneNetwork

_PEAK_WEIGHT = 0.15
_NOTHING = -30.0  # logit


def train_scene(recipe: Recipe, samples: list[Path], real: RealPictures, weights: Path, device: torch.device) -> None:
    torch.manual_seed(recipe.seed)
    network = SceneNetwork()
    if recipe.scene[0].pretrained:
        load_imagenet(network.trunk)
    model = nn.ModuleDict({"network": network})
    on_device(model, device)

    def losses(stage: Schedule, seed: int, steps: range) -> Iterator[Tensor]:
        batches = PairBatches(samples, real, stage.batch, seed)
        network.trunk.requires_grad_()[: stage.frozen_layers].requires_grad_(False).eval()
        for views, targets, known in load(batches, steps, device):
            with mixed_precision(device):
                logits = network(views.permute(0, 3, 1, 2).float())
            yield scene_loss(logits.float(), targets, known)

    for number, stage in enumerate(recipe.scene, start=1):
        result = weights if number == len(recipe.scene) else weights.with_stem(f"{weights.stem}-{number}")
        fit(model, partial(losses, stage, len(recipe.scene) * recipe.seed + number), stage, result)


def scene_loss(logits: Tensor, targets: Tensor, known: Tensor) -> Tensor:
    """Every cell counts. So do each map's peaks on its things and away from them, since a verdict rests on those."""

    def peak(values: Tensor, where: Tensor) -> Tensor:
        return values.masked_fill(~where, _NOTHING).flatten(2).topk(PEAK_CELLS).values.mean(dim=2)

    cells = binary_cross_entropy_with_logits(logits, targets, reduction="none").mean(dim=(2, 3))
    # A sliver of something needn't be found.
    missed = softplus(-peak(logits, targets > 0.5)) * (peak(targets, targets > 0.5) > 0.9)
    invented = softplus(peak(logits, max_pool2d(targets, 3, 1, 1) == 0))
    return ((cells + _PEAK_WEIGHT * (missed + invented)) * known).mean()
