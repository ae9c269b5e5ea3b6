import signal
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from doorstep.core.devices import Device


def spot(
    video: Annotated[str, typer.Argument(metavar="VIDEO", help="A video, a folder of frames, or a camera's URL.")],
    model: Annotated[str, typer.Option(metavar="ball|street|aerial|FILE", help="What to look for.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON for each frame.")] = False,
    mot: Annotated[Path | None, typer.Option(metavar="FILE", dir_okay=False, help="Save MOTChallenge rows.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="VIDEO", dir_okay=False, help="Save an MP4 with boxes and trails.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(min=0.01, max=1, help="The least score to report.  [default: the model's]")
    ] = None,
    zoom: Annotated[
        float | None, typer.Option(min=0.01, max=4, help="Look at the frames this much larger.  [default: chosen]")
    ] = None,
    fps: Annotated[float | None, typer.Option(min=0.01, max=10_000, help="The frame rate of a folder.")] = None,
    rotate: Annotated[int, typer.Option(metavar="DEGREES", help="Turn a sideways picture clockwise.")] = 0,
    skip: Annotated[bool, typer.Option(help="Leave out the parts of a frame where nothing changes.")] = True,
    device: Annotated[Device, typer.Option(help="What the network runs on.")] = "cpu",
) -> None:
    """Find and track tiny moving objects."""
    import cv2
    from rich.console import Console
    from rich.progress import Progress

    from doorstep.api import spotting
    from doorstep.report.spots import Summary, json_line, mot_rows

    cv2.setNumThreads(1)
    if mot:
        spotting.refuse_to_overwrite(video, mot)
    # Results lag behind the frames, so a signal ends the reading and lets the rest come out. A second one ends all.
    stop = threading.Event()

    def finish(number: int, _: object) -> None:
        stop.set()
        signal.signal(number, signal.SIG_DFL)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, finish)
    summary, rows = Summary(), None
    stdout, stderr = Console(highlight=False), Console(stderr=True)
    bar = Progress(console=stderr, transient=True, redirect_stdout=stdout.is_terminal, disable=not stderr.is_terminal)
    with ExitStack() as stack, bar:
        task = bar.add_task("", total=None)
        for found in spotting.spot(
            video,
            model,
            out=out,
            threshold=threshold,
            zoom=zoom,
            fps=fps,
            rotate=rotate,
            skip=skip,
            device=device,
            stop=stop,
            on_progress=lambda done: bar.update(task, completed=done, total=1),
        ):
            summary.add(found)
            if as_json:
                print(json_line(found), flush=True)
            if mot:
                # Opened only now, so that a mistyped call leaves an earlier file alone.
                rows = rows or stack.enter_context(mot.open("w", buffering=1, encoding="ascii"))
                rows.write(mot_rows(found))
    if not as_json:
        stdout.print(*summary.parts(), sep="\n")
