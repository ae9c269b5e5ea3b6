"""Hearing the witnesses about each finished visit."""

import math
from collections import deque

import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.events import CLASSES
from doorstep.delivery.action import action_evidence, closest_moment_s
from doorstep.delivery.findings import Finding, findings_in
from doorstep.delivery.floor import floor_in_view, glimpses_over_hidden_floor
from doorstep.delivery.footage import Footage
from doorstep.delivery.habits import Habits
from doorstep.delivery.hands import HandsWeights, hands_evidence
from doorstep.delivery.model import Model
from doorstep.delivery.testimony import SeenChange, Testimony
from doorstep.delivery.verdicts import (
    PLAIN_LOG_ODDS,
    Verdict,
    weigh_action,
    weigh_change,
    weigh_floor,
    weigh_hands,
    weigh_mover,
)

# Overlapping visits see one change at times this close to each other.
_SAME_EVENT_S = 4.0


class Judge:
    """For one camera. It remembers its events, so that two visits never report the same one."""

    def __init__(self, model: Model, habits: Habits | None = None) -> None:
        self._model = model
        self.habits = habits
        self._reported: deque[Finding] = deque(maxlen=64)

    def verdicts(self, footage: Footage) -> list[Verdict]:
        """One for each event of a visit, or one for the visit if it has none."""
        model = self._model
        findings = findings_in(model, footage)
        fresh = [each for each in findings if not self._already_reported(each)]
        likely = [each for each in fresh if each.log_odds > 0]
        # If there is a change, or another visit has reported one, what the action network saw is accounted for.
        glimpses = [] if likely or fresh != findings else glimpses_over_hidden_floor(model, footage)
        floor = floor_in_view(footage) if glimpses else 1.0
        hands = hands_evidence(glimpses, HandsWeights(**model.card.hands_weights)) if glimpses else None
        loads = hands.log_odds if hands else (0.0, 0.0)
        person = math.inf if likely or hands else model.scene.person_logit(footage, footage.visit.path)
        # The action network couldn't outweigh a plain change. Nor could it an unchanged floor, and snow makes
        # hundreds of visits a minute in which nobody comes.
        plain = bool(likely) and all(each.log_odds > PLAIN_LOG_ODDS for each in likely)
        settled = plain or (person < 0 and floor == 1 and not findings)
        seen = np.ones(len(CLASSES)) if settled else action_evidence(model.action, footage, model.card.framing)
        action = weigh_action(seen)

        def verdict(evidence: Array, finding: Finding | None) -> Verdict:
            change = finding and _seen_change(finding, footage)
            testimony = Testimony(
                evidence=tuple(evidence), action=tuple(np.log(seen)), carried=loads, floor=floor, change=change
            )
            evidence = self.habits.evidence(testimony) if self.habits else evidence
            if finding and evidence.argmax() == finding.event:
                self._reported.append(finding)
                return Verdict(evidence, finding.time_s, finding.box, testimony)
            return Verdict(evidence, hands.time_s if hands else closest_moment_s(footage), None, testimony)

        if likely:
            verdicts = [verdict(action + weigh_change(each.event, each.log_odds), each) for each in likely]
            return sorted((each for each in verdicts if each.box), key=lambda each: each.time_s) or verdicts[:1]
        doubtful, unchanged = next(iter(fresh), None), weigh_floor(floor)
        if doubtful:  # The floor did change, so it says no more against a parcel than that change does.
            unchanged = np.minimum(unchanged, weigh_change(doubtful.event, doubtful.log_odds))
        return [verdict(action + unchanged + weigh_mover(person) + (1 - floor) * weigh_hands(loads), doubtful)]

    def _already_reported(self, finding: Finding) -> bool:
        return any(
            each.view == finding.view
            and abs(each.time_s - finding.time_s) < _SAME_EVENT_S
            and each.box.overlap(finding.box) > 0.3
            for each in self._reported
        )


def _seen_change(finding: Finding, footage: Footage) -> SeenChange:
    place = np.divide(finding.box.centre, footage.size_wh)
    return SeenChange(event=finding.event, log_odds=finding.log_odds, place=tuple(place))
