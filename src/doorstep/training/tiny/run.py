"""One run of a tiny-object recipe, in one folder. A run that is stopped resumes."""

import json
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from doorstep.core.errors import DataError
from doorstep.datasets.root import data_root
from doorstep.datasets.sequences import Clip, read_clips
from doorstep.training import processes
from doorstep.training.loading import load
from doorstep.training.loop import fit, mixed_precision, on_device
from doorstep.training.tiny.centrenet import CentreNet
from doorstep.training.tiny.crops import Cropper
from doorstep.training.tiny.examples import read_examples, read_photos
from doorstep.training.tiny.places import Places
from doorstep.training.tiny.recipe import Ours, TinyRecipe, Training, read_tiny_recipe
from doorstep.training.tiny.teaching import taught_clip
from doorstep.training.tiny.trexnet import TRexNet

_log = logging.getLogger(__name__)


def build_network(recipe: TinyRecipe, classes: int) -> CentreNet | TRexNet:
    if isinstance(recipe.network, Ours):
        return CentreNet(classes, recipe.network.widths)
    return TRexNet(classes, recipe.network.anchors, recipe.network.paths)


@dataclass(frozen=True)
class TinyRun:
    recipe: TinyRecipe
    folder: Path
    data: Path

    @classmethod
    def of(cls, recipe_path: Path, folder: Path | None) -> "TinyRun | None":
        """None if the recipe is for another task."""
        if (recipe := read_tiny_recipe(recipe_path)) is None:
            return None
        folder = folder or Path("runs", recipe_path.stem)
        # The rest may change between training and export.
        decisive = recipe.model_dump(
            mode="json", exclude={"name": True, "licence": True, "linking": True, "viewing": {"look"}}
        )
        record = folder / "recipe.json"
        if record.exists() and record.read_text() != json.dumps(decisive):
            raise DataError(f"{folder}: holds a run of another recipe; choose another folder")
        folder.mkdir(parents=True, exist_ok=True)
        record.write_text(json.dumps(decisive))
        return cls(recipe, folder, data_root())

    @property
    def weights(self) -> Path:
        return self.folder / "detector.safetensors"

    def clips(self) -> tuple[list[Clip], list[Clip]]:
        """The `train` split, as its parts for training and for validation."""
        data = self.recipe.data
        manifest = self.data / data.manifest
        clips = [each for each in read_clips(manifest, data.scenario) if each.split == "train"]
        clips += [taught_clip(self.data / video, name, self.folder / "taught") for name, video in data.taught.items()]
        if unknown := {*data.validation, *data.without} - {each.name for each in clips}:
            raise DataError(f"{manifest}: its train split has no sequence '{min(unknown)}', which the recipe names")
        clips = [each for each in clips if each.name not in data.without]
        training = [each.before(data.validation.get(each.name, each.frames.stop)) for each in clips]
        validation = [each.since(data.validation[each.name]) for each in clips if each.name in data.validation]
        if not any(each.frames for each in training):
            raise DataError(f"{manifest}: the recipe's validation leaves no frame to train on")
        return [each for each in training if each.frames], validation

    def cropper(self, clips: list[Clip]) -> Cropper:
        recipe, side = self.recipe, self.recipe.training.crop_px
        _log.info("Reading %d sequences", len(clips))
        photos = list(read_photos(self.data, side)) if recipe.augmentation.paste else []
        return Cropper(Places([read_examples(clip, recipe) for clip in clips]), photos, side, recipe.augmentation)

    def train(self, device_name: str | None) -> None:
        with processes.training_device(device_name) as device:
            with processes.first_process_first():
                clips, _ = self.clips()
            self._fit(clips, device)

    def _fit(self, clips: list[Clip], device: torch.device) -> None:
        recipe, schedule = self.recipe, self.recipe.training
        torch.manual_seed(recipe.seed)
        network = build_network(recipe, recipe.classes)
        on_device(network, device)

        def losses(steps: range) -> Iterator[Tensor]:
            if not steps:
                return
            cropper, count = self.cropper(clips), max(2, schedule.batch // processes.count())
            orders = (cropper.order(hash((recipe.seed, step, processes.rank())), count) for step in steps)
            for stacks, labels, order in load(cropper, orders, device):
                with mixed_precision(device):
                    maps = network(stacks.permute(0, 3, 1, 2))
                each = network.losses(maps.float(), labels)
                cropper.places.learn(order.places, each.detach().cpu().numpy())
                yield each.sum()

        fit(network, losses, schedule, self.weights, _rmsprop(network, schedule))


def _rmsprop(network: nn.Module, schedule: Training) -> torch.optim.RMSprop | None:
    """Appendix A. The paper gives no epsilon. It was trained with TensorFlow's SSD, whose recipes use 1."""
    if schedule.optimiser != "rmsprop":
        return None
    groups = [
        {
            "params": [each for each in network.parameters() if (each.ndim > 1) == decays],
            "weight_decay": schedule.weight_decay * decays,
        }
        for decays in (True, False)
    ]
    return torch.optim.RMSprop(groups, schedule.learning_rate, alpha=0.9, eps=1.0, momentum=0.9)
