"""Does the idle gate change any event? Labelled clips between two noisy idle minutes, with the gate on and off."""

import subprocess
import tempfile
from collections.abc import Iterator
from itertools import chain, cycle
from pathlib import Path
from typing import NamedTuple

from doorstep.bench.footage import ffmpeg
from doorstep.bench.measuring import print_table
from doorstep.core.events import ALERTS, Event
from doorstep.core.parallel import map_on_cores
from doorstep.datasets.manifest import LabelledVideo
from doorstep.delivery.footage import FRAMES_PER_S
from doorstep.evaluation.scanning import load_once
from doorstep.pipeline.pieces import Piece, scan_piece, split
from doorstep.pipeline.watcher import Sighting, Watcher

_KEY_INTERVALS_S = (1, 2, 4)
_IDLE_S, _IDLE_REPEATS = 12, 5
_ENCODING = "-c:v libx264 -preset superfast -maxrate 250k -bufsize 500k -threads 1 -bf 0 -sc_threshold 0"
_SAME_S = 1.0


class Trial(NamedTuple):
    video: Path
    key_intervals_s: tuple[int, ...]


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


def bench_gate(rows: list[LabelledVideo], by_turns: bool) -> None:
    """`by_turns` gives each clip only one of the key frame intervals."""
    turns = cycle([(each,) for each in _KEY_INTERVALS_S] if by_turns else [_KEY_INTERVALS_S])
    trials = [Trial(row.video, next(turns)) for row in rows]
    results = []
    for each in chain.from_iterable(map_on_cores(compare, trials, "Comparing")):
        results.append(each)
        if not each.same((*ALERTS, "unsure")):
            print(
                f"{each.video.name}, {each.key_s} s: {_words(each.gated)} with the gate; {_words(each.plain)} without"
            )
    print_comparisons(results)


def print_comparisons(results: list[Comparison]) -> None:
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


def compare(trial: Trial) -> list[Comparison]:
    """With the gate off, only one of the repeats that make up each idle minute is scanned."""
    comparisons = []
    with tempfile.TemporaryDirectory() as folder:
        for key_s, padded in _pad(*trial, Path(folder)):
            gated, plain = (Watcher(load_once(None), clips=False, gate=gate) for gate in (True, False))
            whole = Piece(padded, length_s=split(padded)[0].length_s)
            middle = Piece(padded, _IDLE_S * _IDLE_REPEATS - 4, whole.length_s - _IDLE_S * (_IDLE_REPEATS - 1))
            events = _events(whole, gated), _events(middle, plain)
            comparisons.append(Comparison(trial.video, key_s, *events, gated.status.decoded / gated.status.packets))
    return comparisons


def _events(piece: Piece, watcher: Watcher) -> list[Event]:
    return [each.event for each in scan_piece(piece, watcher, lambda time_s: True) if isinstance(each, Sighting)]


def _pad(video: Path, intervals_s: tuple[int, ...], folder: Path) -> Iterator[tuple[int, Path]]:
    """For each key frame interval, the clip between idle minutes: its first and its last frame, with fresh noise."""
    rate = FRAMES_PER_S  # More would be decoded and never looked at.
    noise = "crop=trunc(iw/2)*2:trunc(ih/2)*2,noise=c0s=6:c1s=3:c2s=3:allf=t"
    hold = f"trim=end_frame=1,loop={_IDLE_S * rate - 1}:1,setpts=N/{rate}/TB"
    parts = {"before": hold, "clip": "null", "after": f"reverse,{hold}"}
    graph = [f"fps={rate},split={len(parts)}" + "".join(f"[{name}]" for name in parts)]
    outputs: list[object] = []
    for name, choice in parts.items():
        copies = "".join(f"[{name}{key_s}]" for key_s in intervals_s)
        graph.append(f"[{name}]{choice},{noise},split={len(intervals_s)}{copies}")
        for key_s in intervals_s:
            outputs += ["-map", f"[{name}{key_s}]", "-r", rate, "-g", key_s * rate, *_ENCODING.split()]
            outputs.append(folder / f"{name}{key_s}.mp4")
    subprocess.run(
        ffmpeg("-threads", 1, "-i", f"file:{video}", "-filter_complex", ";".join(graph), *outputs), check=True
    )
    for key_s in intervals_s:
        names = ["before"] * _IDLE_REPEATS + ["clip"] + ["after"] * _IDLE_REPEATS
        (playlist := folder / "parts.txt").write_text("".join(f"file {name}{key_s}.mp4\n" for name in names))
        subprocess.run(ffmpeg("-f", "concat", "-i", playlist, "-c", "copy", padded := folder / "all.mp4"), check=True)
        yield key_s, padded


def _words(events: list[Event]) -> str:
    return ", ".join(f"{e.label} at {e.time_s:.1f} s" for e in events if e.label != "other") or "nothing"
