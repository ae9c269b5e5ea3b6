"""`scan` beside the programs that people run today, each at fast settings."""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from doorstep.bench.footage import ffmpeg
from doorstep.bench.measuring import DOORSTEP, Cost, measure_command, print_table
from doorstep.core.events import ALERTS
from doorstep.pipeline.pieces import split

# Motion reads a file only at its own pace, and the plain pipeline is slow.
_MOTION_S, _PLAIN_S = 60, 30
_DVR_SCAN = "-so -df 8 -fs 2"
_MOTION = {"width": 320, "height": 240, "framerate": 5, "picture_output": "off", "movie_output": "off"}


class Row(NamedTuple):
    name: str
    seconds: float
    cost: Cost
    note: str

    @property
    def cores(self) -> float:
        return self.cost.cpu_s / self.seconds


def bench_scan(video: Path, title: str, peer_s: float | None) -> None:
    """`peer_s` limits the peers to the start of the video."""
    cost = measure_command([*DOORSTEP, "scan", video, "--json"])
    seconds = split(video)[0].length_s
    alerts = sum(json.loads(line)["label"] in ALERTS for line in cost.output.splitlines())
    own = Row("doorstep scan", seconds, cost, f"default settings, start-up included; {alerts} alerts")
    print_rows(title, [own, *_peers(video, min(seconds, peer_s or seconds))])


def decoding(video: Path, seconds: float) -> Row:
    cost = measure_command(ffmpeg("-threads", 1, "-t", seconds, "-i", f"file:{video}", "-an", "-f", "null", "-"))
    return Row("ffmpeg decoding", seconds, cost, "-threads 1 -f null")


def print_rows(title: str, rows: list[Row]) -> None:
    """The first row is Doorstep's."""
    table = [
        (
            row.name,
            f"{row.seconds:.0f}",
            f"{row.cost.cpu_s:.1f}",
            f"{row.cost.wall_s:.1f}",
            f"{row.cost.peak_mb:.0f}",
            f"{100 * row.cores:.2f}",
            f"{rows[0].cores / row.cores:.2f}",
        )
        for row in rows
    ]
    headings = ("", "video s", "CPU s", "wall s", "peak MB", "% of a core", "ours / theirs")
    print_table(title, headings, table, (f"{row.name}: {row.note}" for row in rows))


def _peers(video: Path, seconds: float) -> Iterator[Row]:
    yield decoding(video, seconds)
    with tempfile.TemporaryDirectory() as name:

        def start(most_s: float) -> Path:
            path = Path(name) / f"start-{most_s:.0f}.mkv"
            subprocess.run(ffmpeg("-i", f"file:{video}", "-t", most_s, "-an", "-c", "copy", path), check=True)
            return path

        if _installed("dvr-scan"):
            command = ["dvr-scan", "-i", start(seconds), *_DVR_SCAN.split(), "-q", "--ignore-user-config"]
            yield Row("DVR-Scan", seconds, measure_command(command), _DVR_SCAN)
        if _installed("motion"):
            yield _motion(start(min(seconds, _MOTION_S + 10)), min(seconds, _MOTION_S))
        if find_spec("torch"):
            yield _plain(start(min(seconds, _PLAIN_S)), min(seconds, _PLAIN_S), start(0.1))


def _motion(video: Path, seconds: float) -> Row:
    rate = subprocess.check_output(
        [
            "ffprobe",
            "-v",
            "error",
            "-select_streams",
            "v:0",
            "-show_entries",
            "stream=avg_frame_rate",
            "-of",
            "csv=p=0",
            video,
        ],
        text=True,
    )
    frames, _, per = rate.strip().partition("/")
    source = {"netcam_url": f"file://{video}", "netcam_params": f"capture_rate={round(int(frames) / int(per))}"}
    settings = _MOTION | source | {"webcontrol_port": 0, "stream_port": 0, "target_dir": video.parent}
    (config := video.with_name("motion.conf")).write_text(
        "".join(f"{key} {value}\n" for key, value in settings.items())
    )
    cost = measure_command(["motion", "-n", "-c", config], lambda: time.sleep(seconds))
    return Row(
        "Motion", seconds, cost, ", ".join(f"{key} {value}" for key, value in _MOTION.items()) + "; in real time"
    )


def _plain(video: Path, seconds: float, blank: Path) -> Row:
    cost, loading = (measure_command([sys.executable, "-m", "doorstep.bench.plain", each]) for each in (video, blank))
    cost = cost._replace(cpu_s=cost.cpu_s - loading.cpu_s, wall_s=cost.wall_s - loading.wall_s)
    return Row("the paper, plainly", seconds, cost, "full-size MOG2 and PyTorch eager, start-up left out")


def _installed(program: str) -> bool:
    if not (found := shutil.which(program)):
        print(f"{program} is not installed, and is left out", file=sys.stderr)
    return bool(found)
