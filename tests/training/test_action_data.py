import numpy as np
import pytest
import torch

from doorstep.training.action_data import ClipBatches
from doorstep.training.samples import STORED_FRAMES, save_sample


@pytest.fixture
def samples(tmp_path):
    """Nine visits without an event and one delivery. Blue fills the left half, and a difference counts the frames."""
    torch.manual_seed(0)
    clips, masks = np.zeros((10, STORED_FRAMES, 8, 8, 5), np.uint8), np.zeros((10, STORED_FRAMES, 4, 4, 2), np.uint8)
    clips[:, :, :, :4, :3], masks[:, :, :, :2] = (150, 100, 100), 255
    clips[..., 3] = np.arange(STORED_FRAMES)[:, None, None]
    labels = np.array([1] + [0] * 9)
    save_sample(tmp_path / "a.npz", {"clips": clips, "masks": masks, "labels": labels, "hidden": labels > 1})
    return [tmp_path / "a.npz"]


def test_the_papers_augmentation_mirrors_half_recolours_a_fifth_and_keeps_time_in_order(samples):
    clips, masks, labels = ClipBatches(samples, torch.device("cpu"), strong=False).draw(400)
    clips, masks = clips.unflatten(0, (16, -1)), masks.unflatten(0, (16, -1))
    mirrored = clips[0, :, 0, 0, -1] > 50
    assert torch.equal(mirrored, masks[0, :, 0, 0, -1] == 1)
    assert mirrored.float().mean() == pytest.approx(0.5, abs=0.07)
    assert ((clips[0, :, 0].amax(dim=(1, 2)) - 150).abs() > 0.01).float().mean() == pytest.approx(0.2, abs=0.06)
    frames = clips[:, :, 3, 0, 0]
    assert (frames.diff(dim=0) > 0).all()
    assert (set(frames[0].tolist()), set(frames[-1].tolist())) == ({0, 1, 2}, {17, 18, 19})
    assert set(labels.tolist()) == {0, 1}


@pytest.mark.parametrize(("balanced", "share"), [(False, 0.1), (True, 0.5)])
def test_rare_events_can_fill_half_of_the_batches(samples, balanced, share):
    labels = ClipBatches(samples, torch.device("cpu"), balanced=balanced).draw(400)[2]
    assert (labels > 0).float().mean() == pytest.approx(share, abs=0.07)
