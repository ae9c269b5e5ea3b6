from pathlib import Path
from typing import Annotated, Literal

import typer

_RECIPES = "  [default: the recipes']"


def paper(
    recipes: Annotated[
        Path, typer.Argument(metavar="[RECIPES]", exists=True, file_okay=False, help="The rows' recipes.")
    ] = Path("recipes/paper"),
    folder: Annotated[
        Path, typer.Option("--run", metavar="DIR", file_okay=False, help="Gets the rows, report.md and its figures.")
    ] = Path("runs/paper"),
    stock: Annotated[
        Path | None,
        typer.Option(metavar="DIR", file_okay=False, help="Keep scenes here, to share them with other runs."),
    ] = None,
    steps: Annotated[int | None, typer.Option(min=1, help="Of every network." + _RECIPES)] = None,
    batch: Annotated[int | None, typer.Option(min=2, help="Of every network." + _RECIPES)] = None,
    train: Annotated[int | None, typer.Option(min=1, help="How many scenes to train on." + _RECIPES)] = None,
    validation: Annotated[int | None, typer.Option(min=1, help="How many set the thresholds." + _RECIPES)] = None,
    test: Annotated[int, typer.Option(min=1, help="How many are scored.")] = 400,
    device: Annotated[Literal["cpu", "cuda"] | None, typer.Option(help="[default: cuda if there is one]")] = None,
) -> None:
    """Train and score every system of the delivery paper, and rebuild its tables and figures."""
    from doorstep.training.paper.study import Budget, rebuild

    print(rebuild(recipes, folder, stock or folder, Budget(steps, batch, train, validation, test), device))
