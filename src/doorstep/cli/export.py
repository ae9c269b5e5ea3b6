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
    """Turn a trained run into a model file for scan --model."""
    from doorstep.training.export import export as export_run
    from doorstep.training.run import Run

    run = Run.of(recipe, folder)
    path = out or run.folder / "model.doorstep"
    card = export_run(run, path, int8)
    print(f"{path}: {path.stat().st_size / 1e6:.2f} MB, uncertainty threshold {card.uncertainty_threshold}")
