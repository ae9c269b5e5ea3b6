"""What a command or a call costs, and a table of such costs."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from doorstep.core.errors import DoorstepError

DOORSTEP = (sys.executable, "-m", "doorstep")
_LAUNCHER = (sys.executable, "-I", "-S", str(Path(__file__).with_name("launcher.py")))


class Cost(NamedTuple):
    cpu_s: float
    """User and system time, of all threads and children."""
    wall_s: float
    peak_mb: float | None = None
    output: str = ""


def measure_command(command: Sequence[object], meanwhile: Callable[[], object] | None = None) -> Cost:
    """Run a command to its end or, if there is a `meanwhile`, until that returns."""
    if os.name != "posix":
        raise DoorstepError("benchmarks need Linux or macOS")
    with tempfile.TemporaryDirectory() as name:
        result, output, errors = (Path(name) / each for each in ("cost", "output", "errors"))
        with (
            output.open("wb") as stdout,
            errors.open("wb") as stderr,
            subprocess.Popen(
                [*_LAUNCHER, result, *map(str, command)], stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
            ) as process,
        ):
            try:
                (meanwhile or process.wait)()
            except DoorstepError:
                if not process.poll():  # Otherwise its own failure, below, is the cause.
                    raise
            finally:
                process.terminate()
        if process.returncode:
            last_words = errors.read_text(errors="replace").strip().rpartition("\n")[2]
            raise DoorstepError(f"{' '.join(map(str, command[:4]))} ... failed: {last_words}")
        cpu_s, wall_s, peak_mb = json.loads(result.read_text())
        return Cost(cpu_s, wall_s, peak_mb, output.read_text(errors="replace"))


def measure_call(call: Callable[[], object], repeats: int = 1, warm_ups: int = 0) -> Cost:
    """The median of several calls in this process."""
    costs = []
    for _ in range(warm_ups + repeats):
        cpu_s, wall_s = time.process_time(), time.perf_counter()
        call()
        costs.append(Cost(time.process_time() - cpu_s, time.perf_counter() - wall_s))
    return median_cost(costs[warm_ups:])


def median_cost(costs: Sequence[Cost]) -> Cost:
    cpu_s, wall_s = (statistics.median(each) for each in zip(*(cost[:2] for cost in costs), strict=True))
    return costs[-1]._replace(cpu_s=cpu_s, wall_s=wall_s)


def print_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]], notes: Iterable[str] = ()) -> None:
    """The first column holds names, and the others figures."""
    console = Console(highlight=False, markup=False)
    table = Table(headings[0], *(Column(each, justify="right") for each in headings[1:]), box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*map(Text, row))
    for part in (title, table, *notes, ""):
        console.print(part)
