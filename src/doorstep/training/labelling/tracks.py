"""People's tracks. Boxes are in shares of the picture's width and height."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from doorstep.core.boxes import Box
from doorstep.core.errors import DataError, describe
from doorstep.core.files import written_whole

# A box stands for its person this long before and after it was seen.
_NEAR_S = 0.6


@dataclass
class PersonTrack:
    times: list[float]
    boxes: list[Box]

    def box_at(self, time_s: float) -> Box | None:
        if min(abs(each - time_s) for each in self.times) > _NEAR_S:
            return None
        return Box(*(float(np.interp(time_s, self.times, edges)) for edges in zip(*self.boxes, strict=True)))


class _File(BaseModel):
    format_version: Literal[1] = 1
    tracks: list[PersonTrack]


def write_tracks(path: Path, tracks: list[PersonTrack]) -> None:
    with written_whole(path) as unfinished:
        unfinished.write_text(_File(tracks=tracks).model_dump_json())


def read_tracks(path: Path) -> list[PersonTrack]:
    try:
        return _File.model_validate_json(path.read_bytes()).tracks
    except (OSError, ValidationError) as error:
        raise DataError(f"{path}: {describe(error)}; delete it if it is there, and run doorstep label again") from error
