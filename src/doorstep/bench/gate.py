"""Does the idle gate change any event? Labelled clips between two noisy idle minutes, with the gate on and off."""

import subprocess
import tempfile
import threading
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

from doorstep.bench.footage import ffmpeg
from doorstep.bench.measuring import print_table
from doorstep.core.events import ALERTS, Event
from doorstep.core.parallel import map_on_cores
from doorstep.delivery.footage import FRAMES_PER_S
from doorstep.evaluation.scanning import load_once
from doorstep.pipeline.pieces import split
from doorstep.pipeline.watcher import Sighting, Status, Watcher
from doorstep.video.reader import VideoReader

_KEY_INTERVALS_S = (1, 2, 4)
_IDLE_S, _IDLE_REPEATS = 12, 5
_ENCODING = "-c:v libx264 -preset superfast -maxrate 250k -bufsize 500k -threads 1 -bf 0 -sc_threshold 0"
_SAME_S = 1.0


class Comparison(NamedTuple):
    video: Path
    key_s: int
    gated: list[Event]
    plain: list[Event]
    idle_wakings: int
    idle_decoded_share: float
    """Both are of the first idle minute."""

    def same(self, labels: tuple[str, ...]) -> bool:
        gated, plain = (
            sorted((e.time_s, e.label) for e in each if e.label in labels) for each in (self.gated, self.plain)
        )
        return len(gated) == len(plain) and all(
            a[1] == b[1] and abs(a[0] - b[0]) <= _SAME_S for a, b in zip(gated, plain, strict=True)
        )


def bench_gate(videos: list[Path]) -> None:
    results = []
    for each in chain.from_iterable(map_on_cores(compare, videos, "Comparing")):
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
            f"{sum(each.idle_wakings for each in own) / len(own):.2f}",
            f"{sum(each.idle_decoded_share for each in own) / len(own):.0%}",
        )
        for key_s in _KEY_INTERVALS_S
        if (own := [each for each in results if each.key_s == key_s])
    ]
    headings = ("key frames", "clips", "alerts", "same alerts", "same visits", "identical")
    notes = ["Wakings and the share of frames decoded are those of the idle minute before the clip."]
    print_table("The idle gate, on and off", (*headings, "wakings", "decoded"), table, notes)


def compare(video: Path) -> list[Comparison]:
    with tempfile.TemporaryDirectory() as folder:
        return [_on_and_off(video, key_s, padded) for key_s, padded in _pad(video, Path(folder)).items()]


def _on_and_off(video: Path, key_s: int, padded: Path) -> Comparison:
    """With the gate off, only one of the repeats that make up each idle minute is scanned.

    A visitor who is frozen in the clip's last frame keeps their visit open, and the gate awake. The run with the gate
    then ends after one repeat too.
    """
    model = load_once(None).remembering()
    gated, plain = (Watcher(model, clips=False, gate=gate) for gate in (True, False))
    idle_s = _IDLE_S * _IDLE_REPEATS
    enough_s = split(padded)[0].length_s - idle_s + _IDLE_S
    idle: list[Status] = []

    def events(watcher: Watcher, from_s: float) -> list[Event]:
        def progress(time_s: float, _settled_s: float) -> None:
            if watcher is gated and time_s < idle_s:
                idle.append(watcher.status)
            if time_s >= enough_s and (watcher is plain or watcher.status.visit_open):
                stop.set()

        with VideoReader(padded, stop=(stop := threading.Event()), from_s=from_s) as reader:
            return [each.event for each in watcher.run(reader, progress) if isinstance(each, Sighting)]

    both = events(gated, 0), events(plain, idle_s - _IDLE_S)
    wakings = sum(before.asleep and not after.asleep for before, after in pairwise(idle))
    return Comparison(video, key_s, *both, wakings, idle[-1].decoded / idle[-1].packets)


def _pad(video: Path, folder: Path) -> dict[int, Path]:
    """For each key frame interval, the clip between idle minutes: its first and its last frame, with fresh noise."""
    rate = FRAMES_PER_S  # More would be decoded and never looked at.
    noise = "crop=trunc(iw/2)*2:trunc(ih/2)*2,noise=c0s=6:c1s=3:c2s=3:allf=t"
    hold = f"trim=end_frame=1,loop={_IDLE_S * rate - 1}:1,setpts=N/{rate}/TB"
    parts = {"before": hold, "clip": "null", "after": f"reverse,{hold}"}
    graph = [f"fps={rate},split={len(parts)}" + "".join(f"[{name}]" for name in parts)]
    outputs: list[object] = []
    for name, choice in parts.items():
        copies = "".join(f"[{name}{key_s}]" for key_s in _KEY_INTERVALS_S)
        graph.append(f"[{name}]{choice},{noise},split={len(_KEY_INTERVALS_S)}{copies}")
        for key_s in _KEY_INTERVALS_S:
            outputs += ["-map", f"[{name}{key_s}]", "-r", rate, "-g", key_s * rate, *_ENCODING.split()]
            outputs.append(folder / f"{name}{key_s}.mp4")
    source = ("-threads", 1, "-i", f"file:{video}", "-filter_complex_threads", 1)
    subprocess.run(ffmpeg(*source, "-filter_complex", ";".join(graph), *outputs), check=True)

    padded, inputs, outputs = {key_s: folder / f"{key_s}.mp4" for key_s in _KEY_INTERVALS_S}, list[object](), []
    for index, (key_s, path) in enumerate(padded.items()):
        names = ["before"] * _IDLE_REPEATS + ["clip"] + ["after"] * _IDLE_REPEATS
        path.with_suffix(".txt").write_text("".join(f"file {name}{key_s}.mp4\n" for name in names))
        inputs += ["-f", "concat", "-i", path.with_suffix(".txt")]
        outputs += ["-map", index, "-c", "copy", path]
    subprocess.run(ffmpeg(*inputs, *outputs), check=True)
    return padded


def _words(events: list[Event]) -> str:
    return ", ".join(f"{e.label} at {e.time_s:.1f} s" for e in events if e.label != "other") or "nothing"
