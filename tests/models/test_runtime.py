import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest

from doorstep.core.errors import DoorstepError
from doorstep.models.archive import SHIPPED
from doorstep.models.qdq import in_float
from doorstep.models.runtime import Network


def adder():
    graph = onnx.parser.parse_model(
        '<ir_version: 9, opset_import: ["": 19]> add (float[4] x) => (float[4] y) { y = Add(x, w) }'
    )
    graph.graph.initializer.append(onnx.numpy_helper.from_array(np.arange(4, dtype=np.float32), "w"))
    return graph


@pytest.mark.parametrize("device", ["cpu", "openvino"])
def test_threads_can_share_a_network(device):
    network, inputs = Network(adder().SerializeToString(), device), np.arange(400, dtype=np.float32).reshape(-1, 4)
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(network, inputs)), inputs + np.arange(4))


@pytest.mark.parametrize("device", ["cuda", "tensorrt", "abacus"])
def test_a_device_that_is_not_there_is_an_error(device):
    with pytest.raises(DoorstepError, match=device):
        Network(adder().SerializeToString(), device)


@pytest.mark.parametrize("device", ["cpu", "openvino"])
def test_a_graph_cannot_read_another_file(device, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    onnx.save(adder(), "a.onnx", save_as_external_data=True, location="private", size_threshold=0)
    with pytest.raises(Exception, match=r"(?i)external|private"):
        Network((tmp_path / "a.onnx").read_bytes(), device)


@pytest.mark.parametrize(("name", "views"), [("scene", 2), ("hands", 1)])
def test_bright_pictures_get_the_same_answer_on_any_cpu(name, views):
    """Without VNNI, the fastest kernels would clip their sums."""
    graph = zipfile.ZipFile(SHIPPED).read(f"{name}.onnx")
    patches = np.random.default_rng(0).integers(120, 256, (views, 8, 8, 4), np.uint8)
    pictures = patches.repeat(16, axis=1).repeat(16, axis=2)
    assert np.abs(Network(graph)(pictures) - Network(in_float(graph))(pictures)).mean() < 0.2


def test_the_probe_for_clipping_is_what_its_docstring_says():
    graph = onnx.parser.parse_model(
        '<ir_version: 8, opset_import: ["": 13]>'
        "largest_sums (uint8[4, 4] levels) => (int32[4, 1] sums) <int8[4, 1] weights = {127, 127, 127, 127}>"
        "{ sums = MatMulInteger(levels, weights) }"
    )
    assert onnx.load(SHIPPED.with_name("largest_sums.onnx")) == graph


def test_openvino_loads_no_telemetry():
    script = (
        "import sys; from doorstep.models.runtime import Network; Network(sys.stdin.buffer.read(), 'openvino');"
        "print([name for name in sys.modules if 'telemetry' in name])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], input=adder().SerializeToString()).strip() == b"[]"


@pytest.mark.parametrize(
    ("model", "name", "shape"),
    [
        ("delivery", "action", (16, 112, 112, 5)),
        ("delivery", "scene", (2, 128, 128, 4)),
        ("delivery", "hands", (1, 128, 128, 4)),
        ("ball", "detector", (2, 64, 96, 4)),
    ],
)
def test_the_form_for_a_gpu_has_no_integer_operators_and_answers_alike(model, name, shape):
    graph = zipfile.ZipFile(SHIPPED.with_stem(model)).read(f"{name}.onnx")
    plain = in_float(graph)
    assert not [node for node in onnx.load_from_string(plain).graph.node if "Linear" in node.op_type]
    pictures = np.random.default_rng(0).integers(100, 140, shape, np.uint8)
    wanted = Network(graph)(pictures)
    assert np.abs(Network(plain)(pictures) - wanted).mean() < 0.1 * np.abs(wanted).mean()
