"""The networks' forms for deployment, which take pictures as scanning cuts them, and their ONNX graphs."""

import logging
import warnings
from copy import deepcopy
from pathlib import Path
from typing import Any, TypeVar

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from doorstep.core.arrays import Array
from doorstep.training.action_network import ActionNetwork
from doorstep.training.mobilenet import FoldedConv3d, Unit, normalise
from doorstep.training.scene_network import SceneNetwork

Network = TypeVar("Network", bound=nn.Module)


class DeployedScene(nn.Module):
    def __init__(self, network: SceneNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, views: Tensor) -> Tensor:
        return torch.as_tensor(self.network(views.permute(0, 3, 1, 2).float()))


class DeployedAction(nn.Module):
    """Real 3D convolutions: in INT8 they are faster than folded ones, and round once instead of five times.

    The stem stays folded, since ONNX Runtime's dense 3D convolution would take longer than all the rest.
    """

    def __init__(self, network: ActionNetwork) -> None:
        super().__init__()
        self.network = deepcopy(network)
        for unit in [each for each in self.network.trunk[1:].modules() if isinstance(each, Unit)]:
            norm = nn.BatchNorm3d(len(unit[1].get_parameter("weight")))
            norm.load_state_dict(unit[1].state_dict())
            unit[0], unit[1] = _unfolded(unit[0]), norm

    def forward(self, clip: Tensor) -> Tensor:
        stem, *layers = self.network.trunk
        x = stem(normalise(clip[..., : self.network.channels].permute(0, 3, 1, 2).float())).transpose(0, 1)[None]
        for layer in layers:
            x = layer(x)
        return self.network.classify(x.mean(dim=(2, 3, 4)))


def _unfolded(convolution: nn.Module) -> nn.Conv3d:
    taps, time_stride = [convolution], 1
    if isinstance(convolution, FoldedConv3d):
        taps = list(convolution.taps)[1:2] if convolution.frames == 1 else list(convolution.taps)
        time_stride = convolution.time_stride
    flat = taps[0]
    assert isinstance(flat, nn.Conv2d)
    side, stride = flat.kernel_size[0], flat.stride[0]
    whole = nn.Conv3d(
        flat.in_channels,
        flat.out_channels,
        (len(taps), side, side),
        (time_stride, stride, stride),
        (len(taps) // 2, side // 2, side // 2),
        groups=flat.groups,
        bias=False,
    )
    whole.weight = nn.Parameter(torch.stack([tap.get_parameter("weight") for tap in taps], dim=2))
    return whole


def load_weights(network: Network, path: Path) -> Network:
    saved = load_file(path)
    network.load_state_dict({name: saved[f"network.{name}"] for name in network.state_dict()})
    return network.eval()


def to_onnx(network: nn.Module, example: Array, dynamic_shapes: Any = None) -> bytes:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # It lists the torchvision operators that it lacks.
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        program = torch.onnx.export(
            network.eval(), (torch.from_numpy(example),), opset_version=19, verbose=False, dynamic_shapes=dynamic_shapes
        )
    assert program is not None
    model = program.model_proto
    # The exporter notes the source file and line of every node.
    for node in model.graph.node:
        del node.metadata_props[:]
    del model.graph.metadata_props[:]
    return bytes(model.SerializeToString())
