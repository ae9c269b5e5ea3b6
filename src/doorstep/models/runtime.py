"""Running ONNX graphs on ONNX Runtime, with its telemetry off."""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is read when the library loads.

import numpy as np
import onnxruntime

from doorstep.core.arrays import Array

onnxruntime.disable_telemetry_events()


class Network:
    """A graph with one input and one output, on one thread: at these sizes more threads mostly burn CPU."""

    def __init__(self, graph: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        (self._input,) = self._session.get_inputs()

    def __call__(self, pictures: Array) -> Array:
        return np.asarray(self._session.run(None, {self._input.name: np.ascontiguousarray(pictures)})[0])
