"""What each camera has learnt from its user's reviews, and taking that back.

Habits correct the mistakes of one model, so they hold only for the model file that they were learnt with.
"""

import hashlib
import logging
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from doorstep.core.errors import ModelError, describe
from doorstep.delivery.footage import Footage
from doorstep.delivery.habits import Habits
from doorstep.delivery.judge import Judge
from doorstep.delivery.learning import LEAST_LABELS, learn
from doorstep.delivery.model import Model
from doorstep.delivery.verdicts import Verdict
from doorstep.models.archive import SHIPPED
from doorstep.service.database import Database
from doorstep.service.store import Store

log = logging.getLogger(__name__)

_MOST_UNDOS = 10


class Outcome(BaseModel):
    """Mistakes are counted on reviews that the fit didn't see."""

    kept: bool
    reviews: int
    mistakes_before: int
    mistakes_after: int

    def words(self) -> str:
        if self.reviews < LEAST_LABELS:
            return f"Learning needs at least {LEAST_LABELS} reviewed events, and has {self.reviews}."
        if not self.mistakes_before:
            return f"Nothing changed: the model alone gets all {self.reviews} reviewed events right."
        counts = f"from {self.mistakes_before} to {self.mistakes_after}, each judged without its own review"
        if self.kept:
            return f"Learnt from {self.reviews} reviewed events. Mistakes on them fall {counts}."
        return f"Nothing changed: mistakes on {self.reviews} reviewed events would go {counts}."


class Learnt(BaseModel):
    model: str
    habits: Habits
    outcome: Outcome


class LearningJudge(Judge):
    """It looks its habits up for each visit, so `doorstep learn` takes effect while the service runs."""

    def __init__(self, model: Model, store: Store, camera: str) -> None:
        super().__init__(model)
        self._store, self._camera = store, camera

    def verdicts(self, footage: Footage) -> list[Verdict]:
        learnt = in_force(self._store.database, self._camera, self._store.model)
        self.habits = learnt.habits if learnt else None
        return super().verdicts(footage)


def fingerprint(model: Path | None) -> str:
    """Of the shipped model, unless a file is named."""
    try:
        with (model or SHIPPED).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    except OSError as error:
        raise ModelError(f"{model}: {describe(error)}") from error


def in_force(database: Database, camera: str, model: str) -> Learnt | None:
    history = _history(database, camera, model)
    return Learnt.model_validate(history[-1]) if history else None


def warn_if_set_aside(database: Database, camera: str, model: str) -> None:
    if database.setting(_key(camera)) and not _history(database, camera, model):
        log.warning("%s: what it learnt with another model isn't used. Review new events, and learn again.", camera)


def learn_from_reviews(store: Store, camera: str, model: Model) -> Outcome:
    habits, reviews, before, after = learn(store.examples(camera), model.card.uncertainty_threshold)
    outcome = Outcome(kept=habits is not None, reviews=reviews, mistakes_before=before, mistakes_after=after)
    if habits:
        history = _history(store.database, camera, store.model)
        learnt = Learnt(model=store.model, habits=habits, outcome=outcome).model_dump(mode="json")
        if history[-1:] != [learnt]:
            store.database.set(_key(camera), [*history, learnt][-_MOST_UNDOS:])
    return outcome


def undo(store: Store, camera: str) -> str:
    """Go back one step, and say to what."""
    history = _history(store.database, camera, store.model)
    if not history:
        return "Nothing has been learnt, so there is nothing to undo."
    store.database.set(_key(camera), history[:-1])
    earlier = in_force(store.database, camera, store.model)
    return f"Back to what was learnt from {earlier.outcome.reviews} reviews." if earlier else "Back to the model alone."


def _history(database: Database, camera: str, model: str) -> list[dict[str, Any]]:
    return [each for each in database.setting(_key(camera), []) if each.get("model") == model]


def _key(camera: str) -> str:
    return f"habits/{camera}"
