import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from doorstep.core.events import BACKWARDS, DELIVERY, PICKUP
from doorstep.delivery.verdicts import Verdict, weigh_action, weigh_change, weigh_floor, weigh_hands

actions = st.lists(st.floats(-10, 10), min_size=3, max_size=3).map(np.exp)


def test_no_evidence_is_unsure():
    verdict = Verdict(weigh_change(DELIVERY, 0) + weigh_floor(0), 0)
    assert (verdict.uncertainty, verdict.label(0.5)) == (1, "unsure")


@given(actions)
def test_action_never_outvotes_an_unchanged_floor_or_a_clear_change(action):
    assert Verdict(weigh_action(action) + weigh_floor(1), 0).likeliest == "other"
    assert Verdict(weigh_action(action) + weigh_change(DELIVERY, 4), 0).likeliest == "delivery"


def test_action_alone_decides_where_the_floor_is_out_of_view():
    assert Verdict(weigh_action(np.exp([-3, 6, -3])) + weigh_floor(0), 0).label(0.3) == "delivery"


@given(actions, st.floats(-30, 30))
def test_fusion_treats_a_pickup_as_a_delivery_backwards(action, log_odds):
    forwards = weigh_action(action) + weigh_change(DELIVERY, log_odds)
    assert weigh_action(action[BACKWARDS]) + weigh_change(PICKUP, log_odds) == pytest.approx(forwards[BACKWARDS])


@pytest.mark.parametrize(
    ("log_odds", "label"),
    [((4, -3), "delivery"), ((-3, 4), "pickup"), ((-4, -4), "other"), ((1, -1), "unsure"), ((4, 4), "unsure")],
)
def test_over_a_hidden_floor_only_plain_hands_decide(model, log_odds, label):
    verdict = Verdict(weigh_action(np.exp([1.5, -1, -1])) + weigh_hands(log_odds), 0)
    assert verdict.label(model.card.uncertainty_threshold) == label
