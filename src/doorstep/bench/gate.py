"""Does the idle gate change any event? Labelled clips between two noisy idle minutes, with the gate on and off."""

import subprocess
import tempfile
from itertools import cycle, product
from pathlib import Path
from typing import NamedTuple

from doorstep.bench.footage import ffmpeg
from doorstep.bench.measuring import print_table
from doorstep.core.events import ALERTS, Event
from doorstep.core.parallel import map_on_cores
from doorstep.datasets.manifest import LabelledVideo
from doorstep.evaluation.scanning import load_once
from doorstep.pipeline.watcher import Sighting, Watcher
from doorstep.video.reader import VideoReader

_KEY_INTERVALS_S = (1, 2, 4)
_IDLE_S, _IDLE_REPEATS = 12, 5
_MOST_RATE = 10
_SAME_S = 1.0


class Comparison(NamedTuple):
    video: Path
    key_s: int
    gated: list[Event]
    plain: list[Event]
    decoded_share: float

    def same(self, labels: tuple[str, ...]) -> bool:
        gated, plain = (
            sorted((e.time_s, e.label) for e in each if e.label in labels) for each in (self.gated, self.plain)
        )
        return len(gated) == len(plain) and all(
            a[1] == b[1] and abs(a[0] - b[0]) <= _SAME_S for a, b in zip(gated, plain, strict=True)
        )


def bench_gate(rows: list[LabelledVideo], each_interval: bool) -> None:
    """Without `each_interval`, the clips take the key frame intervals by turns."""
    videos = [row.video for row in rows]
    trials = list(product(videos, _KEY_INTERVALS_S) if each_interval else zip(videos, cycle(_KEY_INTERVALS_S)))
    results = []
    for each in map_on_cores(_compare, trials, "Comparing"):
        results.append(each)
        if not each.same((*ALERTS, "unsure")):
            print(
                f"{each.video.name}, {each.key_s} s: {_words(each.gated)} with the gate; {_words(each.plain)} without"
            )
    table = [
        (
            f"{key_s} s",
            str(len(own)),
            str(sum(event.label in ALERTS for each in own for event in each.plain)),
            str(sum(each.same(ALERTS) for each in own)),
            str(sum(each.same((*ALERTS, "unsure", "other")) for each in own)),
            str(sum(each.gated == each.plain for each in own)),
            f"{sum(each.decoded_share for each in own) / len(own):.0%}",
        )
        for key_s in _KEY_INTERVALS_S
        if (own := [each for each in results if each.key_s == key_s])
    ]
    headings = ("key frames", "clips", "alerts", "same alerts", "same visits", "identical", "decoded")
    print_table("The idle gate, on and off", headings, table)


def _compare(trial: tuple[Path, int]) -> Comparison:
    with tempfile.TemporaryDirectory() as folder:
        padded, found, decoded = pad(*trial, Path(folder)), [], []
        for gate in (True, False):
            watcher = Watcher(load_once(None), clips=False, gate=gate)
            with VideoReader(padded) as reader:
                found.append([each.event for each in watcher.run(reader) if isinstance(each, Sighting)])
            decoded.append(watcher.status.decoded)
    return Comparison(*trial, found[0], found[1], decoded[0] / decoded[1])


def pad(video: Path, key_s: int, folder: Path) -> Path:
    """The idle minutes are the first and the last frame, with fresh noise."""
    with VideoReader(video) as reader:
        rate = min(_MOST_RATE, round(reader.rate))
    noise, hold = "crop=trunc(iw/2)*2:trunc(ih/2)*2,noise=c0s=6:c1s=3:c2s=3:allf=t", "tpad=stop_mode=clone:stop=-1"
    encoding = f"-an -c:v libx264 -preset superfast -threads 1 -bf 0 -g {key_s * rate} -sc_threshold 0".split()
    for name, choice in (
        ("before", f"trim=end_frame=1,{hold}"),
        ("clip", "null"),
        ("after", f"reverse,trim=end_frame=1,{hold}"),
    ):
        length = () if name == "clip" else ("-frames:v", _IDLE_S * rate)
        filters = f"fps={rate},{choice},{noise}"
        subprocess.run(
            ffmpeg("-threads", 1, "-i", f"file:{video}", "-vf", filters, *length, *encoding, folder / f"{name}.mp4"),
            check=True,
        )
    names = ["before"] * _IDLE_REPEATS + ["clip"] + ["after"] * _IDLE_REPEATS
    (playlist := folder / "parts.txt").write_text("".join(f"file {name}.mp4\n" for name in names))
    subprocess.run(ffmpeg("-f", "concat", "-i", playlist, "-c", "copy", padded := folder / "padded.mp4"), check=True)
    return padded


def _words(events: list[Event]) -> str:
    return ", ".join(f"{e.label} at {e.time_s:.1f} s" for e in events if e.label != "other") or "nothing"
