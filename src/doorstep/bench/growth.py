"""Commands and Python calls on a usual input, and on one that is ten times as long, as large or as many."""

import json
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import chdir, closing, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from doorstep.bench.footage import Recording, ffmpeg
from doorstep.bench.measuring import DOORSTEP, Cost, measure_command, print_table
from doorstep.bench.watching import free_port
from doorstep.core.errors import DoorstepError
from doorstep.core.events import CLASSES, Event
from doorstep.delivery.testimony import Testimony
from doorstep.service.config import DATA_DIR
from doorstep.service.database import FILE_NAME
from doorstep.service.entries import Entry
from doorstep.service.learning import fingerprint
from doorstep.service.store import Store

_NOISE_S = 0.1
_ENCODING = "-an -c:v libx264 -preset superfast -g 30 -sc_threshold 0 -bf 0"
_RECIPES = Path("recipes/paper").absolute()
_TUNING = """
name = "door"
base = "shipped"
manifest = "manifest.csv"
action = {{ tune = true, steps = {steps}, batch = 4, learning_rate = 3e-4, excitation = false, probes = false }}
"""


class Size(NamedTuple):
    length: float = 0
    """In seconds. With none, the job needs no video."""
    pixels: int = 640 * 480
    number: int = 1
    start_s: float = 0


class Trial(NamedTuple):
    run: Callable[[Size], Cost]
    """In a working folder of its own, where the videos lie in `videos`, and what outlasts it in `kept`."""
    usual: Size
    growing: tuple[str, ...] = ("length", "pixels", "number")
    slow_start: bool = False
    """Its least job would skip part of its start-up, which is worked out from three times the number instead."""


def bench_growth(recording: Recording, names: Sequence[str]) -> None:
    """Start-up would hide growth, and is taken off."""
    if unknown := set(names) - _TRIALS.keys():
        raise DoorstepError(f"{min(unknown)} is not measured; choose from {', '.join(_TRIALS)}")
    rows = []
    with tempfile.TemporaryDirectory() as cuts:
        for name in names or _TRIALS:
            run, usual, growing, slow_start = _TRIALS[name]
            other = usual._replace(number=3 * usual.number) if slow_start else Size(min(usual.length, 0.3))
            larger = (usual._replace(**{how: 10 * getattr(usual, how)}) for how in growing)
            beside, base, *costs = (_measure(run, each, recording, Path(cuts)) for each in (other, usual, *larger))
            start_s = beside.cpu_s
            if slow_start or not usual.length:  # Then the other job is work too.
                start_s -= other.number * (base.cpu_s - beside.cpu_s) / (usual.number - other.number)
            for how, cost in zip(growing, costs, strict=True):
                usual_s, tenfold_s = base.cpu_s - start_s, cost.cpu_s - start_s
                times = f"{tenfold_s / usual_s:.1f}" if usual_s > _NOISE_S else "-"
                seconds = (f"{each:.1f}" for each in (start_s, base.cpu_s, cost.cpu_s))
                rows.append((f"{name}: {how}", *seconds, times, f"{base.peak_mb:.0f}, {cost.peak_mb:.0f}"))
    print_table("CPU seconds", ("", "start-up", "usual", "tenfold", "times", "peak MB"), rows)


def _measure(run: Callable[[Size], Cost], size: Size, recording: Recording, cuts: Path) -> Cost:
    video = recording.video.absolute()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("videos").mkdir()
        Path("kept").symlink_to(video.parent)
        for index in range(size.number if size.length else 0):
            shutil.copyfile(_cut(video, size, cuts), f"videos/{index}.mp4")
            with Path(f"videos/{index}.mp4").open("ab") as file:
                file.write((8 + index).to_bytes(4) + b"free" + bytes(index))  # Equal files may be read only once.
        return run(size)


def _cut(video: Path, size: Size, folder: Path) -> Path:
    if not (path := folder / f"{size.start_s}-{size.length}-{size.pixels}.mp4").exists():
        height = 6 * round((size.pixels / 48) ** 0.5)
        source = ("-ss", size.start_s, "-t", size.length, "-i", f"file:{video}")
        subprocess.run(ffmpeg(*source, "-vf", f"scale=-2:{height}", *_ENCODING.split(), path), check=True)
    return path


def _command(line: str) -> Callable[[Size], Cost]:
    def run(size: Size) -> Cost:
        rows = "".join(f"videos/{index}.mp4,other\n" for index in range(size.number))
        Path("labels.csv").write_text(f"video,label\n{rows}")
        return measure_command([*DOORSTEP, *line.format(number=size.number).split()])

    return run


def _call(code: str) -> Callable[[Size], Cost]:
    return lambda size: measure_command([sys.executable, "-c", f"import doorstep; {code}"])


def _watch(size: Size) -> Cost:
    def until_scanned() -> None:
        deadline = time.monotonic() + 60 + size.number * size.length
        while time.monotonic() < deadline:
            time.sleep(0.5)
            address = f"file:{DATA_DIR / FILE_NAME}?mode=ro"
            with suppress(sqlite3.OperationalError), closing(sqlite3.connect(address, uri=True)) as database:
                if database.execute("SELECT count(*) FROM scanned").fetchone() == (size.number,):
                    return
        raise DoorstepError("the folder was not read to its end")

    return measure_command([*DOORSTEP, "watch", "videos", "--port", free_port()], until_scanned)


def _learn(size: Size) -> Cost:
    random, store = np.random.default_rng(0), Store(DATA_DIR, fingerprint(None))
    with closing(store.database):
        for index in range(size.number):
            evidence = random.exponential(5, len(CLASSES))
            event = Event(str(index), str(index), "door", "unsure", 0, 9, 5, 0.5, 0.5, None)
            testimony = Testimony(evidence=tuple(evidence), action=tuple(np.log(evidence)), floor=random.random())
            store.add(Entry(event, "door", index, index), None, testimony)
            store.review(event.id, CLASSES[evidence.argmax()])
    Path("doorstep.yaml").write_text(json.dumps({"cameras": {"door": {"folder": "videos"}}}))
    return measure_command([*DOORSTEP, "learn"])


def _train(size: Size) -> Cost:
    """Each video is both trained on and validated with, and adds five steps."""
    shutil.copytree("videos", "copies")
    rows = (
        f"{folder}/{index}.mp4,{split},delivery@5\n"
        for folder, split in (("videos", "train"), ("copies", "validation"))
        for index in range(size.number)
    )
    Path("manifest.csv").write_text("".join(("video,split,events\n", *rows)))
    Path("door.toml").write_text(_TUNING.format(steps=5 * size.number))
    return measure_command([*DOORSTEP, "train", "door.toml"])


def _export(size: Size) -> Cost:
    _train(size)
    return measure_command([*DOORSTEP, "export", "door.toml"])


def _paper(size: Size) -> Cost:
    """Its rows are trained once, beforehand, since `train` has that growth. It renders and scores the test scenes."""
    budget = ("--steps", 1, "--batch", 2, "--train", 4, "--validation", 4, "--test", size.number)
    command = ("env", "DOORSTEP_DATA=videos", *DOORSTEP, "paper", _RECIPES, *budget, "--run")
    if not Path("kept/paper/report.md").exists():
        measure_command([*command, "kept/paper"])
    shutil.copytree("kept/paper", "run", ignore=shutil.ignore_patterns("test", "test-*", "*.checkpoint"))
    return measure_command([*command, "run"])


_VISIT, _MOMENT = Size(15), Size(2, start_s=4)
_TRIALS = {
    "scan": Trial(_command("scan videos --out out"), _VISIT),
    "doorstep.scan": Trial(_call("doorstep.scan('videos')"), _VISIT),
    "watch": Trial(_watch, _VISIT),
    "eval": Trial(_command("eval labels.csv"), _VISIT),
    "spot": Trial(_command("spot videos/0.mp4 --model street --mot a.txt --out a.mp4"), _MOMENT, ("length", "pixels")),
    "doorstep.spot": Trial(_call("list(doorstep.spot('videos/0.mp4', 'ball'))"), _MOMENT, ("length", "pixels")),
    "learn": Trial(_learn, Size(number=200), ("number",)),
    "synth": Trial(_command("synth scenes --count {number}"), Size(number=3), ("number",)),
    "label": Trial(_command("label videos labels.csv"), Size(6, start_s=2), slow_start=True),
    "train": Trial(_train, _VISIT, ("number",), slow_start=True),
    "export": Trial(_export, _VISIT, ("number",), slow_start=True),
    "paper": Trial(_paper, Size(number=8), ("number",), slow_start=True),  # Fewer hold no delivery.
}
