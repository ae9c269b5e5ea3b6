"""The stages joined up, once, for files and cameras: packets, gate, lookout, judge, events and clips."""

import hashlib
import logging
import math
import os
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator

from doorstep.core.arrays import Image
from doorstep.core.errors import VideoError
from doorstep.core.events import Event
from doorstep.core.pictures import fit_wh
from doorstep.delivery.footage import FRAME_PIXELS, FRAMES_PER_S, Footage
from doorstep.delivery.judge import Judge
from doorstep.delivery.model import Model
from doorstep.pipeline.lookout import LEAD_S, Lookout
from doorstep.pipeline.recorder import Recorder
from doorstep.pipeline.results import Recording, Sighting, Status
from doorstep.pipeline.sentry import THUMBNAIL_PIXELS, Sentry
from doorstep.pipeline.view import View
from doorstep.video.gate import Gate
from doorstep.video.packets import Packet
from doorstep.video.picture import DecodedPicture
from doorstep.video.reader import Pace, VideoReader

__all__ = ["Recording", "Sighting", "Status", "Watcher"]

_log = logging.getLogger(__name__)
_ADVICE = (
    "key frames are more than 4 s apart, so every frame is decoded. To save CPU, set the camera's key frame "
    "(I-frame) interval to 2 s, and turn off any smart codec (H.264+, H.265+)"
)
# A visitor who has just come into the key frame that woke the gate needs this long to start a visit.
_LEAST_AWAKE_S = 1.0
# A camera whose codec was changed needs a new connection. This is twice the longest key frame interval in use.
_LONGEST_BLIND_S = 120.0


class Watcher:
    """One camera, across its connections. `view`, `status` and `latest_picture` are for any thread.

    Args:
        judge: Makes the Judge for each run, whose times start at zero again.
        clips: Whether to hold packets, for each event's clip and a sharp picture of its moment.
        gate: Whether to leave undecoded the stretches in which nothing changes.
    """

    def __init__(
        self,
        model: Model,
        view: View | None = None,
        judge: Callable[[], Judge] | None = None,
        clips: bool = True,
        gate: bool = True,
    ) -> None:
        self.model, self.view, self.clips, self.gate = model, view or View(), clips, gate
        self.judge = judge or (lambda: Judge(self.model))
        self._run: _Run | None = None
        self._last: tuple[Status, Image | None] = (Status(), None)
        self._advised = False

    @property
    def status(self) -> Status:
        return run.status if (run := self._run) else self._last[0]

    def latest_picture(self) -> Image | None:
        return run.latest_picture() if (run := self._run) else self._last[1]

    def run(
        self, reader: VideoReader, progress: Callable[[float, float], object] = lambda time_s, settled_s: None
    ) -> Iterator[Sighting | Recording]:
        """However the video ends, its open visits and their clips come first, and then any error.

        `progress` gets the time of each packet, and the time before which no visit starts that is still to come.
        """
        reader.rotate(self.view.rotate)
        run = self._run = _Run(self, reader)
        try:
            for packet in reader.packets():
                yield from run.update(packet)
                progress(packet.time_s + packet.skipped_s, run.settled_s + packet.skipped_s)
                if reader.live and packet.time_s > run.seen_s + _LONGEST_BLIND_S:
                    raise VideoError(f"{reader.name}: its frames can no longer be decoded")
                if reader.live and not self._advised and run.gate.keys_are_far_apart:
                    self._advised = True
                    _log.warning("%s: %s", reader.name, _ADVICE)
        except VideoError:
            yield from run.flush()
            raise
        else:
            yield from run.flush()
        finally:
            # The two refer to each other, so the run's decoders and frames would wait for the garbage collector.
            self._last, self._run = (run.status, run.latest_picture()), None


class _Run:
    """One pass over one reader."""

    def __init__(self, watcher: Watcher, reader: VideoReader) -> None:
        self._watcher, self._track, self._name = watcher, reader.track, reader.name
        self._identity = os.path.realpath(reader.path) if reader.path else uuid.uuid4().hex
        self._model, self._judge = watcher.model, watcher.judge()
        width, height = self._frame_wh = fit_wh(*reader.track.shape_wh, FRAME_PIXELS)
        if width < reader.track.size_wh[0]:
            self._frame_wh = width + width % 2, height + height % 2  # Even sizes are halved twice as fast.
        self.gate = Gate(reader.track, LEAD_S)
        self._sentry, self._lookout = Sentry(), Lookout(self._model.scene.still_there)
        self._former: Lookout | None = None
        """The one that ended the last visit, for as long as a rewinding can give it the frames that it has missed."""
        self._resumed_s = -math.inf
        self._recorder = Recorder(reader.track) if watcher.clips else None
        self._packet_pace, self._frame_pace = Pace(FRAMES_PER_S), Pace(FRAMES_PER_S)
        self._marks: deque[tuple[float, float, float]] = deque(maxlen=300 * FRAMES_PER_S)
        """Each frame's time, skipped time and arrival, for longer than a visit can last."""
        self._latest: DecodedPicture | None = None
        self._packet: Packet | None = None
        self._packets, self._woke_s, self._visited, self._shape = 0, 0.0, False, 0.0

    @property
    def status(self) -> Status:
        gate, unix_s = self.gate, self._packet.arrived_unix_s if self._packet else None
        advice = _ADVICE if gate.keys_are_far_apart else None
        visit_open = self._lookout.open_since_s is not None
        return Status(gate.asleep, visit_open, self._packets, gate.decoded, gate.key_interval_s, unix_s, advice)

    @property
    def seen_s(self) -> float:
        return self._latest.packet.time_s if self._latest else 0.0

    @property
    def settled_s(self) -> float:
        waiting = self._recorder.waiting_since_s if self._recorder else math.inf
        return min(self._lookout.earliest_start_s, self.gate.held_from_s, waiting)

    def latest_picture(self) -> Image | None:
        return latest.detached().bgr(self._frame_wh) if (latest := self._latest) else None

    def update(self, packet: Packet) -> Iterator[Sighting | Recording]:
        gate = self.gate
        self._packet, self._packets = packet, self._packets + 1
        if self._recorder:
            self._recorder.add(packet, self.settled_s)
        # Where each frame stands alone, those that won't be looked at need no decoding.
        if (wanted := self._packet_pace.takes(packet.time_s)) or not self._track.intra_only:
            if gate.asleep:
                self._woke_s, self._visited = packet.time_s, False
            yield from self._analyse(gate.feed(packet, wanted, self._key_differs))
        if gate.asleep and not gate.joins_on and self._lookout.latest_s > -math.inf:
            self._lookout = Lookout(self._model.scene.still_there)
        if self._former and self._former.latest_s < gate.held_from_s:
            self._former = None
        calm = self._lookout.open_since_s is None
        idle = calm and self._marks and self._marks[-1][0] >= self._woke_s + _LEAST_AWAKE_S
        if idle and self._watcher.gate and gate.can_sleep and self._latest:
            self._sentry.rest(self._thumbnail(self._latest), self._visited)
            gate.asleep = True
        if self._recorder:
            yield from self._recorder.finished(packet.time_s)

    def flush(self) -> Iterator[Sighting | Recording]:
        yield from self._analyse(self.gate.flush())
        yield from self._sightings(self._lookout.flush())
        if self._recorder:
            yield from self._recorder.finished(math.inf)

    def _key_differs(self, picture: DecodedPicture) -> bool:
        self._latest = picture
        return self._sentry.differs(self._thumbnail(picture), self._watcher.view)

    def _thumbnail(self, picture: DecodedPicture) -> Image:
        return picture.bgr(fit_wh(*self._frame_wh, THUMBNAIL_PIXELS))

    def _analyse(self, pictures: Iterable[DecodedPicture]) -> Iterator[Sighting]:
        for picture in pictures:
            packet, self._latest = picture.packet, picture
            if not self._frame_pace.takes(packet.time_s) or packet.time_s <= self._resumed_s:
                continue
            self._marks.append((packet.time_s, packet.skipped_s, packet.arrived_unix_s))
            shape, self._shape = self._shape, picture.coded_wh[0] / picture.coded_wh[1]
            if abs(shape / self._shape - 1) > 0.02:
                # Another shape shows another part of the place, which must not be compared with the old.
                yield from self._sightings(self._lookout.flush())
            yield from self._sightings(self._lookout.update(picture.frame(self._frame_wh), self._watcher.view))
            self._rewind_if_late()

    def _rewind_if_late(self) -> None:
        """A visit that has just opened then comes again, and is cut as if the gate had not slept."""
        lookout, former = self._lookout, self._former
        # With no rest since the last visit, the motion stages would have run on, with all that they had learnt.
        ran_on = former not in (None, lookout) and lookout.open_since_s is not None and not lookout.saw_rest
        if (lookout.came_late or ran_on) and self.gate.rewind():
            lookout.flush()
            if former and former.latest_s >= self.gate.held_from_s:
                self._lookout, self._resumed_s = former, former.latest_s

    def _sightings(self, ended: list[Footage]) -> list[Sighting]:
        """All at once, so that the visits' frames are freed before anyone needs memory to decode a sharp picture."""
        sightings = []
        for footage in ended:
            self._visited, self._former = True, self._lookout
            visit, size_wh = footage.visit, footage.size_wh
            name = f"{self._identity}:{visit.start_s + self._mark(visit.start_s)[1]:.2f}:{visit.path[0][1].xywh}"
            visit_id = hashlib.sha256(os.fsencode(name)).hexdigest()[:12]
            scale = [source / own for source, own in zip(self._track.size_wh, size_wh, strict=True)]
            verdicts = [self._watcher.view.weigh(each, size_wh) for each in self._judge.verdicts(footage)]
            labelled = [(each.label(self._model.card.uncertainty_threshold), each) for each in verdicts]
            so_far = self._recorder.around(visit.start_s, visit.end_s) if self._recorder else None
            events = []
            for index, (label, verdict) in enumerate([e for e in labelled if e[0] != "other"] or labelled[:1], 1):
                _, skipped_s, unix_s = self._mark(verdict.time_s)
                event = Event(
                    id=f"{visit_id}-{index}",
                    visit_id=visit_id,
                    source=self._name,
                    label=label,
                    start_s=round(visit.start_s + skipped_s, 2),
                    end_s=round(visit.end_s + skipped_s, 2),
                    time_s=round(verdict.time_s + skipped_s, 2),
                    probability=round(float(verdict.probabilities.max()), 3),
                    uncertainty=round(verdict.uncertainty, 3),
                    box_xywh=verdict.box.scaled(*scale).xywh if verdict.box and label != "other" else None,
                )
                events.append(event)
                moment = self._recorder.moment(verdict.time_s) if self._recorder else None
                stills = footage.before, footage.frame_at(verdict.time_s).image, footage.after
                sightings.append(Sighting(event, verdict, *stills, unix_s, moment, so_far))
            if self._recorder:
                self._recorder.expect(tuple(events), visit.start_s, visit.end_s)
        return sightings

    def _mark(self, time_s: float) -> tuple[float, float, float]:
        return min(self._marks, key=lambda mark: abs(mark[0] - time_s))
