import numpy as np
import pytest
import torch
from helpers import ROOT
from hypothesis import given
from hypothesis import strategies as st

from doorstep.tiny.anchors import anchor_grid, anchor_shapes, decode_anchors
from doorstep.tiny.boxes import iou, suppress
from doorstep.tiny.heatmap import decode_centres
from doorstep.tiny.settings import Anchors
from doorstep.tiny.stacks import PICTURE, K
from doorstep.training.tiny.focal import focal_loss
from doorstep.training.tiny.multibox import IGNORED, match, multibox_loss
from doorstep.training.tiny.recipe import read_tiny_recipe
from doorstep.training.tiny.trexnet import TRexNet

ANCHORS = anchor_grid(4, 4, 32, anchor_shapes(60, (0.5, 1, 2)))


def test_trexnet_is_within_the_papers_size_and_has_one_map_at_stride_32():
    network = TRexNet(3, Anchors(side_px=60, aspects=(0.5, 1, 2)))
    assert 2.0e6 < sum(each.numel() for each in network.parameters()) <= 2.38e6
    assert network(torch.zeros(2, 4, 64, 96)).shape == (2, 3 * (4 + 3), 2, 3)


@pytest.mark.parametrize(("paths", "read"), [("both", [0, 1, 2]), ("motion", K), ("frame", [PICTURE])])
def test_each_variant_reads_its_own_channels(paths, read):
    stacks = (torch.rand(2, 4, 64, 64) * 255).requires_grad_()
    TRexNet(1, Anchors(side_px=60), paths)(stacks).square().sum().backward()
    assert stacks.grad.abs().sum((0, 2, 3)).nonzero().ravel().tolist() == read


@given(st.integers(0, 60), st.integers(0, 60), st.integers(2, 60), st.integers(2, 60))
def test_any_box_gets_an_anchor_and_decodes_to_itself(x, y, width, height):
    box = np.array([[x, y, x + width, y + height]], float)
    wanted, codes = match(ANCHORS, box, np.array([1]))
    logits = np.where(wanted[:, None] == np.arange(2), 9, -9)
    found = suppress(decode_anchors(np.hstack((codes, logits)), ANCHORS, 0.5), 0.6)
    assert found.classes.tolist() == [1]
    assert found.xyxy == pytest.approx(box, abs=1e-3)


def test_only_the_three_hardest_negatives_are_trained_for_a_positive():
    predictions = torch.linspace(-3, 3, len(ANCHORS)).view(1, -1, 1).repeat(1, 1, 5).requires_grad_()
    multibox_loss(predictions, ANCHORS, [(np.array([[12.0, 12, 20, 20]]), np.array([0]))]).sum().backward()
    pushed = predictions.grad[0, :, 4]
    assert (pushed > 0).nonzero().ravel().tolist() == [45, 46, 47]
    assert (pushed < 0).sum() == 1


def test_maps_that_minimise_the_focal_loss_decode_to_the_labels():
    xyxy, classes = np.array([[5.5, 9, 11, 14], [30, 12, 52, 60], [4, 44, 16, 56]]), np.array([1, 0, IGNORED])
    maps = torch.zeros(1, 6, 16, 16, requires_grad=True)
    optimiser = torch.optim.Rprop([maps], 0.1, step_sizes=(1e-4, 0.5))
    for _ in range(60):
        optimiser.zero_grad()
        focal_loss(maps, [(xyxy, classes)]).sum().backward()
        optimiser.step()
    found = decode_centres(maps[0].detach().numpy(), 0.6)
    assert found.classes.tolist() == [0, 1]
    assert iou(found.xyxy, xyxy[[1, 0]]).diagonal().min() > 0.97


@pytest.mark.parametrize("scenario", ["ball", "street", "aerial"])
def test_the_rows_that_are_compared_share_their_data_and_budget(scenario):
    rows = [read_tiny_recipe(path) for path in ROOT.glob(f"recipes/tiny/rows/{scenario}-*.toml")]
    assert len({repr(row.network) for row in rows}) == len(rows) == 5
    shared = {
        repr((row.data, row.viewing, row.augmentation, row.training.steps, row.training.batch, row.training.crop_px))
        for row in rows
    }
    assert len(shared) == 1
