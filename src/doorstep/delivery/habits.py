"""What one camera has learnt: where its parcels lie, how often they come, and how far each witness can be believed.

Habits correct the log odds that the witnesses gave each event class against `other`:

    log_odds'_c = log_odds_c + weights . traits_c
"""

from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field, ValidationError

from doorstep.core.arrays import Array
from doorstep.core.errors import ModelError, describe
from doorstep.core.events import CLASSES, DELIVERY, OTHER, PICKUP
from doorstep.delivery.testimony import Record, Testimony
from doorstep.delivery.verdicts import EVENT_PRIOR, weigh_learnt_odds

# A place is described by its nearness to the points of a grid, so that what is learnt at one spot fades around it.
_GRID = np.stack(np.meshgrid(np.linspace(0, 1, 9), np.linspace(0, 1, 7)), axis=-1).reshape(-1, 2)
_REACH = 0.11
TRAITS = 7 + len(_GRID)
# In log odds: the most that a witness says, what a floor in view says against the hands, and where none speaks.
_SURE, _FLOOR, _NO_WITNESS = 6.0, 3.0, -8.0


def witnessed(testimony: Testimony) -> tuple[Array, Array]:
    """For each class, its log odds by the witness that says most for it, and its traits, each of about unit size."""
    odds, traits, change = np.zeros(len(CLASSES)), np.zeros((len(CLASSES), TRAITS)), testimony.change
    for event in (DELIVERY, PICKUP):
        load, floor = np.clip(testimony.carried[event - DELIVERY], -_SURE, _SURE), testimony.floor
        by_hands = load + np.log(EVENT_PRIOR) - _FLOOR * floor if floor < 1 else -np.inf
        if change and change.event == event and change.log_odds > by_hands:
            nearness = np.exp(-np.square(_GRID - change.place).sum(axis=1) / (2 * _REACH**2))
            odds[event] = np.clip(change.log_odds, -_SURE, _SURE)
            traits[event, :2] = 0.5, odds[event] / _SURE
            traits[event, -len(_GRID) :] = nearness / np.linalg.norm(nearness)
        elif floor < 1:
            action = np.tanh((testimony.action[event] - testimony.action[OTHER]) / 3)
            odds[event] = by_hands
            traits[event, 2:7] = 1, 0.25 if event == DELIVERY else -0.25, 2 * load / _SURE, floor / 2, action / 2
        else:
            odds[event] = _NO_WITNESS
    return odds, traits


class Habits(Record):
    version: Literal[1] = 1
    weights: tuple[float, ...] = Field(min_length=TRAITS, max_length=TRAITS)

    def evidence(self, testimony: Testimony) -> Array:
        odds, traits = witnessed(testimony)
        return weigh_learnt_odds(odds + traits @ self.weights) if traits.any() else np.array(testimony.evidence)

    @classmethod
    def load(cls, path: Path) -> "Habits":
        try:
            return cls.model_validate_json(path.read_bytes())
        except (OSError, ValidationError) as error:
            raise ModelError(f"{path}: {describe(error)}") from error
