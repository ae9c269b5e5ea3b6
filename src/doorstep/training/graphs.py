"""From trained weights to ONNX graphs that take pictures as scanning cuts them."""

import logging
import warnings
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from doorstep.core.arrays import Array
from doorstep.training.mobilenet import FoldedConv3d, Unit


class _Deployed(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, pictures: Tensor) -> Tensor:
        return torch.as_tensor(self.network(pictures.permute(0, 3, 1, 2).float()))


def load_weights(network: nn.Module, path: Path) -> nn.Module:
    saved = load_file(path)
    network.load_state_dict({name: saved[f"network.{name}"] for name in network.state_dict()})
    return network.eval()


@torch.no_grad()
def fold_batch_norms(network: nn.Module) -> None:
    """In a 3D convolution all three taps take the scale, and only the present one the shift."""
    for unit in [each for each in network.modules() if isinstance(each, Unit)]:
        convolution, norm, _ = unit
        assert isinstance(norm, nn.BatchNorm2d)
        if isinstance(convolution, FoldedConv3d):
            for index, tap in enumerate(convolution.taps):
                assert isinstance(tap, nn.Conv2d)
                convolution.taps[index] = tap = fuse_conv_bn_eval(tap, norm)
                if index != 1:
                    tap.bias = None
        else:
            assert isinstance(convolution, nn.Conv2d)
            unit[0] = fuse_conv_bn_eval(convolution, norm)
        unit[1] = nn.Identity()


def to_onnx(network: nn.Module, example: Array) -> bytes:
    """`network` is left with its batch norms folded."""
    fold_batch_norms(network)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # It lists the torchvision operators that it lacks.
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        program = torch.onnx.export(_Deployed(network).eval(), (torch.from_numpy(example),), opset_version=19, verbose=False)
    assert program is not None
    model = program.model_proto
    # The exporter notes the source file and line of every node.
    for each in (model, model.graph, *model.graph.node, *model.graph.value_info, *model.graph.input, *model.graph.output, *model.graph.initializer):
        del each.metadata_props[:]
    return bytes(model.SerializeToString())
