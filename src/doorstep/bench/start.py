"""How long the commands take to start, beside a bare interpreter that imports NumPy."""

import subprocess
import sys
import tempfile
from pathlib import Path

from doorstep.bench.footage import Recording, ffmpeg
from doorstep.bench.measuring import DOORSTEP, measure_command, median_cost, print_table


def bench_start(recording: Recording, rounds: int = 5) -> None:
    with tempfile.TemporaryDirectory() as folder:
        clip, start_s = Path(folder) / "clip.mp4", recording.visit_starts_s[0]
        subprocess.run(
            ffmpeg("-ss", start_s, "-i", f"file:{recording.video}", "-t", 10, "-c", "copy", clip), check=True
        )
        commands: dict[str, list[object]] = {
            "python -c 'import numpy'": [sys.executable, "-c", "import numpy"],
            "doorstep --help": [*DOORSTEP, "--help"],
            "doorstep scan, a visit of 10 s": [*DOORSTEP, "scan", clip, "--json"],
        }
        turns = [[measure_command(command) for command in commands.values()] for _ in range(rounds)]
    costs = [median_cost(each) for each in zip(*turns, strict=True)]
    rows = [
        (
            name,
            f"{cost.cpu_s:.2f}",
            f"{cost.wall_s:.2f}",
            f"{cost.cpu_s / costs[0].cpu_s:.1f}",
            f"{cost.wall_s / costs[0].wall_s:.1f}",
        )
        for name, cost in zip(commands, costs, strict=True)
    ]
    print_table("From start to exit", ("", "CPU s", "wall s", "CPU ratio", "wall ratio"), rows)
