"""`spot` beside the paper-sized T-RexNet in PyTorch eager, on one thread and the same videos."""

import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import torch

from doorstep.api.spotting import spot
from doorstep.bench.measuring import measure_call, print_table
from doorstep.bench.spot_videos import Case, cases
from doorstep.core.arrays import Array
from doorstep.core.boxes import Box
from doorstep.models import runtime
from doorstep.models.archive import read_model
from doorstep.pipeline.shots import shots_of, zoomed_wh
from doorstep.tiny.model import SpotCard, SpotModel, model_path
from doorstep.tiny.moments import moments
from doorstep.tiny.settings import Anchors, Viewing
from doorstep.tiny.stacks import CHANNELS, stack
from doorstep.tiny.tiles import tiles
from doorstep.training.loop import on_device
from doorstep.training.tiny.trexnet import TRexNet
from doorstep.video.picture import Picture
from doorstep.video.pictures import open_pictures

Network = Callable[[Array], object]
_TILE_PX, _OVERLAP_PX = 512, 16
# The peer is slow and steady, so it is timed on this many pixels, and on enough frames that opening counts little.
_PEER_PIXELS, _PEER_FRAMES = 4_000_000, 10
_ROUNDS = 3  # A shared core's speed drifts by a third, so the rivals take turns and the median counts.


def _eager() -> Network:
    """Weights don't change a network's speed. It gets PyTorch's faster layout, with the channels last."""
    network = TRexNet(1, Anchors(side_px=60)).eval()
    on_device(network, torch.device("cpu"))
    return torch.inference_mode()(lambda stacks: network(torch.from_numpy(stacks).permute(0, 3, 1, 2).float()))


def bench_spot() -> None:
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    peer = _eager()
    peer(np.zeros((1, 64, 64, CHANNELS), np.uint8))
    with tempfile.TemporaryDirectory() as folder:
        rows = [_row(case, peer) for case in cases(Path(folder))]
    print_table(
        "CPU ms a frame, decoding included",
        ("Video", "spot", "No skip", "Peer", "Ratio", "Paper's size", "Ratio"),
        rows,
        [
            "The peer is the paper's network in PyTorch eager, without box decoding or tracks. It gets the frames at "
            "the model's usual size, and then at the paper's: 300x300, 512x512, and 16 tiles of 512x512. "
            "spot starts from the usual size too, and rescales to suit the objects that it finds."
        ],
    )
    networks: dict[str, Network] = {name: _graph(name) for name in ("ball", "street")} | {"peer": peer}
    shapes = [(count, side) for side in (300, 512) for count in (1, 10)]
    print_table(
        "Latency of the network alone, in CPU ms a batch",
        ("Network", *(f"{count} x {side}²" for count, side in shapes)),
        ([name, *(_latency(network, *shape) for shape in shapes)] for name, network in networks.items()),
        ["Sides are padded to a multiple of 32."],
    )


def _graph(name: str) -> Network:
    return runtime.Network(read_model(model_path(name), SpotCard)[1]["detector"], exact=False)


def _row(case: Case, peer: Network) -> list[str]:
    with open_pictures(case.video) as reader:
        source_wh = reader.size_wh
    viewing = SpotModel.load(case.model).card.viewing
    runs: list[Callable[[], Iterator[object]]] = [
        *(partial(spot, case.video, case.model, skip=skip) for skip in (True, False)),
        *(
            partial(_run_peer, case.video, viewing, peer, peer_wh)
            for peer_wh in (zoomed_wh(source_wh, viewing.zoom(source_wh)), case.paper_wh)
        ),
    ]
    skipping, full, *peers = np.median([[_ms_each(run) for run in runs] for _ in range(_ROUNDS)], axis=0)
    cells = [case.name, f"{skipping:.1f}", f"{full:.1f}"]
    for cost in peers:
        cells += [f"{cost:.1f}", f"{cost / skipping:.1f}"]
    return cells


def _ms_each(run: Callable[[], Iterator[object]]) -> float:
    counted: deque[tuple[int, object]] = deque(maxlen=1)
    cost = measure_call(lambda: counted.extend(enumerate(run(), start=1)))
    return 1000 * cost.cpu_s / counted[0][0]


def _run_peer(video: Path, viewing: Viewing, peer: Network, peer_wh: tuple[int, int]) -> Iterator[object]:
    with open_pictures(video) as reader:
        every: Iterator[Picture] = reader.pictures()
        pictures = islice(every, max(_PEER_FRAMES, _PEER_PIXELS // (peer_wh[0] * peer_wh[1])))
        for moment in moments(shots_of(pictures, peer_wh, None), viewing.gap_s, 0, viewing.register_frames):
            whole = stack(*moment.pictures)
            side = _TILE_PX if viewing.register_frames else max(peer_wh)
            for tile in tiles(Box(0, 0, *peer_wh), side, _OVERLAP_PX):
                peer(whole[tile.seen.slices][None])
            yield from moment.shot.stamps


def _latency(network: Network, count: int, side: int) -> str:
    side += -side % 32
    stacks = np.random.default_rng(0).integers(0, 255, (count, side, side, CHANNELS), np.uint8)
    return f"{1000 * measure_call(lambda: network(stacks), repeats=3, warm_ups=1).cpu_s:.1f}"
