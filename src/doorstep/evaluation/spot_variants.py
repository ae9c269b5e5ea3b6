"""A labelled sequence at another frame rate or size, to show what those cost."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from doorstep.core.errors import DataError
from doorstep.core.pictures import Frame
from doorstep.datasets.sequences import Clip
from doorstep.evaluation.spotting import Outcomes, Trial, by_scene
from doorstep.pipeline.shots import zoomed_wh
from doorstep.tiny.model import SpotModel
from doorstep.video.pictures import open_pictures
from doorstep.video.writer import VideoWriter

_CRF = 18


@dataclass(frozen=True)
class Variant:
    scale: float = 1
    copies: tuple[int, ...] = (1,)
    """How often each frame is shown, in a cycle. The video keeps its length in time."""

    def scenes(self, model: SpotModel, plain: Sequence[Trial]) -> dict[str, Outcomes]:
        """The same labels count as in `plain`, and the distance for a hit is scaled with the picture."""
        scoring = model.card.scoring
        if scoring.within_px:
            model = model.but(scoring=scoring.model_copy(update={"within_px": scoring.within_px * self.scale}))
        return by_scene([self._trial(model, each) for each in plain], model.card)

    def _trial(self, model: SpotModel, plain: Trial) -> Trial:
        stretch = np.tile(np.divide(self._size_wh(plain.spotter.size_wh), plain.spotter.size_wh), 2)
        with tempfile.TemporaryDirectory() as folder:
            shown = self.write(plain.clip, plain.spotter.rate, video := Path(folder, "video.mp4"))
            truths = {
                at: replace(truth, xyxy=truth.xyxy * stretch)
                for at, frame in enumerate(shown, 1)
                if (truth := plain.truths.get(frame))
            }
            if not truths:
                raise DataError(f"{plain.clip.labels}: labels none of the frames that are left at a lower rate")
            return Trial.of(model, replace(plain.clip, video=video, frames=range(1, len(shown) + 1), rate=None), truths)

    def _size_wh(self, source_wh: tuple[int, int]) -> tuple[int, int]:
        width, height = (2 * side for side in zoomed_wh(source_wh, self.scale / 2))  # H.264 needs even sizes.
        return width, height

    def write(self, clip: Clip, rate: float | None, path: Path) -> list[int]:
        """Returns the number in `clip` of each frame that it wrote. `rate` replaces the source's own."""
        shown: list[int] = []
        with open_pictures(clip.video) as reader:
            rate = (rate or reader.rate) * sum(self.copies) / len(self.copies)
            size_wh = self._size_wh(reader.size_wh)
            how = cv2.INTER_AREA if self.scale < 1 else cv2.INTER_CUBIC
            with VideoWriter(path, size_wh, rate, _CRF) as writer:
                for at, picture in enumerate(each for each in reader.pictures() if each.index + 1 in clip.frames):
                    for _ in range(self.copies[at % len(self.copies)]):
                        image = cv2.resize(picture.bgr(), size_wh, interpolation=how)
                        writer.write(Frame(len(shown) / rate, image))
                        shown.append(picture.index + 1)
        return shown


VARIANTS = {
    "encoded again": Variant(),
    "every sixth frame a repeat": Variant(copies=(1, 1, 1, 1, 2)),
    "half the frame rate": Variant(copies=(1, 0)),
    "half the size": Variant(0.5),
    "1.5 times the size": Variant(1.5),
}
