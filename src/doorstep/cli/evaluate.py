import json
from pathlib import Path
from typing import Annotated

import typer

from doorstep.cli.common import ModelOption, complain


def evaluate(
    manifest: Annotated[Path, typer.Argument(help="A CSV with the columns video and events.")],
    split: Annotated[str | None, typer.Option(help="The rows to score.  [default: check, else test, else all]")] = None,
    model: ModelOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", dir_okay=False, help="Save precision-recall curves as PNG, SVG or PDF."),
    ] = None,
) -> None:
    """Score a model on labelled videos."""
    from rich.console import Console

    from doorstep.datasets.manifest import read_manifest
    from doorstep.evaluation.display import score_tables
    from doorstep.evaluation.scanning import scan_all
    from doorstep.evaluation.scores import curves, score

    if plot:
        from doorstep.evaluation.plots import plot_precision_recall

        if plot.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise typer.BadParameter("must end in .png, .svg or .pdf", param_hint="--plot")
    present = {row.split for row in read_manifest(manifest)}
    split = split or next((name for name in ("check", "test") if name in present), None)
    videos, failures = scan_all(read_manifest(manifest, split), model)
    for failure in failures:
        complain(failure)
    if videos:
        title = f"{len(videos)} videos" + (f" of split '{split}'" if split else "")
        if as_json:
            print(json.dumps({"split": split, "unreadable": len(failures), **score(videos)}, indent=2))
        else:
            print(title)
            Console(highlight=False).print(*score_tables(score(videos)), sep="\n")
        if plot:
            plot_precision_recall(curves(videos), title, plot)
    raise typer.Exit(1 if failures else 0)
