import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from doorstep.core.errors import ModelError
from doorstep.core.events import DELIVERY
from doorstep.delivery import testimony as said
from doorstep.delivery.habits import TRAITS, Habits
from doorstep.delivery.learning import LEAST_LABELS, learn
from doorstep.delivery.verdicts import label_of, weigh_change, weigh_floor, weigh_hands

THRESHOLD = 0.25
MAT, BIN = (0.5, 0.8), (0.1, 0.3)


def appeared(place, log_odds):
    change = said.SeenChange(event=DELIVERY, log_odds=log_odds, place=place)
    return said.Testimony(
        evidence=tuple(weigh_change(DELIVERY, log_odds) + 1), action=(0, 0, 0), floor=1, change=change
    )


def test_a_camera_learns_that_what_appears_by_the_bin_is_no_parcel():
    lesson = learn([(appeared(MAT, 2), "delivery"), (appeared(BIN, 1), "other")] * 10, THRESHOLD)
    assert (lesson.mistakes_before, lesson.mistakes_after) == (10, 0)
    assert label_of(lesson.habits.evidence(appeared((0.12, 0.28), 0.9)), THRESHOLD) == "other"
    assert label_of(lesson.habits.evidence(appeared((0.55, 0.75), 1.5)), THRESHOLD) == "delivery"


def test_nothing_is_kept_when_the_model_was_right_or_the_labels_are_few():
    assert learn([(appeared(MAT, 2), "delivery")] * 20, THRESHOLD).habits is None
    assert learn([(appeared(BIN, 1), "other")] * (LEAST_LABELS - 1), THRESHOLD).habits is None
    assert learn([], THRESHOLD) == (None, 0, 0, 0)


def test_one_stray_label_teaches_nothing():
    assert learn([(appeared(MAT, 2), "delivery")] * 19 + [(appeared(BIN, 1), "other")], THRESHOLD).habits is None


@given(st.floats(-30, 30), st.floats(0, 1), st.integers(0, 99), st.sampled_from((0, 1, 100)))
def test_habits_give_valid_evidence_and_without_weight_follow_the_witness(log_odds, x, seed, spread):
    testimony = appeared((x, 0.5), log_odds)
    evidence = Habits(weights=tuple(np.random.default_rng(seed).normal(0, spread, TRAITS))).evidence(testimony)
    assert np.isfinite(evidence).all()
    assert evidence.min() >= 0
    assert spread or abs(log_odds) < 0.1 or (evidence.argmax() == DELIVERY) == (log_odds > 0)


def test_a_camera_learns_to_believe_the_hands_but_never_against_a_floor_in_view():
    def carried(log_odds, floor=0):
        evidence = tuple(weigh_hands((log_odds, -4)) + weigh_floor(floor))
        return said.Testimony(evidence=evidence, action=(0, 0, 0), carried=(log_odds, -4), floor=floor)

    lesson = learn([(carried(1), "delivery"), (carried(-2), "other")] * 10, THRESHOLD)
    assert (lesson.mistakes_before, lesson.mistakes_after) == (10, 0)
    assert label_of(lesson.habits.evidence(carried(5, floor=1)), THRESHOLD) == "other"


def test_a_damaged_file_of_habits_is_named(tmp_path):
    (path := tmp_path / "front.json").write_text('{"version": 2}')
    with pytest.raises(ModelError, match=r"front\.json: version"):
        Habits.load(path)
