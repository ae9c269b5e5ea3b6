"""One run of a recipe, in one folder. Every stage keeps what it made, so a run that is stopped resumes."""

from functools import cached_property, partial
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from doorstep.core.errors import DataError
from doorstep.core.files import written_whole
from doorstep.core.parallel import map_on_cores
from doorstep.datasets.manifest import LabelledVideo, read_manifest
from doorstep.datasets.root import data_root
from doorstep.delivery.clips import Framing
from doorstep.models.archive import SHIPPED, Archive
from doorstep.training import processes
from doorstep.training.action_training import train_action
from doorstep.training.baselines.training import train_baseline
from doorstep.training.hands_training import train_hands
from doorstep.training.own_samples import cut_own_samples, fingerprint
from doorstep.training.recipe import BaselineRecipe, Recipe, Scenes, read_recipe
from doorstep.training.scene_training import train_scene
from doorstep.training.stock import Stock

Split = Literal["train", "validation"]


class Run:
    """The recipe's paths are relative to `home`. Scenes and samples go to `stock`, or else to the run's own folder."""

    def __init__(
        self, recipe: Recipe | BaselineRecipe, folder: Path, home: Path = Path(), stock: Path | None = None
    ) -> None:
        self.recipe, self.folder, self._stock = recipe, folder, stock or folder
        self.manifest: Path | None = None
        self.base: Path | None = None
        self.framing: Framing = "thumbnail"
        if isinstance(recipe, Recipe):
            self.manifest = home / recipe.manifest if recipe.manifest else None
            self.base = SHIPPED if recipe.base == "shipped" else home / recipe.base if recipe.base else None
            self.framing = recipe.action.framing
        self._claim_folder()

    @classmethod
    def of(cls, recipe: Path, folder: Path | None) -> "Run":
        return cls(read_recipe(recipe), folder or Path("runs", recipe.stem), recipe.parent)

    @cached_property
    def stock(self) -> Stock:
        return Stock(self._stock, data_root() if self.recipe.scenes else Path())

    def weights(self, network: str) -> Path:
        return self.folder / f"{network}.safetensors"

    def scenes(self, split: Split) -> list[LabelledVideo]:
        counts = self.recipe.scenes
        return self.stock.scenes(split, getattr(counts, split), self.recipe.seed) if counts else []

    def own_videos(self, split: Split) -> list[LabelledVideo]:
        if not self.manifest:
            return []
        rows = read_manifest(self.manifest, split)
        # A model that never alerts would look perfect.
        if not self.recipe.scenes and not any(row.events for row in rows):
            raise DataError(f"{self.manifest}: no video of split '{split}' holds an event; label more deliveries")
        return rows

    def own_samples(self, videos: list[LabelledVideo]) -> list[Path]:
        if not self.manifest:
            return []
        folder, model = self.stock.samples_folder(self.framing), self.base or SHIPPED
        cut = partial(cut_own_samples, manifest=self.manifest, folder=folder, framing=self.framing, model=model)
        return list(map_on_cores(cut, videos, "Cutting your videos' visits"))

    def train(self, device_name: str | None) -> None:
        recipe, rank, count = self.recipe, processes.rank(), processes.count()
        if isinstance(recipe, Recipe) and recipe.action.is_blind_to_differences:
            raise DataError(
                f"{recipe.name}: a frozen stem would never learn the difference channels; "
                "set action.from_scene or action.tune, or freeze nothing"
            )
        base = Archive.load(self.base) if self.base else None
        self.own_videos("validation")  # Export will need some, so fail now.
        with processes.training_device(device_name) as device:
            with processes.first_process_first():
                rendered = self.stock.samples(self.scenes("train"), self.framing) if recipe.scenes else []
                others = self.own_samples(self.own_videos("train"))
                others += self._action_samples(recipe.scenes) if recipe.scenes else []
                hands = recipe.hands if isinstance(recipe, Recipe) else None
                snapshots = self.stock.snapshots(hands.visits) if hands else []
                moments = self.stock.moments(recipe.scenes.moments) if hands and recipe.scenes else []
            # Each process draws its own share of every batch.
            recipe = recipe.with_schedules(batch=lambda each: max(2, each.batch // count))
            recipe = recipe.model_copy(update={"seed": recipe.seed * count + rank})
            if isinstance(recipe, BaselineRecipe):
                train_baseline(recipe, rendered, self.stock.real_pictures("train"), self.weights, device)
                return
            if recipe.scene:
                real = self.stock.real_pictures("train")
                train_scene(recipe, rendered + moments, real, self.weights("scene"), device)
                processes.wait_for_all()  # The others start from its file.
            if recipe.hands:
                real = self.stock.real_pictures("train")
                train_hands(recipe.hands, recipe.seed, snapshots, real, self.weights("hands"), device)
            train_action(recipe, rendered + others, self.weights("action"), device, base)

    def _action_samples(self, counts: Scenes) -> list[Path]:
        samples = self.stock.puppets(counts.puppets)
        if counts.hidden_floors:
            hidden = self.stock.scenes("train", counts.hidden_floors, self.recipe.seed, hidden_floor=True)
            samples += self.stock.samples(hidden, self.framing)
        return samples

    def _claim_folder(self) -> None:
        """Resuming with other settings or labels would end at once, with weights that never saw them."""
        record, labels = self.folder / "recipe.json", self.folder / "labels.txt"
        digest = "\n".join(sorted(fingerprint(row.video, row.events) for row in self.own_videos("train")))
        if self.recipe.scenes or any(self.folder.glob("*.checkpoint")):
            if record.exists() and not _records(record, self.recipe):
                raise DataError(f"{self.folder}: holds a run of another recipe; choose another folder with --run")
            if labels.exists() and labels.read_text() != digest:
                raise DataError(f"{self.folder}: holds a run on other videos or labels; choose another with --run")
        self.folder.mkdir(parents=True, exist_ok=True)
        for path, text in ((record, self.recipe.model_dump_json()), (labels, digest)):
            if text and processes.rank() == 0:  # The other processes may be reading it.
                with written_whole(path) as unfinished:
                    unfinished.write_text(text, encoding="utf-8")


def _records(record: Path, recipe: Recipe | BaselineRecipe) -> bool:
    try:
        return type(recipe).model_validate_json(record.read_bytes()) == recipe
    except ValidationError:
        return False
