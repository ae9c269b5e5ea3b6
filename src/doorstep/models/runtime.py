"""Running ONNX graphs on ONNX Runtime or OpenVINO, with their telemetry off."""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is read when the library loads.

import sys
import threading
from collections.abc import Callable
from contextlib import nullcontext
from functools import cache
from hashlib import blake2b
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, cast, get_args

import numpy as np
import onnxruntime

from doorstep.core.arrays import Array
from doorstep.core.devices import Device
from doorstep.core.errors import DoorstepError, ModelError, describe

onnxruntime.disable_telemetry_events()
# All networks work in one arena. On the ordinary heap their tensors leave gaps, and take three times the memory.
onnxruntime.create_and_register_allocator(
    onnxruntime.OrtMemoryInfo(
        "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    ),
    onnxruntime.OrtArenaCfg({}),
)

_CUDA: tuple[str, dict[str, Any]] = ("CUDAExecutionProvider", {})
_PROVIDERS: dict[Device, list[tuple[str, dict[str, Any]]]] = {
    "cpu": [("CPUExecutionProvider", {})],
    "cuda": [_CUDA],
    "tensorrt": [("TensorrtExecutionProvider", {"trt_fp16_enable": True}), _CUDA],
}
# Each call in flight has working memory of its own, and more calls than cores gain nothing.
_calls = threading.Semaphore(os.cpu_count() or 1)
_first_call = threading.Lock()


class DeviceError(DoorstepError):
    """A device that was asked for isn't there."""


class Network:
    """A graph with one input and one output. Any thread may call it.

    A call uses one thread: at these sizes more mostly burn CPU.

    On x86 CPUs without VNNI, ONNX Runtime's fastest INT8 kernels clip large sums, which shifts the delivery networks'
    logits by about 0.5. There, `exact` asks for slower ones that don't.
    """

    def __init__(self, graph: bytes, device: Device = "cpu", exact: bool = True) -> None:
        if device not in get_args(Device):
            raise DeviceError(f"there is no device '{device}'; choose from {', '.join(get_args(Device))}")
        self._run = (
            _on_openvino(graph) if device == "openvino" else _on_onnx_runtime(graph, device, exact and _clips_sums())
        )

    def __call__(self, pictures: Array) -> Array:
        with _calls:
            return np.asarray(self._run(np.ascontiguousarray(pictures)))


def remembering(network: Network) -> Network:
    """For when the same pictures are shown again. It keeps every answer."""
    answers: dict[bytes, Array] = {}

    def answer(pictures: Array) -> Array:
        if (key := blake2b(pictures.tobytes()).digest()) not in answers:
            answers[key] = network(pictures)
        return answers[key]

    return cast(Network, answer)


def load_network(path: Path, graph: bytes, device: Device, exact: bool = True) -> Network:
    """For a graph from the model file at `path`, which its errors name."""
    try:
        return Network(graph, device, exact)
    except (DeviceError, ModuleNotFoundError):
        raise
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise ModelError(f"{path}: holds a network that can't be run: {describe(error)}") from error


@cache
def _clips_sums() -> bool:
    """Asked for exact kernels, ONNX Runtime gives up VNNI, which is exact too and twice as fast. So try the fast ones.

    The graph is one MatMulInteger, by four weights of 127.
    """
    sums = _on_onnx_runtime(Path(__file__).with_name("largest_sums.onnx").read_bytes(), "cpu")
    return bool((sums(np.full((4, 4), 255, np.uint8)) != 4 * 255 * 127).any())


def _on_onnx_runtime(graph: bytes, device: Device, exact: bool = False) -> Callable[[Array], Array]:
    providers = _PROVIDERS[device]
    if providers[0][0] not in onnxruntime.get_available_providers():
        raise DeviceError(f"the device '{device}' needs an NVIDIA GPU, onnx, and onnxruntime-gpu, not onnxruntime")
    if device != "cpu":  # CUDA has no INT8 convolution, and would quietly leave each one to the CPU.
        from doorstep.models.qdq import in_float

        _on_onnx_runtime(graph, "cpu")  # Rewriting reads every weight, so this refuses graphs that name other files.
        graph = in_float(graph)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.add_session_config_entry("session.x64quantprecision", str(int(exact)))
    # Both would keep a tensor's memory after its last use, for a later one.
    options.enable_mem_pattern = options.enable_mem_reuse = False
    # A graph may name files that hold its weights. Below this there are none.
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", os.devnull)
    session = onnxruntime.InferenceSession(graph, options, providers=providers, enable_fallback=0)
    if providers[0][0] not in session.get_providers():
        raise DeviceError(f"the device '{device}' can't be started: check the GPU's driver and NVIDIA's libraries")
    session._model_bytes = None  # It keeps the file's bytes for a fall-back, and that is off.
    (name,) = (each.name for each in session.get_inputs())
    return lambda pictures: session.run(None, {name: pictures})[0]


def _on_openvino(graph: bytes) -> Callable[[Array], Array]:
    _on_onnx_runtime(graph, "cpu")  # OpenVINO can't be told to open no other files, so this refuses such graphs.
    # Importing OpenVINO imports its converter, if it can, and that reports usage.
    sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]
    import openvino

    from doorstep.models.qdq import spelled_out

    core = openvino.Core()
    compiled = core.compile_model(
        core.read_model(spelled_out(graph)), "CPU", {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False}
    )
    idle: SimpleQueue[Any] = SimpleQueue()
    has_run = threading.Event()

    def run(pictures: Array) -> Array:
        try:
            request = idle.get_nowait()
        except Empty:
            request = compiled.create_infer_request()
        # OpenVINO's bindings deadlock if two threads make the first call at once.
        with nullcontext() if has_run.is_set() else _first_call:
            result: Array = request.infer(pictures)[0]
            has_run.set()
        idle.put(request)
        return result

    return run
