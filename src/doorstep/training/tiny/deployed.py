"""The centre network's form for deployment: the same sums, arranged for ONNX Runtime's INT8 kernels."""

from copy import deepcopy

import onnx
import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from doorstep.tiny.heatmap import STRIDE
from doorstep.tiny.stacks import CHANNELS
from doorstep.training.tiny.centrenet import CentreNet, Stem


class DeployedCentres(nn.Module):
    """Takes stacks as they are cut at run time: uint8, with the channels last."""

    def __init__(self, network: CentreNet) -> None:
        super().__init__()
        self.network = deepcopy(network)
        self.network.set_submodule("down.0.0", _packed(self.network.get_submodule("down.0.0")))
        self.network.merge = _RowMerge()

    def forward(self, stacks: Tensor) -> Tensor:
        count, height, width, _ = stacks.shape
        packed = stacks.reshape(count, height, width // STRIDE, STRIDE * CHANNELS)
        return torch.as_tensor(self.network(packed.permute(0, 3, 1, 2).float()))


def _packed(stem: nn.Module) -> nn.Conv2d:
    """The stem, for four pixels of a row taken as one. The kernels keep a pointer for each tap, whatever its depth."""
    assert isinstance(stem, Stem)
    weight = pad(stem.scaled(), (STRIDE - 1, STRIDE - 1)).unflatten(3, (-1, STRIDE))
    weight = weight.permute(0, 4, 1, 2, 3).flatten(1, 2)
    outputs, inputs, rows, columns = weight.shape
    packed = nn.Conv2d(inputs, outputs, (rows, columns), (STRIDE, 1), 1, bias=False)
    packed.weight = nn.Parameter(weight)
    return packed


class _RowMerge(nn.Module):
    """Enlarges by copying whole pixels and sharing whole rows. Resize copies byte by byte."""

    def forward(self, fine: Tensor, coarse: Tensor) -> Tensor:
        count, channels, rows, columns = coarse.shape
        pixels = coarse.permute(0, 2, 3, 1)
        wide = torch.cat((pixels, pixels), dim=3).reshape(count, rows, 1, -1)
        total = fine.permute(0, 2, 3, 1).reshape(count, rows, 2, -1) + wide
        return total.reshape(count, 2 * rows, 2 * columns, channels).permute(0, 3, 1, 2)


def reading_bytes(graph: bytes) -> bytes:
    """An INT8 graph without the two steps that turn its input to floats and back, if they give the same bytes."""
    model = onnx.load_from_string(graph)
    cast = next(node for node in model.graph.node if node.op_type == "Cast")
    (back,) = (node for node in model.graph.node if cast.output[0] in node.input)
    constants = {each.name: onnx.numpy_helper.to_array(each) for each in model.graph.initializer}
    if back.op_type == "QuantizeLinear" and [constants[name] for name in back.input[1:]] == [1, 0]:
        back.CopyFrom(onnx.helper.make_node("Identity", cast.input, back.output))
        model.graph.node.remove(cast)
    return bytes(model.SerializeToString())


def with_pixel_head(graph: bytes) -> bytes:
    """The float 1 x 1 convolution that ends an INT8 graph, as a product with each pixel's channels.

    The INT8 kernels leave the channels last. Reordering them for a float convolution takes an eighth of all the time.
    """
    model = onnx.load_from_string(graph)
    head, widen = model.graph.node.pop(), model.graph.node.pop()
    assert (widen.op_type, head.op_type) == ("DequantizeLinear", "Conv")
    weight, bias = (next(each for each in model.graph.initializer if each.name == name) for name in head.input[1:])
    weight.CopyFrom(onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(weight)[:, :, 0, 0].T, weight.name))
    bias.dims.extend((1, 1))
    node = onnx.helper.make_node
    model.graph.node.extend(
        (
            node("Transpose", widen.input[:1], ["bytes"], perm=(0, 2, 3, 1)),
            node("DequantizeLinear", ["bytes", *widen.input[1:]], ["pixels"]),
            node("MatMul", ["pixels", weight.name], ["products"]),
            node("Transpose", ["products"], ["maps"], perm=(0, 3, 1, 2)),
            node("Add", ["maps", bias.name], head.output),
        )
    )
    return bytes(model.SerializeToString())
