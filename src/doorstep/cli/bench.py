from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from doorstep.cli.common import ModelOption

if TYPE_CHECKING:
    from doorstep.bench.footage import Recording

bench = typer.Typer(rich_markup_mode=None)

FolderOption = Annotated[Path, typer.Option(metavar="DIR", help="Keeps the rendered footage for the next run.")]
MinutesOption = Annotated[float, typer.Option(min=1, max=1440, help="How much footage to make.")]
BusyOption = Annotated[bool, typer.Option("--busy", help="Four visits a minute, instead of visits in 3% of the time.")]
PeerOption = Annotated[float | None, typer.Option(min=1, help="Give the peers only this much of the start.")]
_FOLDER = Path("runs/bench")


@bench.callback(invoke_without_command=True)
def _default(context: typer.Context) -> None:
    """Measure CPU time, wall time and memory, beside the peers. Alone, it runs `bench scan`."""
    if not context.invoked_subcommand:
        scan()


@bench.command()
def scan(
    video: Annotated[Path | None, typer.Argument(help="Your own footage, instead of rendered.")] = None,
    minutes: MinutesOption = 60,
    busy: BusyOption = False,
    peer_seconds: PeerOption = None,
    folder: FolderOption = _FOLDER,
) -> None:
    """Time scan beside ffmpeg's decoding, DVR-Scan, Motion and the paper's pipeline."""
    from doorstep.bench.footage import DESCRIPTION
    from doorstep.bench.peers import bench_scan

    title = str(video)
    if not video:
        video, seconds, starts, visited_s = _record(folder, minutes, busy)
        title = f"{DESCRIPTION}; {len(starts)} visits, in {visited_s / seconds:.1%} of the time"
    bench_scan(video, title, peer_seconds)


@bench.command()
def watch(
    cameras: Annotated[int, typer.Option(min=1, max=256)] = 1,
    speed: Annotated[float, typer.Option(min=0.1, max=100, help="Play this many times as fast as real time.")] = 1,
    minutes: MinutesOption = 10,
    busy: BusyOption = False,
    peer_seconds: PeerOption = None,
    folder: FolderOption = _FOLDER,
) -> None:
    """Time watch over RTSP, beside ffmpeg's decoding."""
    from doorstep.bench.watching import bench_watch

    bench_watch(_record(folder, minutes, busy), cameras, speed, peer_seconds)


@bench.command()
def gate(
    manifest: Path,
    every: Annotated[int, typer.Option(min=1, metavar="N", help="Take only every Nth clip.")] = 1,
) -> None:
    """Compare the events of a manifest's clips with the idle gate on and off."""
    from doorstep.bench.gate import bench_gate
    from doorstep.datasets.manifest import read_manifest

    bench_gate([row.video for row in read_manifest(manifest)[::every]])


@bench.command()
def classifier() -> None:
    """Time one clip through the action network, beside PyTorch."""
    from doorstep.bench.classifier import bench_classifier

    bench_classifier()


@bench.command()
def start(folder: FolderOption = _FOLDER) -> None:
    """Time --help and a first result, beside a bare interpreter."""
    from doorstep.bench.start import bench_start

    bench_start(_record(folder, 1, busy=True))


@bench.command()
def growth(
    names: Annotated[list[str] | None, typer.Argument(metavar="[COMMAND]...", help="[default: all]")] = None,
    folder: FolderOption = _FOLDER,
) -> None:
    """Time commands and Python calls at the usual size, and at ten times that."""
    from doorstep.bench.growth import bench_growth

    bench_growth(_record(folder, 3, busy=True), names or [])


@bench.command()
def spot() -> None:
    """Time spot beside the paper-sized T-RexNet in PyTorch."""
    from doorstep.bench.spot import bench_spot

    bench_spot()


@bench.command()
def learn(
    folder: FolderOption = Path("runs/doors"),
    doors: Annotated[int, typer.Option(min=1)] = 20,
    scenes: Annotated[int, typer.Option(min=1, max=1000, help="For each door.")] = 30,
    labels: Annotated[int, typer.Option(min=1, help="How many verdicts each door is taught by.")] = 20,
) -> None:
    """Count the mistakes of rendered doors, before and after each has learnt from its labels."""
    from doorstep.bench.learning import measure_learning
    from doorstep.bench.measuring import print_table

    results = measure_learning(folder, doors, scenes, labels)
    rows = [[str(int(each)) for each in result] for result in results]
    rows.append(["all", *(str(sum(column)) for column in list(zip(*results, strict=True))[1:])])
    print_table("Learning from labels", ("door", "kept", "later verdicts", "mistakes before", "mistakes after"), rows)


@bench.command()
def nuisances(
    folder: FolderOption = Path("runs/nuisances"),
    hours: Annotated[float, typer.Option(min=0, max=100, help="How much footage of doors that nobody comes to.")] = 6,
    scenes: Annotated[int, typer.Option(min=0, max=1000, help="For each story.")] = 12,
    model: ModelOption = None,
) -> None:
    """Count the alerts for rendered weather and empty-handed callers, and the hard stories that come out right."""
    from doorstep.bench.nuisances import bench_nuisances

    bench_nuisances(folder, hours, scenes, model)


def _record(folder: Path, minutes: float, busy: bool) -> "Recording":
    from doorstep.bench.footage import record

    return record(folder, 60 * minutes, None if busy else 0.03)
