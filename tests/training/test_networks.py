import pytest
import torch
from torch.nn.functional import conv2d, conv3d

from doorstep.training.action_network import ActionNetwork
from doorstep.training.action_training import load_scene_trunk
from doorstep.training.backbones import BACKBONES
from doorstep.training.excitation import excite, strength
from doorstep.training.graphs import DeployedAction
from doorstep.training.mobilenet import Conv2d, FoldedConv3d, normalise
from doorstep.training.scene_network import SceneNetwork
from doorstep.training.scene_training import scene_loss


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def settled(network, inputs):
    """With batch norms that fit the inputs, so that outputs depend on them."""
    for module in network.modules():
        if isinstance(module, torch.nn.BatchNorm2d | torch.nn.BatchNorm3d):
            module.momentum = 1
    network(inputs)
    return network.eval()


PARAMETERS = {
    "mobilenet_v2": 2_356_610,
    "mobilenet_v1": 3_300_034,
    "shufflenet_v1": 946_826,
    "shufflenet_v2": 1_301_230,
    "squeezenet": 1_838_786,
}


@pytest.mark.parametrize("backbone", BACKBONES)
def test_each_backbone_has_its_published_parameter_count_and_learns_in_every_layer(backbone):
    network = ActionNetwork(differences=False, classes=2, backbone=backbone)
    assert sum(each.numel() for each in network.parameters()) == PARAMETERS[backbone]
    network.classifier[1].weight.data.normal_()
    network.logits_and_layers(torch.rand(32, 3, 48, 48) * 255, torch.ones(32, 1, 8, 8))[0].square().sum().backward()
    assert all(each.weight.grad.any() for each in network.modules() if isinstance(each, torch.nn.Conv3d))
    assert network.trunk[0][0].taps[0].weight.grad.any()


@pytest.mark.parametrize(("frames", "stride", "groups"), [(4, 1, 1), (4, 1, 3), (4, 2, 3), (2, 2, 3), (1, 1, 3)])
def test_a_folded_convolution_is_a_3d_one(frames, stride, groups):
    folded, clips = FoldedConv3d(3, 3, stride, groups, frames, stride), torch.randn(2, 3, frames, 8, 8)
    kernel = torch.stack([tap.weight for tap in folded.taps], dim=2)
    expected = conv3d(clips, kernel, stride=stride, padding=1, groups=groups).permute(2, 0, 1, 3, 4).flatten(0, 1)
    torch.testing.assert_close(folded(clips.permute(2, 0, 1, 3, 4).flatten(0, 1)), expected)


@pytest.mark.parametrize(
    ("differences", "backbone"), [(True, "mobilenet_v2"), (False, "mobilenet_v2"), (False, "squeezenet")]
)
@torch.no_grad()
def test_the_deployed_form_agrees_with_the_trained_one(differences, backbone):
    network = ActionNetwork(differences, backbone=backbone)
    clip = torch.randint(255, (16, 112, 112, 5), dtype=torch.uint8)
    network.classifier[1].weight.normal_()
    frames = clip.permute(0, 3, 1, 2).float()
    expected = settled(network, frames)(frames)
    torch.testing.assert_close(DeployedAction(network).eval()(clip), expected, atol=0.02, rtol=0.01)


@torch.no_grad()
def test_swapping_the_views_swaps_the_scene_networks_maps():
    views = torch.rand(2, 4, 128, 128) * 255
    network = settled(SceneNetwork(), views)
    maps = network(views)
    assert (maps[0] - maps[1]).abs().max() > 0.1
    torch.testing.assert_close(network(views.flip(0)).flip(0), maps, atol=1e-3, rtol=0)


@torch.no_grad()
def test_started_from_the_scene_network_a_still_clip_has_its_pictures_features():
    views = torch.rand(2, 4, 64, 64) * 255
    scene, action = settled(SceneNetwork(), views), ActionNetwork().eval()
    load_scene_trunk(action, scene)
    picture, clip = normalise(views[:1]), normalise(views[:1, [0, 1, 2, 3, 3]].repeat(16, 1, 1, 1))
    for flat, deep in zip(scene.trunk, action.trunk, strict=False):
        picture, clip = flat(picture), deep(clip)
    assert picture.std() > 0.1
    torch.testing.assert_close(clip, picture, atol=0.02, rtol=0.01)


def test_excitation_adds_the_channel_mean_inside_the_mask_and_fades_out():
    features, mask = (torch.tensor([1.0, 3.0]).view(1, 2, 1, 1).repeat(1, 1, 1, 2), torch.tensor([[[[1.0, 0.0]]]]))
    assert excite(features, mask).flatten().tolist() == [3, 1, 5, 3]
    assert [strength(each) for each in (0, 0.5, 1)] == pytest.approx([1, 0.5, 0])


@pytest.mark.parametrize("side", [7, 8])
def test_mixed_precision_leaves_a_strided_depthwise_convolution_and_its_gradient_as_they_are(side):
    layer, x = Conv2d(8, 8, 3, 2, 1, groups=8), torch.randn(2, 8, side, side, requires_grad=True)
    with torch.autocast("cpu", torch.bfloat16):
        answers = layer(x).float()
    expected = conv2d(x, layer.weight, layer.bias, 2, 1, 1, 8)
    torch.testing.assert_close(answers, expected, atol=0.03, rtol=0)
    torch.testing.assert_close(*(torch.autograd.grad(y.sum(), x) for y in (answers, expected)), atol=0.03, rtol=0)


def test_a_found_object_does_not_excuse_an_invented_one_beside_it():
    targets, known = torch.zeros(1, 1, 16, 16), torch.ones(1, 1)
    targets[..., 2:5, 2:5] = 1
    right = 16 * targets - 8
    invented = right.clone()
    invented[..., 10:12, 10:12] = 4
    assert scene_loss(right, targets, known) < 0.01
    assert scene_loss(invented, targets, known) > 0.6
    assert scene_loss(invented, targets, 0 * known) == 0
