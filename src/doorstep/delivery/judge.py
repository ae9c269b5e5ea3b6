"""Hearing both witnesses about each finished visit."""

from collections import deque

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
        events, overruled, floor = [], [], floor_in_view(footage)
        for finding in findings:
            evidence = action + weigh_change(finding.event, finding.log_odds)
            if self._already_reported(finding):
                floor = 1.0  # What the action network saw is accounted for.
            elif evidence.argmax() == finding.event:
                events.append(Verdict(evidence, finding.time_s, finding.box))
                self._reported.append(finding)
            elif finding.log_odds > 0:
                overruled.append(Verdict(evidence, finding.time_s))
        if events or overruled:
            return sorted(events, key=lambda each: each.time_s) or overruled[:1]
        mover = weigh_mover(model.scene.person_logit(footage, footage.visit.path))
        return [Verdict(action + weigh_floor(floor) + mover, closest_moment_s(footage))]

    def _already_reported(self, finding: Finding) -> bool:
        return any(
            each.view == finding.view
            and abs(each.time_s - finding.time_s) < _SAME_EVENT_S
            and each.box.overlap(finding.box) > 0.3
            for each in self._reported
        )
