import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from doorstep.core.boxes import Box
from doorstep.tiny.boxes import centres
from doorstep.tiny.detector import Detector
from doorstep.tiny.settings import Head
from doorstep.tiny.tiles import tiles


def test_the_papers_frame_makes_sixteen_tiles():
    parts = tiles(Box(0, 0, 2000, 2000), 512, 16)
    assert len(parts) == 16
    assert {tile.seen.width for tile in parts} == {512}


def peaks(stacks):
    """A network that finds bright pixels."""
    count, height, width, _ = stacks.shape
    maps = np.zeros((count, 5, height // 4, width // 4), np.float32)
    maps[:, 4] = stacks[..., 3].reshape(count, height // 4, 4, width // 4, 4).max((2, 4)) / 25 - 5
    return maps


@given(st.sets(st.tuples(st.integers(0, 16), st.integers(0, 10)), max_size=8), st.booleans(), st.integers(1, 4))
def test_each_object_is_found_once_whatever_is_cut_or_skipped(cells, skip, batch):
    stack = np.zeros((333, 515, 4), np.uint8)
    spots = np.array(sorted(cells)).reshape(-1, 2) * 31 + 3
    stack[spots[:, 1].astype(int), spots[:, 0].astype(int), 3] = 255
    found = Detector(peaks, Head(multiple_px=16), skip, tile_px=200, batch=batch)(stack)
    assert len(found.scores) == len(cells)
    assert all(np.abs(centres(found.xyxy) - spot).max(1).min() <= 2 for spot in spots)
