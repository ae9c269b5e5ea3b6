"""The tiny-object stages joined up, for files, folders of frames and streams."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice

import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.errors import VideoError
from doorstep.pipeline.shots import rate_of, shots_of, zoomed_wh
from doorstep.tiny.boxes import Found
from doorstep.tiny.detections import Detections
from doorstep.tiny.detector import Detect
from doorstep.tiny.faintness import detect_in_faint
from doorstep.tiny.linking import link
from doorstep.tiny.model import SpotCard, SpotModel
from doorstep.tiny.moments import Moment, moments
from doorstep.tiny.rescaling import Rescaling, detect_with_large
from doorstep.tiny.stacks import stack
from doorstep.tiny.steps import Step
from doorstep.tiny.zoom import choose_zoom
from doorstep.video.picture import Picture
from doorstep.video.pictures import ImageFolder
from doorstep.video.reader import VideoReader

_PROBED = 3
_MOST_PROBE_PIXELS = 64 * 2**20


class Spotter:
    """One pass over one source. `rate` replaces the source's own times, and `zoom` the model's choice of scale."""

    def __init__(
        self, model: SpotModel, size_wh: tuple[int, int], rate: float | None = None, zoom: float | None = None
    ) -> None:
        self._model, self.size_wh = model, size_wh
        self.rate, self.zoom = rate, zoom

    @classmethod
    def of(
        cls, model: SpotModel, reader: VideoReader | ImageFolder, rate: float | None = None, zoom: float | None = None
    ) -> "Spotter":
        return cls(model, reader.size_wh, rate_of(reader, model.card.viewing, rate), zoom)

    def run(self, pictures: Iterable[Picture]) -> Iterator[Detections]:
        """One result for each frame, in order. A damaged source raises after its last good frame's result."""
        errors: list[VideoError] = []

        def until_damaged() -> Iterator[Picture]:
            try:
                yield from pictures
            except VideoError as error:
                errors.append(error)

        yield from self.follow(self.detect(until_damaged()), self._model.card)
        if errors:
            raise errors[0]

    def detect(self, pictures: Iterator[Picture]) -> Iterator[Step]:
        """Each distinct frame's own detections, in the network's pixels."""
        viewing = self._model.card.viewing
        find: Detect = self._find
        if self.zoom is None:
            opening = self._opening(pictures)
            self.zoom = choose_zoom(viewing, self.size_wh, partial(self._probe, opening))
            pictures = chain((opening.popleft() for _ in range(len(opening))), pictures)
            if viewing.object_px is not None:
                # From above, enlarging for false finds would make more of them, from chimneys and walkers.
                find = Rescaling(find, viewing.object_px, 0 if viewing.one_size else viewing.pixels)
        for moment in self._moments(pictures, self.zoom):
            yield Step(moment.shot.stamps, find(stack(*moment.pictures)))

    def follow(self, frames: Iterable[Step], card: SpotCard) -> Iterator[Detections]:
        for stamps, found, track_ids in link(frames, card.linking, card.threshold):
            assert self.zoom is not None
            to_source = np.divide(self.size_wh, zoomed_wh(self.size_wh, self.zoom))
            xyxy = (found.xyxy * np.tile(to_source, 2)).clip(0, 2 * self.size_wh)
            inside = (xyxy[:, 2:] > xyxy[:, :2]).all(1)
            labels = tuple(card.labels[kind] for kind in found.classes[inside])
            for stamp in stamps:
                yield Detections(*stamp, xyxy[inside], found.scores[inside], track_ids[inside], labels)

    def _find(self, stacked: Array) -> Found:
        detect, viewing = self._model.detect, self._model.card.viewing
        if viewing.object_px is not None and not viewing.one_size:
            detect = partial(detect_with_large, detect, object_px=viewing.object_px)
        return detect(stacked) if viewing.look is None else detect_in_faint(detect, stacked, viewing.look)

    def _moments(self, pictures: Iterable[Picture], zoom: float) -> Iterator[Moment]:
        viewing = self._model.card.viewing
        shots = shots_of(pictures, zoomed_wh(self.size_wh, zoom), self.rate)
        return moments(shots, viewing.gap_s, viewing.background_s, viewing.register_frames)

    def _opening(self, pictures: Iterator[Picture]) -> deque[Picture]:
        """Enough frames for a few moments, as far as memory allows."""
        viewing, opening = self._model.card.viewing, deque[Picture]()
        if viewing.object_px is not None:
            for picture in islice(pictures, max(_PROBED, _MOST_PROBE_PIXELS // int(np.prod(self.size_wh)))):
                opening.append(picture)
                if len(opening) >= _PROBED and self._time_s(picture) - self._time_s(opening[0]) >= 2 * viewing.gap_s:
                    break
        return opening

    def _time_s(self, picture: Picture) -> float:
        return picture.time_s if self.rate is None else picture.index / self.rate

    def _probe(self, opening: deque[Picture], zoom: float) -> Iterator[Found]:
        spread = [opening[at * (len(opening) - 1) // (_PROBED - 1)] for at in range(_PROBED)] if opening else []
        return (self._find(stack(*each.pictures)) for each in self._moments(spread, zoom))
