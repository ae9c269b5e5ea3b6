"""Rewriting 3D MobileNetV2's INT8 graph, so that its first layers take a few frames at a time.

Those layers keep every frame at a large size, and so need most of the network's working memory. In chunks they give
the same integers. This comes after quantisation, so that the chunks of a tensor share one range.
"""

from collections import Counter, deque

import numpy as np
import onnx
from onnx import NodeProto, helper, numpy_helper

from doorstep.core.arrays import Array

_CHUNKS = 4


def in_chunks(graph: bytes) -> bytes:
    """The chain of nodes from the input to the first residual block is repeated for each chunk."""
    model = onnx.load_from_string(graph)
    rest, head = deque(model.graph.node), _Head(model.graph)
    uses = Counter(name for node in rest for name in node.input)
    chunks, last = head.split(model.graph.input[0].name), rest[0]
    while uses[last.output[0]] == 1:
        last = rest.popleft()
        if last.op_type == "QLinearConcat":
            chunks = head.gather(chunks, last, rest.popleft(), last := rest.popleft())
        else:
            chunks = [head.repeat(last, chunk) for chunk in chunks]
    head.join(chunks, last)
    nodes = [*head.nodes, *rest]
    used = {name for node in nodes for name in node.input}
    tensors = [numpy_helper.from_array(value, name) for name, value in head.constants.items() if name in used]
    model.graph.CopyFrom(helper.make_graph(nodes, model.graph.name, model.graph.input, model.graph.output, tensors))
    return bytes(model.SerializeToString())


class _Head:
    """The new nodes. Tensors go by their names."""

    def __init__(self, graph: onnx.GraphProto) -> None:
        self.nodes: list[NodeProto] = []
        self.constants = {each.name: numpy_helper.to_array(each) for each in graph.initializer}

    def split(self, clip: str) -> list[str]:
        chunks = [f"{clip}{index}" for index in range(_CHUNKS)]
        self.nodes.append(helper.make_node("Split", [clip], chunks, num_outputs=_CHUNKS))
        return chunks

    def repeat(self, node: NodeProto, chunk: str) -> str:
        """For a node that treats each frame alone."""
        inputs = [chunk, *node.input[1:]]
        if node.op_type == "QLinearConv":  # ONNX Runtime's exact kernels can't share a kernel or its zero point.
            inputs[3], inputs[5] = (self._constant(self.constants[inputs[n]], np.int8) for n in (3, 5))
        return self._add(node.op_type, inputs, node)

    def gather(self, chunks: list[str], padding: NodeProto, dequantise: NodeProto, gather: NodeProto) -> list[str]:
        """For the nodes that add a blank row and interleave the frames' rows. A chunk borrows from its neighbours."""
        index = self.constants[gather.input[1]]
        blank = int(index.max())
        length, inputs, gathered = blank // _CHUNKS, list(padding.input), []
        for wanted in np.split(index, _CHUNKS):
            rows, own_index = np.unique(np.append(wanted, blank), return_inverse=True)
            parts = []
            for number, chunk in enumerate(chunks):
                if len(own := rows[rows // length == number] % length):
                    ends = (self._constant(own[:1]), self._constant(own[-1:] + 1))
                    parts += [chunk if len(own) == length else self._add("Slice", [chunk, *ends]), *inputs[3:5]]
            padded = self._add(padding.op_type, [*inputs[:2], *parts, *inputs[5:]], padding)
            gathered.append(self._add("Gather", [self.repeat(dequantise, padded), self._constant(own_index[:-1])]))
        return gathered

    def join(self, chunks: list[str], convolution: NodeProto) -> None:
        """Into the tensor that this convolution gave."""
        levels = convolution.input[6:8]
        inputs = [*levels, *(name for chunk in chunks for name in (chunk, *levels))]
        self.nodes.append(helper.make_node("QLinearConcat", inputs, convolution.output, domain="com.microsoft", axis=0))

    def _add(self, operator: str, inputs: list[str], like: NodeProto | None = None) -> str:
        node = helper.make_node(operator, inputs, [f"c{len(self.nodes)}-"], domain=like.domain if like else None)
        node.attribute.extend(like.attribute if like else ())
        self.nodes.append(node)
        return str(node.output[0])

    def _constant(self, value: Array, kind: type[np.integer] = np.int32) -> str:
        self.constants[name := f"k{len(self.constants)}"] = value.astype(kind)
        return name
