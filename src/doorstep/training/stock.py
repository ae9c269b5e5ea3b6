"""What is rendered and cut for training, in a folder that several runs may share. Nothing is made twice."""

import logging
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from doorstep.core.parallel import map_on_cores
from doorstep.datasets.manifest import LabelledVideo
from doorstep.datasets.photos import read_boxed, write_outlined
from doorstep.delivery.clips import Framing
from doorstep.synth.dataset import SceneSet
from doorstep.synth.library import Split
from doorstep.synth.real import RealPictures
from doorstep.training.hands_data import write_snapshots
from doorstep.training.puppets import write_puppet
from doorstep.training.samples import cut_samples, write_moments

_VISITS_PER_FILE = 50

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Stock:
    folder: Path
    data: Path

    def outlines(self) -> Path:
        path = self.folder / "outlines.json"
        if not path.exists():
            photos = read_boxed(self.data)
            if photos:
                from doorstep.training.outlines import outline_photos  # transformers is slow to import

                _log.info("Outlining the things in %d photos", len(photos))
                photos = list(outline_photos(self.data, photos))
            self.folder.mkdir(parents=True, exist_ok=True)
            write_outlined(path, photos)
        return path

    def real_pictures(self, split: Split) -> RealPictures:
        return RealPictures(self.data, self.outlines(), held_out=split != "train")

    def scenes(self, split: Split, count: int, seed: int = 0, hidden_floor: bool = False) -> list[LabelledVideo]:
        _log.info("Rendering %d %s scenes", count, split)
        outlines = None if split == "test" else self.outlines()  # as `doorstep synth --split test` has them
        folder = self.folder / (f"{split}-hidden" if hidden_floor else split)
        return SceneSet(folder, self.data, split, outlines, hidden_floor=hidden_floor).render(
            range(seed * count, (seed + 1) * count)
        )

    def samples_folder(self, framing: Framing) -> Path:
        folder = self.folder / ("samples" if framing == "follow" else f"samples-{framing}")
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def samples(self, scenes: list[LabelledVideo], framing: Framing) -> list[Path]:
        cut = partial(cut_samples, folder=self.samples_folder(framing), framing=framing)
        return list(map_on_cores(cut, scenes, "Cutting visits"))

    def moments(self, count: int) -> list[Path]:
        (folder := self.folder / "moments").mkdir(parents=True, exist_ok=True)
        make = partial(write_moments, folder=folder, data=self.data, outlines=self.outlines())
        return list(map_on_cores(make, range(count), "Rendering moments"))

    def snapshots(self, visits: int) -> list[Path]:
        (folder := self.folder / "snapshots").mkdir(parents=True, exist_ok=True)
        make = partial(write_snapshots, folder=folder, data=self.data, outlines=self.outlines())
        batches = [range(first, min(first + _VISITS_PER_FILE, visits)) for first in range(0, visits, _VISITS_PER_FILE)]
        return list(map_on_cores(make, batches, "Rendering snapshots"))

    def puppets(self, count: int) -> list[Path]:
        if not count or not all(self.real_pictures("train").cutouts.values()):
            return []
        make = partial(write_puppet, folder=self.samples_folder("follow"), data=self.data, outlines=self.outlines())
        return list(map_on_cores(make, range(count), "Animating photos"))
