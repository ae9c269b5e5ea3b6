"""Static INT8 quantisation."""

import logging
import tempfile
from collections.abc import Iterable
from pathlib import Path

import onnx

import doorstep.models.runtime  # noqa: F401  (turns telemetry off before ONNX Runtime loads)

# isort: split
from onnxruntime.quantization import QuantFormat, QuantType, quantize_static

from doorstep.core.arrays import Array

_QUANTISED = ("Conv", "Add", "Clip", "Concat", "Gather", "Reshape", "Resize", "Split", "Transpose", "Unsqueeze")


class _Calibration:
    def __init__(self, name: str, inputs: Iterable[Array]) -> None:
        self._feeds = ({name: each} for each in inputs)

    def get_next(self) -> dict[str, Array] | None:
        return next(self._feeds, None)


def quantise(graph: bytes, inputs: Iterable[Array], qdq: bool = False) -> bytes:
    """Weights have a scale for each channel. Activations get the range that they take on `inputs`.

    `qdq` keeps the float operators, between quantise and dequantise nodes that each runtime fuses in its own way.
    """
    model = onnx.load_from_string(graph)
    logging.getLogger().addFilter(lambda record: "pre-processing" not in record.getMessage())  # The exporter did it.
    with tempfile.TemporaryDirectory() as folder:
        quantize_static(
            model,
            path := Path(folder, "model.onnx"),
            _Calibration(model.graph.input[0].name, inputs),
            quant_format=QuantFormat.QDQ if qdq else QuantFormat.QOperator,
            op_types_to_quantize=list(_QUANTISED),
            # The pictures come as integers already, and the logits keep their full range.
            nodes_to_exclude=[model.graph.node[0].name, model.graph.node[-1].name],
            per_channel=True,
            activation_type=QuantType.QUInt8,
            weight_type=QuantType.QInt8,
        )
        model = onnx.load(path)
    _shorten_names(model.graph)
    return bytes(model.SerializeToString())


def _shorten_names(graph: onnx.GraphProto) -> None:
    """Names and shapes of inner tensors would take a tenth of the file."""
    names = {each.name: each.name for each in (*graph.input, *graph.output)} | {"": ""}

    def short(name: str) -> str:
        return names.setdefault(name, f"{len(names):x}")

    del graph.value_info[:]
    used = {name for node in graph.node for name in node.input}
    for tensor in [each for each in graph.initializer if each.name not in used]:
        graph.initializer.remove(tensor)
    for tensor in graph.initializer:
        tensor.name = short(tensor.name)
    for node in graph.node:
        node.name = ""
        node.input[:], node.output[:] = map(short, list(node.input)), map(short, list(node.output))
