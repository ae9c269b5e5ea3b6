from types import SimpleNamespace

import numpy as np
import pytest
from helpers import film, visits, walker

from doorstep.core.boxes import Box
from doorstep.delivery.cues import Cues
from doorstep.delivery.findings import Finding, find, weigh
from doorstep.delivery.footage import Footage
from doorstep.delivery.people import second_best
from doorstep.delivery.scene import AFTER, BEFORE, Change

WEIGHTS = dict.fromkeys(Cues._fields, 1.0) | {"bias": 0.0}
LEFT, RIGHT = Box(10, 10, 30, 30), Box(35, 10, 55, 30)


def found(view, box, time_s, looks=3):
    return Finding(view, box, time_s, Cues(looks, *[0] * (len(Cues._fields) - 1)))


def kept(findings, before=200, after=200):
    footage = Footage(None, *(np.full((60, 60, 3), grey, np.uint8) for grey in (before, after)), [])
    return [(each.view, each.box) for each in weigh(findings, footage, WEIGHTS)]


def test_two_parcels_at_once_are_one_delivery():
    assert kept([found(AFTER, LEFT, 3), found(AFTER, RIGHT, 5)]) == [(AFTER, Box(10, 10, 55, 30))]


def test_parcels_a_minute_apart_are_two():
    assert len(kept([found(AFTER, LEFT, 3), found(AFTER, RIGHT, 63)])) == 2


def test_a_thing_that_is_moved_is_no_event_but_a_swap_is_two():
    findings = [found(BEFORE, LEFT, 3), found(AFTER, RIGHT, 5)]
    assert kept(findings) == []
    assert kept(findings, after=60) == [(BEFORE, LEFT), (AFTER, RIGHT)]


def test_an_unlikely_change_is_dropped():
    assert kept([found(AFTER, LEFT, 3, looks=-2)]) == []


def test_the_less_its_carrier_is_like_a_person_the_plainer_a_parcel_must_be():
    def counts(looks, carrier):
        return bool(kept([found(AFTER, LEFT, 3, looks)._replace(carrier=carrier)]))

    assert [counts(1, carrier) for carrier in (5, 1, -1, -4)] == [True, True, False, False]
    assert [counts(4, carrier) for carrier in (5, 1, -1, -4)] == [True, True, True, False]


def test_one_look_alone_makes_no_person():
    assert second_best([6.0]) < second_best([6.0, -3.0, -2.0]) == -2
    assert second_best([-3.0, 2.0, 4.0]) == 2


AT_THEIR_FEET = Box(150, 108, 172, 128)


def read(hands=4.0, scene=4.0, at_the_lens=-5.0, spot=AT_THEIR_FEET):
    """The finding where someone walks by and leaves a thing, and the networks give these logits for a person."""

    def draw(image, t):
        if t > 3:
            image[spot.slices] = 240
        walker(image, 150 + 50 * (t - 3))

    witness = SimpleNamespace(
        changes=lambda footage: [Change(AFTER, spot, 5)],
        people_at=lambda footage, box, wide: [at_the_lens if wide else -5, -5],
        person_in=lambda *look: scene,
    )
    model = SimpleNamespace(scene=witness, hands=lambda view: np.full((1, 3, 16, 16), hands))
    return find(model, visits(film(8, draw))[0])[0]


@pytest.mark.parametrize(("hands", "scene"), [(4, -1), (-1, 4), (3, 2)])
def test_one_network_alone_makes_no_carrier(hands, scene):
    assert read(hands, scene).carrier == min(hands, scene)


def test_doubt_about_a_carrier_counts_twice_if_they_never_touched_the_thing():
    aside = Box(150, 150, 166, 162)
    assert [read(logit, spot=aside).carrier for logit in (2, 0.5)] == [2, 0]
    assert read(0.5).carrier == 0.5


def test_someone_who_fills_the_picture_may_have_hidden_the_spot():
    assert [read(at_the_lens=logit).cues.spot_was_clear for logit in (-5, 3)] == [0, -3]
