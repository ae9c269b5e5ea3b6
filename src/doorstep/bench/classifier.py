"""One clip through the action network, beside the same network in PyTorch."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec

import numpy as np
import torch
from torch import Tensor, nn

from doorstep.bench.measuring import measure_call, median_cost, print_table
from doorstep.delivery.clips import CLIP_FRAMES, CLIP_SIDE
from doorstep.delivery.model import Model
from doorstep.training.mobilenet import STAGES


def bench_classifier(rounds: int = 7) -> None:
    clip = np.random.default_rng(0).integers(256, size=(CLIP_FRAMES, CLIP_SIDE, CLIP_SIDE, 5), dtype=np.uint8)
    calls: dict[str, Callable[[], object]] = {
        "PyTorch eager, float32": partial(eager_classifier(), torch.from_numpy(clip[..., :3])),
        "Doorstep on ONNX Runtime, INT8": partial(Model.load().action, clip),
    }
    if find_spec("openvino"):
        calls["Doorstep on OpenVINO, INT8"] = partial(Model.load(device="openvino").action, clip)
    # By turns, so that a change in the machine's load falls on all alike.
    turns = [[measure_call(call, 3, warm_ups=1) for call in calls.values()] for _ in range(rounds)]
    costs = [median_cost(each) for each in zip(*turns, strict=True)]
    rows = [
        (name, f"{cost.cpu_s * 1000:.1f}", f"{cost.wall_s * 1000:.1f}", f"{costs[0].cpu_s / cost.cpu_s:.1f}")
        for name, cost in zip(calls, costs, strict=True)
    ]
    notes = [f"One thread, {torch.backends.cpu.get_cpu_capability()}. PyTorch gets 3 channels, and Doorstep 5."]
    print_table("One clip of 16 frames of 112x112", ("", "CPU ms", "wall ms", "times as fast"), rows, notes)


def eager_classifier() -> Callable[[Tensor], Tensor]:
    """3D MobileNetV2 as it is usually written, with Conv3d, on one thread."""
    torch.set_num_threads(1)
    layers, width = _unit(3, 32, 3, (1, 2, 2)), 32
    for expansion, outputs, count, first_stride in STAGES:
        for stride in (first_stride, *[1] * (count - 1)):
            layers.append(_Block(width, outputs, expansion, stride))
            width = outputs
    network = nn.Sequential(
        *layers, *_unit(width, 1280), nn.AdaptiveAvgPool3d(1), nn.Flatten(), nn.Linear(1280, 3)
    ).eval()
    return torch.inference_mode()(lambda clip: network(clip.permute(3, 0, 1, 2)[None].contiguous() / 255))


class _Block(nn.Module):
    def __init__(self, inputs: int, outputs: int, expansion: int, stride: int) -> None:
        super().__init__()
        wide = inputs * expansion
        widen = _unit(inputs, wide) if expansion > 1 else []
        self.layers = nn.Sequential(
            *widen, *_unit(wide, wide, 3, (stride, stride, stride), wide), *_unit(wide, outputs)[:2]
        )
        self.skips = stride == 1 and inputs == outputs

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.layers(x)
        return x + y if self.skips else y


def _unit(
    inputs: int, outputs: int, kernel: int = 1, stride: tuple[int, int, int] = (1, 1, 1), groups: int = 1
) -> list[nn.Module]:
    convolution = nn.Conv3d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)
    return [convolution, nn.BatchNorm3d(outputs), nn.ReLU6(inplace=True)]
