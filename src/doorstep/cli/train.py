from typing import Annotated, Literal

import typer

from doorstep.cli.common import RecipeArgument, RunOption


def train(
    recipe: RecipeArgument,
    folder: RunOption = None,
    device: Annotated[Literal["cpu", "cuda"] | None, typer.Option(help="[default: cuda if there is one]")] = None,
) -> None:
    """Train a recipe's networks. Run it again to resume."""
    from doorstep.training.run import Run
    from doorstep.training.tiny.run import TinyRun

    run = TinyRun.of(recipe, folder) or Run.of(recipe, folder)
    run.train(device)
    print(f"{run.folder}: trained. doorstep export makes a model file of it.")
