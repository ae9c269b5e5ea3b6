"""Manifests of labelled sequences: a CSV with one row for each range of frames."""

import sys
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import BaseModel, Field, PositiveInt, ValidationError

from doorstep.core.errors import DataError, describe
from doorstep.datasets.sheets import read_rows


@dataclass(frozen=True)
class Clip:
    name: str
    video: Path
    """A file, or a folder of frames."""
    labels: Path
    frames: range
    """Numbers, from 1."""
    split: str
    scene: str
    rate: float | None
    """Frames a second, for a folder."""

    def before(self, frame: int) -> "Clip":
        return replace(self, frames=range(self.frames.start, min(frame, self.frames.stop)))

    def since(self, frame: int) -> "Clip":
        return replace(self, frames=range(max(frame, self.frames.start), self.frames.stop))


class _Row(BaseModel):
    name: str
    video: str = ""
    labels: str = ""
    scenario: str = ""
    split: str = "train"
    scene: str = ""
    first_frame: PositiveInt = 1
    last_frame: PositiveInt = sys.maxsize - 1
    fps: float | None = Field(None, gt=0, allow_inf_nan=False)


def read_clips(path: Path, scenario: str | None = None) -> list[Clip]:
    """Only `name` is needed: the video is then NAME/video.mp4, and its labels are NAME/gt.txt."""
    clips, scenarios = [], set()
    for line, cells in read_rows(path, {"name"}):
        try:
            row = _Row.model_validate({column: cell for column, cell in cells.items() if cell})
        except ValidationError as error:
            raise DataError(f"{path}, line {line}: {describe(error)}") from error
        scenarios.add(row.scenario.lower())
        if scenario is None or row.scenario.lower() in ("", scenario.lower()):
            video, labels = (
                path.parent / (named or f"{row.name}/{usual}").replace("\\", "/")
                for named, usual in ((row.video, "video.mp4"), (row.labels, "gt.txt"))
            )
            frames = range(row.first_frame, row.last_frame + 1)
            rate = row.fps if video.is_dir() else None
            clips.append(Clip(row.name, video, labels, frames, row.split.lower(), row.scene or row.name, rate))
    if not clips:
        cause = f"no rows of scenario '{scenario}'; it has {', '.join(sorted(scenarios))}" if scenarios else "no rows"
        raise DataError(f"{path}: {cause}")
    return clips


def in_split(manifest: Path, clips: list[Clip], split: str | None) -> list[Clip]:
    chosen = [each for each in clips if split is None or each.split == split.lower()]
    if not chosen:
        raise DataError(f"{manifest}: no rows in split '{split}'; it has {', '.join(sorted({c.split for c in clips}))}")
    return chosen
