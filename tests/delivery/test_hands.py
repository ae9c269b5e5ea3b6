import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from doorstep.core.events import DELIVERY, OTHER, PICKUP
from doorstep.delivery.glimpses import Figure, Glimpse
from doorstep.delivery.hands import Carrying, HandsWeights, hands_evidence
from doorstep.training.hands_fitting import likeliest_weights

FAR, AT_DOOR, STOOPING = Figure(0.4, 0.3, 0), Figure(0.9, 0.1, 0.9), Figure(0.6, 0.5, 0.5)
CALL = [*[FAR] * 6, *[AT_DOOR] * 4, STOOPING, STOOPING, *[AT_DOOR] * 4, *[FAR] * 6]


def seen(holds, figures=CALL, person=5):
    return [Glimpse(0.4 * n, each, person, None, figures[n]) for n, each in enumerate(holds)]


@pytest.fixture(scope="module")
def weights(model):
    return HandsWeights(**model.card.hands_weights)


@pytest.mark.parametrize(
    ("came", "left", "expected"), [(3, -3, DELIVERY), (-3, 3, PICKUP), (3, 3, OTHER), (-3, -3, OTHER)]
)
def test_only_a_load_that_comes_or_goes_is_an_event(weights, came, left, expected):
    log_odds, time_s = hands_evidence(seen([came] * 11 + [left] * 11), weights)
    assert np.argmax([0, *log_odds]) == expected
    assert expected == OTHER or time_s == pytest.approx(4.2)


def test_a_load_that_the_body_hides_on_the_way_out_is_no_delivery(weights):
    assert max(hands_evidence(seen([3] * 14 + [0] * 8), weights).log_odds) < 0


def test_a_load_that_vanishes_at_the_door_says_more_than_one_that_vanishes_far_away(weights):
    holds = [3] * 11 + [-3] * 11
    at_door, far = (hands_evidence(seen(holds, each), weights).log_odds[0] for each in (CALL, [FAR] * 22))
    assert at_door > far + 2


def test_a_load_that_vanishes_at_a_halt_says_more_than_one_that_vanishes_on_the_move():
    holds, moving = [3] * 11 + [-3] * 11, [each._replace(across=0.2 * n) for n, each in enumerate(CALL)]
    halted, passing = (hands_evidence(seen(holds, each), HandsWeights()).log_odds[0] for each in (CALL, moving))
    assert halted > passing + 0.5


def test_a_glimpse_that_shows_nobody_is_no_stoop():
    lost, stooping = (
        Carrying.of(seen([0] * 5, [AT_DOOR, AT_DOOR, each, AT_DOOR, AT_DOOR])) for each in (Figure(), STOOPING)
    )
    assert (lost.moments[:, 1].max(), stooping.moments[:, 1].max()) == (0, 1)


def test_what_is_no_person_holds_nothing(weights):
    loaded, empty = (hands_evidence(seen([each] * 11 + [-3] * 11, person=-12), weights) for each in (8, -3))
    assert loaded.log_odds == pytest.approx(empty.log_odds, abs=0.01)


@given(st.lists(st.tuples(st.floats(-15, 15), st.sampled_from([FAR, AT_DOOR, STOOPING])), min_size=2, max_size=40))
def test_played_backwards_a_delivery_and_a_pickup_swap(steps):
    forwards, backwards = (
        hands_evidence(seen(*zip(*each, strict=True)), HandsWeights()) for each in (steps, steps[::-1])
    )
    assert forwards.log_odds == pytest.approx(backwards.log_odds[::-1], abs=1e-6)


def test_the_fit_corrects_a_network_that_is_slow_to_see_loads():
    noise = np.random.default_rng(0)
    stories = [(-2, -7, DELIVERY), (-7, -2, PICKUP), (-7, -7, OTHER), (-2, -2, OTHER)] * 8
    examples = [(Carrying.of(seen(np.repeat([a, b], 11) + noise.normal(0, 1, 22))), label) for a, b, label in stories]

    def right(weights):
        return sum(np.argmax([0, *np.logaddexp.reduce(c.log_odds(weights), axis=1)]) == y for c, y in examples)

    assert right(HandsWeights()) <= 16
    assert right(likeliest_weights(examples)) == 32
