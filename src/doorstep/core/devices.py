"""What networks can run on."""

from typing import Literal

Device = Literal["cpu", "openvino", "cuda", "tensorrt"]
"""`cpu` is ONNX Runtime's own. `openvino` runs on the CPU too."""
