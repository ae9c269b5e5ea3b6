"""The model format, running ONNX, and the shipped weights."""
