"""One run of a recipe, in one folder. Every stage keeps what it made, so a run that is stopped resumes."""

import logging
from functools import partial
from pathlib import Path

import torch
from pydantic import ValidationError

from doorstep.core.errors import DataError, DoorstepError
from doorstep.core.parallel import map_on_cores
from doorstep.datasets.manifest import LabelledVideo
from doorstep.datasets.photos import read_boxed, write_outlined
from doorstep.datasets.root import data_root
from doorstep.synth.dataset import SceneSet
from doorstep.synth.library import Split
from doorstep.synth.real import RealPictures
from doorstep.training.action_training import train_action
from doorstep.training.puppets import write_puppet
from doorstep.training.recipe import Recipe, read_recipe
from doorstep.training.samples import cut_samples
from doorstep.training.scene_training import train_scene

_log = logging.getLogger(__name__)


def _records(record: Path, recipe: Recipe) -> bool:
    try:
        return type(recipe).model_validate_json(record.read_bytes()) == recipe
    except ValidationError:
        return False


class Run:
    def __init__(self, recipe: Recipe, folder: Path, data: Path) -> None:
        self.recipe, self.folder, self.data = recipe, folder, data
        record = folder / "recipe.json"
        if record.exists() and not _records(record, recipe):
            raise DataError(f"{folder}: holds a run of another recipe; choose another folder")
        folder.mkdir(parents=True, exist_ok=True)
        record.write_text(recipe.model_dump_json())

    @classmethod
    def of(cls, recipe: Path, folder: Path | None) -> "Run":
        return cls(read_recipe(recipe), folder or Path("runs", recipe.stem), data_root())

    def weights(self, network: str) -> Path:
        return self.folder / f"{network}.safetensors"

    def outlines(self) -> Path:
        path = self.folder / "outlines.json"
        if not path.exists():
            photos = read_boxed(self.data)
            if photos:
                from doorstep.training.outlines import outline_photos  # transformers is slow to import

                _log.info("Outlining the things in %d photos", len(photos))
                photos = list(outline_photos(self.data, photos))
            write_outlined(path, photos)
        return path

    def real_pictures(self, split: Split) -> RealPictures:
        return RealPictures(self.data, self.outlines(), held_out=split != "train")

    def scenes(self, split: Split) -> list[LabelledVideo]:
        count = self.recipe.scenes.train if split == "train" else self.recipe.scenes.validation
        _log.info("Rendering %d %s scenes", count, split)
        first = self.recipe.seed * count
        return SceneSet(self.folder / split, self.data, split, self.outlines()).render(range(first, first + count))

    def samples(self, scenes: list[LabelledVideo]) -> list[Path]:
        (folder := self.folder / "samples").mkdir(exist_ok=True)
        cut = partial(cut_samples, folder=folder, framing=self.recipe.action.framing)
        return list(map_on_cores(cut, scenes, "Cutting visits"))

    def puppets(self) -> list[Path]:
        make = partial(write_puppet, folder=self.folder / "samples", data=self.data, outlines=self.outlines())
        seeds = range(self.recipe.scenes.puppets if all(self.real_pictures("train").cutouts.values()) else 0)
        return list(map_on_cores(make, seeds, "Animating photos"))

    def train(self, device_name: str | None) -> None:
        device_name = device_name or ("cuda" if torch.cuda.is_available() else "cpu")
        if device_name == "cuda" and not torch.cuda.is_available():
            raise DoorstepError("PyTorch finds no CUDA device")
        device, samples = torch.device(device_name), self.samples(self.scenes("train"))
        train_scene(self.recipe, samples, self.real_pictures("train"), self.weights("scene"), device)
        train_action(self.recipe, samples + self.puppets(), self.weights("action"), device)
