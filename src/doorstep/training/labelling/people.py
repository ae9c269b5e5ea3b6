"""One video's motion events, and the tracks of the people in them."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from doorstep.core.arrays import Image
from doorstep.core.boxes import Box
from doorstep.core.pictures import size_wh
from doorstep.delivery.action import closest_moment_s
from doorstep.delivery.model import Model
from doorstep.training.labelling.overlap import Extent
from doorstep.training.labelling.tracker import Person, track_people
from doorstep.training.labelling.tracks import PersonTrack, read_tracks, write_tracks
from doorstep.training.own_samples import fingerprint, visits_in

if TYPE_CHECKING:
    from doorstep.training.teachers import Detector

_LOOKS_PER_S = 2
_COCO_PERSON, _LEAST_SCORE = 1, 0.8


class Watched(NamedTuple):
    visits: list[Extent]
    closest_s: list[float]
    """For each visit, when its visitor was closest."""
    tracks: list[PersonTrack]
    tracks_file: Path


class PeopleFinder:
    """The detector looks only during visits. Tracks are kept in `folder`, so it sees no video twice."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._model = folder, Model.load()

    @cached_property
    def _detector(self) -> "Detector":
        from doorstep.training.teachers import Detector  # transformers is slow to import

        return Detector()

    def watch(self, video: Path) -> Watched:
        path = self._folder / f"{fingerprint(video)}.json"
        known, visits, closest_s = path.exists(), [], []
        sightings: dict[int, tuple[float, list[Person]]] = {}
        for footage in visits_in(video, self._model):
            visits.append(visit := Extent.of_visit(footage))
            closest_s.append(closest_moment_s(footage))
            for time_s, image in [] if known else footage.frames:
                slot = int(time_s * _LOOKS_PER_S)
                if visit.start_s <= time_s <= visit.end_s and slot not in sightings:
                    sightings[slot] = time_s, self._people(image)
        if not known:
            write_tracks(path, track_people(sightings[slot] for slot in sorted(sightings)))
        return Watched(visits, closest_s, read_tracks(path), path)

    def _people(self, image: Image) -> list[Person]:
        found = self._detector(image, _LEAST_SCORE)
        boxes: list[Box] = [box.clipped(*size_wh(image)) for category, box in found if category == _COCO_PERSON]
        return [Person.seen(image, box) for box in boxes if box.area > 0]
