"""A folder of rendered videos with their manifest."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from doorstep.core.files import written_whole
from doorstep.core.parallel import map_on_cores
from doorstep.datasets.manifest import LabelledVideo, read_manifest, write_manifest
from doorstep.delivery.footage import FRAMES_PER_S
from doorstep.synth.library import Library, Split
from doorstep.synth.renderer import Renderer
from doorstep.synth.scenes import render_scene

shared_renderer = cache(Renderer)
shared_library = cache(Library)


@dataclass(frozen=True)
class SceneSet:
    """A seed always gives the same scene. Scenes that the folder already has are not rendered again."""

    folder: Path
    data: Path
    split: Split
    outlines: Path | None = None
    rate: int = FRAMES_PER_S
    story: str | None = None
    door: int | None = None
    """Its scenes need a folder or seeds of their own."""
    hidden_floor: bool = False

    def render(self, seeds: range, ray: str | None = None) -> list[LabelledVideo]:
        self.folder.mkdir(parents=True, exist_ok=True)
        videos = list(map_on_cores(self.scene, seeds, f"Rendering {self.split} scenes", ray))
        write_manifest(self.folder / "manifest.csv", videos)
        return videos

    def scene(self, seed: int) -> LabelledVideo:
        kind = self.story or ("hidden" if self.hidden_floor else "scene")
        row = self.folder / f"{self.split}-{kind}-{self.rate}fps-{seed:05}.csv"
        if not row.exists():
            library = shared_library(self.data, self.split, self.outlines)
            video = render_scene(
                shared_renderer(),
                library,
                seed,
                row.with_suffix(".mp4"),
                self.rate,
                self.story,
                self.door,
                self.hidden_floor,
            )
            with written_whole(row) as unfinished:
                write_manifest(unfinished, [video])
        return read_manifest(row)[0]
