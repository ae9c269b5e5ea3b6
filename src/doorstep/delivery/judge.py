"""Hearing both witnesses about each finished visit."""

from collections import deque

from doorstep.core.events import OTHER
from doorstep.delivery.action import action_evidence, closest_moment_s
from doorstep.delivery.findings import Finding, find, weigh
from doorstep.delivery.floor import floor_in_view
from doorstep.delivery.footage import Footage
from doorstep.delivery.model import Model
from doorstep.delivery.verdicts import Verdict, weigh_action, weigh_change, weigh_floor, weigh_mover

# Overlapping visits see one change at times this close to each other.
_SAME_EVENT_S = 4.0


class Judge:
    """For one camera. It remembers its events, so that two visits never report the same one."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._reported: deque[Finding] = deque(maxlen=64)

    def verdicts(self, footage: Footage) -> list[Verdict]:
        """One for each event of a visit, or one for the visit if it has none."""
        model = self._model
        action = weigh_action(action_evidence(model.action, footage, model.card.framing))
        findings = weigh(find(model.scene, footage), footage, model.card.cue_weights)
        new = [each for each in findings if not self._already_reported(each)]
        if new:
            verdicts = [Verdict(action + weigh_change(each.view, each.log_odds), each.time_s, each.box) for each in new]
            upheld = [index for index, each in enumerate(verdicts) if each.evidence.argmax() != OTHER]
            self._reported += [new[index] for index in upheld]
            return sorted((verdicts[index] for index in upheld or [0]), key=lambda each: each.time_s)
        floor = weigh_floor(1.0 if findings else floor_in_view(footage))
        mover = weigh_mover(model.scene.person_logit(footage, footage.visit.path))
        return [Verdict(action + floor + mover, closest_moment_s(footage))]

    def _already_reported(self, finding: Finding) -> bool:
        return any(
            each.view == finding.view
            and abs(each.time_s - finding.time_s) < _SAME_EVENT_S
            and each.box.overlap(finding.box) > 0.3
            for each in self._reported
        )
