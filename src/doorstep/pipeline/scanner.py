"""From one video file to its events."""

import hashlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from doorstep.core.errors import VideoError
from doorstep.core.events import Event
from doorstep.delivery.footage import FRAME_PIXELS, FRAMES_PER_S, Footage
from doorstep.delivery.judge import Judge
from doorstep.delivery.model import Model
from doorstep.delivery.verdicts import Verdict
from doorstep.pipeline.cutter import VisitCutter
from doorstep.video.reader import VideoReader


def scan_video(
    path: Path, model: Model, progress: Callable[[float], None] = lambda share: None
) -> Iterator[tuple[Event, Verdict]]:
    """Events come as their visits end. A damaged file gives those before the damage, and then its error."""
    judge = Judge(model)
    with VideoReader(path) as reader:
        for number, footage in enumerate(_visits(reader, VisitCutter(model.scene.still_there), progress)):
            visit = footage.visit
            visit_id = hashlib.sha256(os.fsencode(f"{path.resolve()}:{number}:{visit.start_s}")).hexdigest()[:12]
            scale_x, scale_y = (source / own for source, own in zip(reader.size_wh, footage.size_wh, strict=True))
            for index, verdict in enumerate(judge.verdicts(footage), start=1):
                label = verdict.label(model.card.uncertainty_threshold)
                event = Event(
                    id=f"{visit_id}-{index}",
                    visit_id=visit_id,
                    source=str(path),
                    label=label,
                    start_s=round(visit.start_s, 2),
                    end_s=round(visit.end_s, 2),
                    time_s=round(verdict.time_s, 2),
                    probability=round(float(verdict.probabilities.max()), 3),
                    uncertainty=round(verdict.uncertainty, 3),
                    box_xywh=verdict.box.scaled(scale_x, scale_y).xywh if verdict.box and label != "other" else None,
                )
                yield event, verdict


def _visits(reader: VideoReader, cutter: VisitCutter, progress: Callable[[float], None]) -> Iterator[Footage]:
    try:
        for frame in reader.frames(FRAMES_PER_S, FRAME_PIXELS):
            progress(min(1.0, frame.time_s / reader.duration_s) if reader.duration_s else 0.0)
            yield from cutter.update(frame)
    except VideoError:
        yield from cutter.flush()
        raise
    yield from cutter.flush()
