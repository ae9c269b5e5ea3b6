"""What one camera has learnt: where its parcels lie, and how far each witness can be believed there.

Habits scale the Dirichlet parameter of each event class, and leave that of `other` alone:

    alpha'_c = alpha_c * exp(weights . traits_c)
"""

from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field, ValidationError

from doorstep.core.arrays import Array
from doorstep.core.errors import ModelError, describe
from doorstep.core.events import CLASSES, DELIVERY, OTHER, PICKUP
from doorstep.delivery.testimony import Record, Testimony
from doorstep.delivery.verdicts import weigh_odds

# A place is described by its nearness to the points of a grid, so that what is learnt at one spot fades around it.
_GRID = np.stack(np.meshgrid(np.linspace(0, 1, 9), np.linspace(0, 1, 7)), axis=-1).reshape(-1, 2)
_REACH = 0.11
TRAITS = 7 + len(_GRID)
_MOST_SHIFT = 8.0


def traits(testimony: Testimony) -> Array:
    """Classes x traits, each of about unit size."""
    rows, change = np.zeros((len(CLASSES), TRAITS)), testimony.change
    for event in (DELIVERY, PICKUP):
        if change and change.event == event:
            nearness = np.exp(-np.square(_GRID - change.place).sum(axis=1) / (2 * _REACH**2))
            rows[event, :2] = 1, np.clip(change.log_odds / 4, -1, 1)
            rows[event, -len(_GRID) :] = nearness / np.linalg.norm(nearness)
        else:
            action = np.tanh((testimony.action[event] - testimony.action[OTHER]) / 3)
            load = np.tanh(testimony.carried[event - DELIVERY] / 2)
            hidden = 1 - testimony.floor
            rows[event, 2:7] = (
                hidden,
                hidden * (1 if event == DELIVERY else -1) / 2,
                hidden * action,
                hidden * load,
                0.5,
            )
    return rows


class Habits(Record):
    version: Literal[1] = 1
    weights: tuple[float, ...] = Field(min_length=TRAITS, max_length=TRAITS)

    def evidence(self, testimony: Testimony) -> Array:
        shift = (traits(testimony) @ self.weights).clip(-_MOST_SHIFT, _MOST_SHIFT)
        before = np.array(testimony.evidence) + 1
        alpha = before * np.exp(shift)
        # Evidence is never lost: what one class gives up goes to the others.
        kept = (alpha * max(1 / alpha.min(), before.sum() / alpha.sum()) - 1).clip(min=0)
        # The odds that were learnt count as a witness's do, or a verdict that no witness backs would stay unsure.
        return np.asarray(kept + (weigh_odds(alpha) - weigh_odds(before)).clip(min=0))

    @classmethod
    def load(cls, path: Path) -> "Habits":
        try:
            return cls.model_validate_json(path.read_bytes())
        except (OSError, ValidationError) as error:
            raise ModelError(f"{path}: {describe(error)}") from error
