import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from doorstep.cli.common import ModelOption, complain
from doorstep.core.devices import Device
from doorstep.core.errors import VideoError

RayOption = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Spread the work over this Ray cluster.")]


def scan(
    videos: Annotated[list[str], typer.Argument(metavar="VIDEO_OR_FOLDER...")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON for each event.")] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", file_okay=False, help="Save pictures, clips and index.html here.")
    ] = None,
    model: ModelOption = None,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="The config of `doorstep watch`.")] = None,
    camera: Annotated[
        str | None, typer.Option(metavar="NAME", help="Use this camera's zones, masks, rotation and habits.")
    ] = None,
    device: Annotated[Device, typer.Option(help="What the networks run on.")] = "cpu",
    ray: RayOption = None,
) -> None:
    """Report the deliveries, pickups and other visits in videos."""
    if (config is None) != (camera is None):
        raise typer.BadParameter("--config and --camera go together")

    import cv2
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    from doorstep.api import scanning
    from doorstep.report.table import event_table
    from doorstep.report.words import printable, summary

    cv2.setNumThreads(1)  # Each core has a video of its own.
    failures: list[VideoError] = []

    def fail(error: VideoError) -> None:
        failures.append(error)
        complain(error)

    stdout, stderr = Console(highlight=False), Console(stderr=True, soft_wrap=True)
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
    with Progress(
        *columns, console=stderr, transient=True, redirect_stdout=stdout.is_terminal, disable=not stderr.is_terminal
    ) as bar:
        task = bar.add_task("", total=1)
        results = sys.stdout
        with redirect_stdout(sys.stderr):  # Ray prints its warnings there.
            events = scanning.scan(
                videos,
                model=model,
                out=out,
                config=config,
                camera=camera,
                device=device,
                ray=ray,
                on_event=(lambda event: print(event.to_json(), file=results, flush=True)) if as_json else None,
                on_error=fail,
                on_progress=lambda video, done: bar.update(task, completed=done, description=printable(video.name)),
            )
    if not as_json:
        if events:
            stdout.print(event_table(events))
        if events or not failures:
            stdout.print(summary(events))
    if out:
        stderr.print(f"Pictures and clips: {out / 'index.html'}", markup=False, highlight=False)
    raise typer.Exit(1 if failures else 0)
