"""What every system makes of one video. It is decoded once, and the 3D networks all judge the same visits."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.events import CLASSES, DELIVERY
from doorstep.core.pictures import Frame
from doorstep.datasets.manifest import LabelledVideo
from doorstep.delivery.action import action_evidence
from doorstep.delivery.clips import Framing, choose_shots, cut_clip
from doorstep.delivery.evidence import LOGIT_LIMIT, probabilities, uncertainty
from doorstep.delivery.footage import FRAME_PIXELS, FRAMES_PER_S
from doorstep.delivery.judge import Judge
from doorstep.evaluation.scanning import load_once
from doorstep.models.runtime import Network
from doorstep.pipeline.cutter import VisitCutter
from doorstep.training.baselines.systems import LOOKS_PER_S, frame_score
from doorstep.video.reader import Pace, VideoReader


class Call(NamedTuple):
    """One system's, on one video. With several visits, it is that on the likeliest delivery."""

    score: float = 0.0
    uncertainty: float = 0.0
    confidence: float = 1.0

    @classmethod
    def of(cls, evidence: Array) -> "Call":
        shares = probabilities(evidence)
        return cls(float(shares[DELIVERY]), uncertainty(evidence), float(shares.max()))


class Heard(NamedTuple):
    row: LabelledVideo
    calls: dict[str, Call]
    alerted: bool
    """Whether the shipped model reports a delivery."""
    unsure: list[tuple[float, float]]
    """The time and the uncertainty of each verdict of which it is unsure."""


@dataclass(frozen=True)
class Panel:
    """The ONNX files of the trained rows."""

    actions: dict[str, tuple[Path, Framing]]
    baselines: dict[str, list[Path]]

    @property
    def framings(self) -> set[Framing]:
        return {framing for _, framing in self.actions.values()}


@cache
def _network(path: Path) -> Network:
    return Network(path.read_bytes())


def _silence(clip: Array) -> Array:
    return np.full((1, len(CLASSES)), -LOGIT_LIMIT)


def hear(row: LabelledVideo, panel: Panel) -> Heard:
    model, pace = load_once(None).remembering(), Pace(LOOKS_PER_S)
    fused, scene = Judge(model), Judge(replace(model, action=cast(Network, _silence)))
    calls: dict[str, list[Call]] = {name: [] for name in (*panel.actions, *panel.baselines, "action", "scene", "fused")}
    verdicts = []

    def frames(reader: VideoReader) -> Iterator[Frame]:
        for frame in reader.frames(FRAMES_PER_S, FRAME_PIXELS):
            for name, files in panel.baselines.items() if pace.takes(frame.time_s) else ():
                calls[name].append(Call(frame_score(frame.image, *map(_network, files))))
            yield frame

    with VideoReader(row.video) as reader:
        for footage in VisitCutter(model.scene.still_there).run(frames(reader)):
            clips = {framing: cut_clip(footage, choose_shots(footage, framing)) for framing in panel.framings}
            for name, (file, framing) in panel.actions.items():
                logits = _network(file)(clips[framing])[0].astype(float)
                calls[name].append(Call.of(np.exp(logits.clip(-LOGIT_LIMIT, LOGIT_LIMIT))))
            calls["action"].append(Call.of(action_evidence(model.action, footage, model.card.framing)))
            calls["scene"] += [Call.of(verdict.evidence) for verdict in scene.verdicts(footage)]
            verdicts += fused.verdicts(footage)
    calls["fused"] = [Call.of(verdict.evidence) for verdict in verdicts]
    labels = [verdict.label(model.card.uncertainty_threshold) for verdict in verdicts]
    return Heard(
        row,
        # The 2D baseline max-pools each 15 s, and a video is positive if any 15 s are, so all take the maximum.
        {name: max(own, default=Call()) for name, own in calls.items()},
        "delivery" in labels,
        [(each.time_s, each.uncertainty) for each, label in zip(verdicts, labels, strict=True) if label == "unsure"],
    )
