"""Other forms of an INT8 graph, for runtimes that lack its fused operators."""

import numpy as np
import onnx
from onnx import helper


def spelled_out(graph: bytes) -> bytes:
    """As dequantise, operate, quantise: the only form that OpenVINO reads in full."""
    model = onnx.load_from_string(graph)
    constants = {each.name: each for each in model.graph.initializer}
    nodes: list[onnx.NodeProto] = []

    def add(operator: str, *inputs: str, axis: int | None = None) -> str:
        nodes.append(helper.make_node(operator, inputs, [name := f"spelled-out-{len(nodes)}"], axis=axis))
        return name

    for node in model.graph.node:
        operator, inputs = node.op_type.removeprefix("QLinear"), list(node.input)
        if operator == node.op_type:
            nodes.append(node)
            continue
        # Each tensor is followed by its scale and zero point. The output's two come first in Concat, and else last.
        bias = inputs.pop() if operator == "Conv" and len(inputs) == 9 else None
        output, inputs = (inputs[:2], inputs[2:]) if operator == "Concat" else (inputs[-2:], inputs[:-2])
        real = [add("DequantizeLinear", *inputs[at : at + 3], axis=0) for at in range(0, len(inputs), 3)]
        if bias:
            values, input_scale, weight_scale = (
                onnx.numpy_helper.to_array(constants[name]) for name in (bias, inputs[1], inputs[4])
            )
            real.append(f"spelled-out-bias-{len(nodes)}")
            scaled = (values * input_scale * weight_scale).astype("float32")
            model.graph.initializer.append(onnx.numpy_helper.from_array(scaled, real[-1]))
        result = add(operator, *real)
        nodes[-1].attribute.extend(node.attribute)
        nodes.append(helper.make_node("QuantizeLinear", [result, *output], node.output))
    model.graph.ClearField("node")
    model.graph.node.extend(nodes)
    return bytes(model.SerializeToString())


def in_float(graph: bytes) -> bytes:
    """The same network without integers. Rounding goes, and the ranges stay, since they stand for the activations."""
    model = onnx.load_from_string(spelled_out(graph))
    constants = {each.name: onnx.numpy_helper.to_array(each) for each in model.graph.initializer}
    nodes: list[onnx.NodeProto] = []
    for node in model.graph.node:
        if node.op_type not in ("QuantizeLinear", "DequantizeLinear"):
            nodes.append(node)
            continue
        source, (result,) = node.input[0], node.output
        scale, zero = constants[node.input[1]], constants[node.input[2]] if node.input[2:] else np.uint8(0)
        if node.op_type == "QuantizeLinear":
            ends = {f"{result}-{end}": np.float32((end - int(zero.item())) * scale.item()) for end in (0, 255)}
            constants |= {name: np.asarray(value) for name, value in ends.items()}
            nodes.append(helper.make_node("Clip", [source, *ends], [result]))
        elif source in constants:  # Weights have a scale for each index of their first axis.
            constants[result] = np.asarray((constants[source].T.astype(np.float32) - zero) * scale, np.float32).T
        else:  # Already floats, unless it is a picture that comes as bytes.
            nodes.append(helper.make_node("Cast", [source], [result], to=onnx.TensorProto.FLOAT))
    used = sorted({name for node in nodes for name in node.input} & constants.keys())
    tensors = [onnx.numpy_helper.from_array(constants[name], name) for name in used]
    model.graph.CopyFrom(helper.make_graph(nodes, model.graph.name, model.graph.input, model.graph.output, tensors))
    return bytes(model.SerializeToString())
