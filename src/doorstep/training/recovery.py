"""Weights to train on, read back from a model file, so that no model needs to carry a second copy in float."""

import numpy as np
import onnx
import torch
from onnx.numpy_helper import to_array
from torch import Tensor

from doorstep.core.errors import ModelError
from doorstep.models.archive import Archive
from doorstep.training.action_network import ActionNetwork
from doorstep.training.mobilenet import FoldedConv3d, units_of


@torch.no_grad()
def recover_weights(network: ActionNetwork, base: Archive) -> None:
    """The graph's convolutions hold their batch norms, so the network's only add a bias, and must stay in eval mode."""
    layers = _layers(onnx.load_from_string(base.graphs["action"]).graph)
    try:
        if base.card.recipe["action"]["differences"] != (network.channels > 3):
            raise ValueError("other input channels")
        for (convolution, norm, _), (kernel, bias) in zip(units_of(network.trunk), layers[:-1], strict=True):
            taps = list(convolution.taps) if isinstance(convolution, FoldedConv3d) else [convolution]
            # The taps' rows are interleaved. Where one frame is left, only the middle tap is there.
            parts = tuple(kernel[:, :, n::3] for n in range(3)) if kernel.shape[2] == 9 else (kernel,) * len(taps)
            for tap, part in zip(taps, parts, strict=True):
                tap.load_state_dict({"weight": part})
            norm.get_parameter("bias").copy_(bias)
        network.classifier[1].load_state_dict(dict(zip(("weight", "bias"), layers[-1], strict=True)))
    except (KeyError, ValueError, RuntimeError) as error:
        raise ModelError("the base model's action network has another backbone or input than the recipe") from error


def _layers(graph: onnx.GraphProto) -> list[tuple[Tensor, Tensor]]:
    """The kernel and the bias of each convolution, and of the classifier."""
    stored = {each.name: torch.from_numpy(to_array(each).astype(np.float32)) for each in graph.initializer}
    layers = {}  # By the kernel, since the first layers are there once for each chunk of frames.
    for node in graph.node:
        inputs = [stored[name] for name in node.input[1:] if name in stored]
        if node.op_type == "QLinearConv":
            input_scale, _, kernel, scales, _, _, _, bias = inputs  # Kernels are symmetric about zero.
            weights = kernel * scales.view(-1, *[1] * (kernel.ndim - 1))
            layers[kernel.numpy().tobytes()] = weights, bias * scales * input_scale
        elif node.op_type in ("Conv", "Gemm"):
            layers[inputs[0].numpy().tobytes()] = inputs[0], inputs[1]
    return list(layers.values())
