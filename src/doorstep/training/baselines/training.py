"""Training the baselines' networks."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.utils.data import Dataset

from doorstep.synth.real import RealPictures
from doorstep.training.baselines.data import BAG, BoxBatches, VisitorBatches
from doorstep.training.baselines.efficientnet import EfficientNet
from doorstep.training.baselines.ssd import Ssd
from doorstep.training.baselines.systems import anchors
from doorstep.training.loading import load
from doorstep.training.loop import fit, mixed_precision, on_device
from doorstep.training.mobilenet import load_imagenet
from doorstep.training.recipe import BaselineRecipe, Schedule
from doorstep.training.tiny.multibox import multibox_loss


def baseline_batches(recipe: BaselineRecipe, samples: list[Path], real: RealPictures) -> dict[str, Dataset[Any]]:
    """For each of the recipe's networks."""
    if not recipe.classifier:
        return {"detector": BoxBatches("parcel", samples, real, recipe.detector.batch, recipe.seed)}
    return {
        "detector": BoxBatches("person", samples, real, recipe.detector.batch, recipe.seed),
        "classifier": VisitorBatches(samples, recipe.classifier.batch, recipe.seed),
    }


def train_baseline(
    recipe: BaselineRecipe,
    samples: list[Path],
    real: RealPictures,
    weights: Callable[[str], Path],
    device: torch.device,
) -> None:
    torch.manual_seed(recipe.seed)
    batches, detector = baseline_batches(recipe, samples, real), Ssd()
    if recipe.detector.pretrained:
        load_imagenet(detector.trunk)
    detector.trunk[: recipe.detector.frozen_layers].requires_grad_(False)
    _train(detector, batches["detector"], _detector_loss, recipe.detector, weights("detector"), device)
    if schedule := recipe.classifier:
        classifier = EfficientNet()
        if schedule.pretrained:
            classifier.load_imagenet()
        for layer in classifier.layers()[: schedule.frozen_layers]:
            layer.requires_grad_(False)
        _train(classifier, batches["classifier"], _classifier_loss, schedule, weights("classifier"), device)


def _detector_loss(predictions: Tensor, labels: Any) -> Tensor:
    return multibox_loss(predictions, anchors(), labels).sum()


def _classifier_loss(logits: Tensor, delivers: Tensor) -> Tensor:
    return binary_cross_entropy_with_logits(logits.view(-1, BAG).amax(dim=1), delivers)


def _train(
    network: nn.Module,
    batches: Dataset[Any],
    loss: Callable[[Tensor, Any], Tensor],
    schedule: Schedule,
    weights: Path,
    device: torch.device,
) -> None:
    model = nn.ModuleDict({"network": network})
    on_device(model, device)

    def losses(steps: range) -> Iterator[Tensor]:
        for pictures, labels in load(batches, steps, device):
            with mixed_precision(device):
                answers = network(pictures)
            yield loss(answers.float(), labels)

    fit(model, losses, schedule, weights)
