"""What one pass of a network costs (delivery paper, Table 3)."""

import time
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from doorstep.core.arrays import Array
from doorstep.models.runtime import Network

_PASSES = 15


class Cost(NamedTuple):
    network: str
    input: str
    parameters: int
    """Of the form that is trained."""
    multiply_adds: int
    """Of the deployed form's convolutions and linear layers. The paper calls these FLOPs."""
    precision: str
    file_bytes: int
    cpu_ms: float
    """The median, on one thread."""


def count_parameters(network: nn.Module) -> int:
    return sum(each.numel() for each in network.parameters())


def measure(name: str, parameters: int, deployed: nn.Module, graph: bytes, example: Array) -> Cost:
    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        deployed.eval()(torch.from_numpy(example))
    network, times = Network(graph), []
    for _ in range(_PASSES):
        start = time.process_time()
        network(example)
        times.append(time.process_time() - start)
    shape = " x ".join(str(side) for side in example.shape[:-1])
    precision = "INT8" if b"QLinearConv" in graph else "float"
    milliseconds = 1000 * float(np.median(times))
    return Cost(name, shape, parameters, counter.get_total_flops() // 2, precision, len(graph), milliseconds)
