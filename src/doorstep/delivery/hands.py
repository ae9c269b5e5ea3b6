"""Hands evidence: whether a visitor came with a load and left without it, or the other way round.

Four stories compete: empty-handed throughout, loaded throughout, a delivery and a pickup. The last two may happen
between any two glimpses, and are likelier where the visitor is at the door, halts and stoops.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from doorstep.core.arrays import Array
from doorstep.delivery.glimpses import Glimpse

# A stoop begins and ends within this time of its middle, and someone who halts keeps their place for this long.
_AROUND_S, _HALT_S = 2.5, 0.6
# In shares of the picture's height: beyond these, a deeper stoop or a closer visitor says no more.
_DEEP, _CLOSE = 0.3, 0.6


class HandsWeights(NamedTuple):
    """Fitted on validation scenes whose floor is hidden, and stored in the model's card. A fit starts here."""

    lean: float = 0.0
    """Added to each glimpse's logit. In a visit, one that is in doubt more often hides a load."""
    gain: float = 5.0
    echo: float = 10.0
    """Glimpses repeat each other's mistakes: this many say half as much as any number could."""
    pause: float = 1.0
    stoop: float = 1.0
    close: float = 1.0
    halt: float = 1.0
    kept: float = 0.0
    event: float = 0.0
    """The log odds, against empty hands, of a load that is kept and of one that changes hands."""


class Carrying(NamedTuple):
    """A visit's glimpses, as the stories need them."""

    times: Array
    holds: Array
    trust: Array
    """For each glimpse. A distant figure counts for less, and what is no person for nothing."""
    moments: Array
    """For each gap between glimpses: the log of its length, and how they stoop, come close and halt, from 0 to 1."""

    @classmethod
    def of(cls, glimpses: list[Glimpse]) -> "Carrying":
        """It takes two glimpses or more."""
        times, holds, person = np.array([(each.time_s, each.holds, each.person) for each in glimpses]).T
        sizes, tops, cuts, across = np.array([each.figure for each in glimpses]).T
        moments = []
        for gap, (start_s, end_s) in enumerate(pairwise(times)):
            sides = (times <= start_s) & (times > start_s - _AROUND_S), (times >= end_s) & (times < end_s + _AROUND_S)
            # A glimpse that shows nobody is no stoop: the network loses people more often than they duck out of view.
            lowest = tops[gap : gap + 2].max(where=sizes[gap : gap + 2] > 0, initial=0)
            stoop = (lowest - max(tops[side].min() for side in sides)) / _DEEP
            close = min(cuts[side].max() for side in sides) / _CLOSE
            near = (sizes > 0) & (times >= start_s - _HALT_S) & (times <= end_s + _HALT_S)
            halt = 1 - np.ptp(across[near]) / sizes[near].max() if near.any() else 0
            moments.append((np.log(end_s - start_s), *np.clip((stoop, close, halt), 0, 1)))
        trust = np.sqrt((sizes / _CLOSE).clip(max=1)) * (1 + np.tanh(person / 2)) / 2
        return cls(times, holds, trust, np.array(moments))

    def log_odds(self, weights: HandsWeights) -> Array:
        """Of a delivery and of a pickup, against neither, at each gap between glimpses."""

        def loaded(votes: Array, voters: Array) -> Array:
            return np.asarray(weights.gain * votes / (voters + weights.echo))

        votes, voters = np.cumsum(self.trust * (self.holds + weights.lean)), np.cumsum(self.trust)
        came, left = loaded(votes[:-1], voters[:-1]), loaded(votes[-1] - votes[:-1], voters[-1] - voters[:-1])
        neither = np.logaddexp(0, weights.kept + loaded(votes[-1], voters[-1]))
        moment = self.moments @ (weights.pause, weights.stoop, weights.close, weights.halt)
        return np.asarray(np.stack((came, left)) + moment - np.log(len(moment)) + weights.event - neither)


class Exchange(NamedTuple):
    log_odds: tuple[float, float]
    """Of a delivery and of a pickup, against neither."""
    time_s: float


def hands_evidence(glimpses: list[Glimpse], weights: HandsWeights) -> Exchange:
    carrying = Carrying.of(glimpses)
    by_gap = carrying.log_odds(weights)
    delivery, pickup = np.logaddexp.reduce(by_gap, axis=1).tolist()
    gap = by_gap[int(pickup > delivery)].argmax()
    return Exchange((delivery, pickup), float(carrying.times[gap : gap + 2].mean()))
