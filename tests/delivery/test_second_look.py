from types import SimpleNamespace

import numpy as np
import pytest
from helpers import film, visits, walker

from doorstep.core.boxes import Box
from doorstep.delivery.cues import Cues
from doorstep.delivery.findings import findings_in
from doorstep.delivery.scene import AFTER, BEFORE, Change
from doorstep.delivery.second_look import with_inner_plates

SPOT = Box(150, 108, 172, 128)


def changes(footage):
    """As the scene network: it can't tell that a parcel came if somebody stood in front of its spot."""
    before, after = (plate[SPOT.slices].mean() for plate in (footage.before, footage.after))
    if 60 < after < 180 < before:
        return [Change(BEFORE, SPOT, 5)]
    return [Change(AFTER, SPOT, 5)] if 60 < before < 180 < after else []


def still_there(footage, beside):
    return footage.after[beside.padded(30).slices].min() < 40


MODEL = SimpleNamespace(
    scene=SimpleNamespace(
        changes=changes, still_there=still_there, people_at=lambda *where: [-5, -5], person_in=lambda *look: 4
    ),
    hands=lambda view: np.full((1, 3, 16, 16), 4),
    card=SimpleNamespace(cue_weights=dict.fromkeys(Cues._fields, 0.0) | {"looks": 1.0, "bias": 0.0}),
)


def visit(present, path, seconds=14):
    """`path` holds times, and where the visitor is at each."""

    def draw(image, t):
        if present(t):
            image[SPOT.slices] = 240
        walker(image, np.interp(t, *zip(*path, strict=True)))

    return visits(film(seconds, draw), still_there=lambda footage: True)[0]


@pytest.mark.parametrize(
    "path",
    [
        [(0, 149), (0.7, 149), (3, 40), (7, 149), (12, 330)],
        [(0, -30), (2, -30), (7, 149), (10, 280), (12.6, 220), (13, 149)],
    ],
    ids=["at the start", "at the end"],
)
def test_a_parcel_is_found_though_somebody_stands_at_its_spot(path):
    footage = visit(lambda t: t > 7, path)
    assert not changes(footage)
    (finding,) = findings_in(MODEL, footage)
    assert finding.time_s == pytest.approx(7, abs=0.6)
    assert finding.log_odds == 4


def test_what_is_put_down_and_taken_up_is_no_event():
    footage = visit(lambda t: 7 < t < 12.4, [(0, -30), (2, -30), (7, 149), (10, 260), (12.4, 149), (13, 90)])
    assert any(map(changes, with_inner_plates(footage)))
    assert findings_in(MODEL, footage) == []


def test_a_parcel_that_was_only_moved_stays_no_event_though_other_plates_show_half_of_it():
    new = SPOT.shifted(30, 0)

    def draw(image, t):
        image[(new if t > 7 else SPOT).slices] = 240
        walker(image, np.interp(t, (0, 2, 7, 10), (40, 40, 160, 330)))

    def halved(plates):
        return [Change(BEFORE, SPOT, 5), Change(AFTER, new, 5)][: 2 if plates is footage else 1]

    footage = max(visits(film(14, draw), still_there=lambda footage: True), key=lambda each: len(each.visit.path))
    model = SimpleNamespace(**vars(MODEL) | {"scene": SimpleNamespace(**vars(MODEL.scene) | {"changes": halved})})
    assert any(with_inner_plates(footage))
    assert findings_in(model, footage) == []


def test_a_parcel_that_comes_and_goes_while_people_keep_moving_is_two_events():
    path = [(0, -30), (2, -30), (6, 149), (10, 290), (13, 230), (16, 290), (20, 149), (24, -30)]
    findings = sorted(findings_in(MODEL, visit(lambda t: 6 < t < 20, path, 26)), key=lambda each: each.time_s)
    assert [each.view for each in findings] == [AFTER, BEFORE]
    assert [each.time_s for each in findings] == pytest.approx([6, 20], abs=0.8)


def test_a_bag_that_waits_beside_its_owner_is_no_event():
    path = [(0, -30), (2, -30), (6, 149), (7, 180), (19, 180), (20, 149), (24, -30)]
    assert findings_in(MODEL, visit(lambda t: 6 < t < 20, path, 26)) == []


def test_clear_plates_get_no_second_look():
    assert list(with_inner_plates(visit(lambda t: False, [(0, -30), (2, -30), (10, 330)]))) == []
