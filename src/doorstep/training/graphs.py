"""The networks' forms for deployment, which take pictures as scanning cuts them, and their ONNX graphs."""

import logging
import warnings
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import conv2d

from doorstep.core.arrays import Array
from doorstep.training.action_network import ActionNetwork
from doorstep.training.backbones.layers import unfold
from doorstep.training.evidential import log_evidence
from doorstep.training.mobilenet import FoldedConv3d, Unit, normalise
from doorstep.training.quantise import quantise
from doorstep.training.recipe import Action, Evidence

Network = TypeVar("Network", bound=nn.Module)


class Deployed(nn.Module):
    """A 2D network that takes pictures as they are cut at run time: uint8, with the channels last."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, pictures: Tensor) -> Tensor:
        return torch.as_tensor(self.network(pictures.permute(0, 3, 1, 2).float()))


class DeployedAction(nn.Module):
    """Each folded convolution as one 2D convolution, which in INT8 rounds once and has fast kernels."""

    def __init__(self, network: ActionNetwork, evidence: Evidence | None = "exp") -> None:
        super().__init__()
        self.network, self.evidence = deepcopy(network), evidence
        for unit in self.network.trunk.modules():
            if isinstance(unit, Unit) and isinstance(folded := unit[0], FoldedConv3d) and folded.frames > 1:
                unit[0] = _Interleaved(folded)

    def forward(self, clip: Tensor) -> Tensor:
        x = normalise(clip[..., : self.network.channels].float()).permute(0, 3, 1, 2)
        for index, layer in enumerate(self.network.trunk):
            x = layer(unfold(x) if index == 1 and not self.network.folded else x)
        features = x.mean(dim=(0, 2, 3))[None] if self.network.folded else x.mean(dim=(2, 3, 4))
        return log_evidence(self.network.classify(features), self.evidence)


class _Interleaved(nn.Module):
    """Each row between the same rows of the frames before and after, so that 3 x 3 x 3 becomes 9 x 3.

    With channels last, that copies whole rows. ONNX Runtime's own 3D convolution spends most of its time on indices.
    """

    def __init__(self, folded: FoldedConv3d) -> None:
        super().__init__()
        self.stride, self.time_stride = folded.stride, folded.time_stride
        taps = torch.stack([tap.get_parameter("weight") for tap in folded.taps], dim=3)
        self.weight, self.bias = nn.Parameter(taps.flatten(2, 3)), folded.bias

    def forward(self, x: Tensor) -> Tensor:
        frames, channels, height, width = x.shape
        # One blank row at the end pads both ends of the clip. Whole blank frames would be a fifth of the graph.
        times = (np.arange(0, frames, self.time_stride)[:, None, None] + np.arange(-1, 2)) % (frames + 1)
        index = torch.from_numpy((times * height + np.arange(height)[:, None]).clip(max=frames * height).reshape(-1))
        rows = x.permute(0, 2, 3, 1).reshape(-1, width, channels)
        rows = torch.cat((rows, torch.zeros(1, width, channels))).index_select(0, index)
        x = rows.reshape(-1, 3 * height, width, channels).permute(0, 3, 1, 2)
        groups = channels // self.weight.shape[1]
        return conv2d(x, self.weight, self.bias, (3 * self.stride, self.stride), (3, 1), groups=groups)


def load_weights(network: Network, path: Path) -> Network:
    saved = load_file(path)
    network.load_state_dict({name: saved[f"network.{name}"] for name in network.state_dict()})
    return network.eval()


def deployed_action(settings: Action, weights: Path | None = None) -> DeployedAction:
    network = ActionNetwork(settings.differences, backbone=settings.backbone)
    evidence = settings.evidence if settings.loss == "evidential" else None
    return DeployedAction(load_weights(network, weights) if weights else network, evidence).eval()


def to_graph(network: nn.Module, inputs: Sequence[Array], int8: bool) -> bytes:
    """`inputs` set the ranges of INT8."""
    graph = to_onnx(network, inputs[0])
    return quantise(graph, inputs) if int8 else graph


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
