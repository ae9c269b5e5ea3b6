"""What each camera has learnt from its user's reviews, and taking that back."""

from pydantic import BaseModel

from doorstep.delivery.footage import Footage
from doorstep.delivery.habits import Habits
from doorstep.delivery.judge import Judge
from doorstep.delivery.learning import LEAST_LABELS, learn
from doorstep.delivery.model import Model
from doorstep.delivery.verdicts import Verdict
from doorstep.service.database import Database
from doorstep.service.store import Store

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
    habits: Habits
    outcome: Outcome


class LearningJudge(Judge):
    """It looks its habits up for each visit, so `doorstep learn` takes effect while the service runs."""

    def __init__(self, model: Model, database: Database, camera: str) -> None:
        super().__init__(model)
        self._database, self._camera = database, camera

    def verdicts(self, footage: Footage) -> list[Verdict]:
        learnt = in_force(self._database, self._camera)
        self.habits = learnt.habits if learnt else None
        return super().verdicts(footage)


def in_force(database: Database, camera: str) -> Learnt | None:
    history = database.setting(_key(camera), [])
    return Learnt.model_validate(history[-1]) if history else None


def learn_from_reviews(store: Store, camera: str, model: Model) -> Outcome:
    habits, reviews, before, after = learn(store.examples(camera), model.card.uncertainty_threshold)
    outcome = Outcome(kept=habits is not None, reviews=reviews, mistakes_before=before, mistakes_after=after)
    if habits and (learnt := Learnt(habits=habits, outcome=outcome)) != in_force(store.database, camera):
        history = [*store.database.setting(_key(camera), []), learnt.model_dump(mode="json")]
        store.database.set(_key(camera), history[-_MOST_UNDOS:])
    return outcome


def undo(database: Database, camera: str) -> str:
    """Go back one step, and say to what."""
    history = database.setting(_key(camera), [])
    if not history:
        return "Nothing has been learnt, so there is nothing to undo."
    database.set(_key(camera), history[:-1])
    earlier = in_force(database, camera)
    return f"Back to what was learnt from {earlier.outcome.reviews} reviews." if earlier else "Back to the model alone."


def _key(camera: str) -> str:
    return f"habits/{camera}"
