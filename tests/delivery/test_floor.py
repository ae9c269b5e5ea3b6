import pytest

from doorstep.core.boxes import Box
from doorstep.delivery.floor import floor_in_view
from doorstep.motion.visits import Visit


class Seen:
    size_wh = (320, 180)

    def __init__(self, seconds, box_at):
        self.visit = Visit({step / 5: [box_at(step / 5)] for step in range(round(5 * seconds))})


@pytest.mark.parametrize(
    ("seconds", "box_at", "expected"),
    [
        (5, lambda t: Box(100, 20, 150, 160), 1),
        (5, lambda t: Box(100, 20, 180, 180), 0),
        (1.5, lambda t: Box(100, 20, 180, 180), 1),
        (4, lambda t: Box(70 * t, 60, 70 * t + 40, 180), 1),
        (5, lambda t: Box(100, 150, 130, 180), 1),
    ],
    ids=["feet in view", "stays close", "crosses the edge", "walks along it", "only a head"],
)
def test_the_floor_is_hidden_only_where_someone_stays_with_their_feet_below_the_frame(seconds, box_at, expected):
    assert floor_in_view(Seen(seconds, box_at)) == expected
