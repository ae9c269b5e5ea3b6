from pathlib import Path
from typing import Annotated

import typer

from doorstep.cli.common import RecipeArgument, RunOption


def export(
    recipe: RecipeArgument,
    folder: RunOption = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", dir_okay=False, help="[default: model.doorstep in the run]")
    ] = None,
    int8: Annotated[bool, typer.Option("--int8/--float", help="The precision of the networks.")] = True,
) -> None:
    """Turn a trained run into a model file for scan or spot."""
    from doorstep.training.export import export as export_delivery
    from doorstep.training.run import Run
    from doorstep.training.tiny.export import export as export_tiny
    from doorstep.training.tiny.run import TinyRun

    run = TinyRun.of(recipe, folder) or Run.of(recipe, folder)
    path = out or run.folder / "model.doorstep"
    if isinstance(run, TinyRun):
        chosen = f"threshold {export_tiny(run, path, int8).threshold}"
    else:
        chosen = f"uncertainty threshold {export_delivery(run, path, int8).uncertainty_threshold}"
    print(f"{path}: {path.stat().st_size / 1e6:.2f} MB, {chosen}")
