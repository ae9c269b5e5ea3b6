"""Spelling out fused INT8 operators as dequantise, operate, quantise: the only form that OpenVINO reads in full."""

import onnx
from onnx import helper


def spelled_out(graph: bytes) -> bytes:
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
