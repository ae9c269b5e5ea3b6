import pytest
from footage import alerted, delivery, watch

from doorstep.pipeline.view import View


def rectangle(left, top, right, bottom):
    return ((left, top), (right, top), (right, bottom), (left, bottom))


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return delivery(tmp_path_factory.mktemp("view") / "a.mp4")


@pytest.mark.parametrize(
    ("view", "labels"),
    [
        (View(zones=(rectangle(0.2, 0.6, 0.8, 1),)), ["delivery"]),
        (View(masks=(rectangle(0, 0, 1, 0.4),)), ["delivery"]),
        (View(zones=(rectangle(0.85, 0.7, 1, 1),)), []),
        (View(masks=(rectangle(0.4, 0.68, 0.65, 0.95),)), []),
    ],
    ids=["zone on the floor", "mask on the street", "zone elsewhere", "mask on the parcel"],
)
def test_only_a_parcel_inside_the_area_counts(model, video, view, labels):
    assert [label for label, _ in alerted(watch(model, video, view=view)[0])] == labels


def test_sensitivity_scales_the_evidence(model, video):
    low, high = (
        next(e for e in watch(model, video, view=View(sensitivity=each))[0] if e.label == "delivery") for each in (0, 1)
    )
    assert low.uncertainty > 1.5 * high.uncertainty


@pytest.mark.parametrize(
    "bad", [{"rotate": 45}, {"sensitivity": 2}, {"zones": [[(0, 0), (1, 1)]]}, {"masks": [rectangle(0, 0, 640, 480)]}]
)
def test_bad_settings_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        View(**bad)
