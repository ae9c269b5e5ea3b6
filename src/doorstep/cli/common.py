"""What several commands share."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from doorstep.report.words import printable

ModelOption = Annotated[Path | None, typer.Option(metavar="FILE", help="A model to use instead of the shipped one.")]
RecipeArgument = Annotated[Path, typer.Argument(help="A recipe, such as recipes/delivery.toml.")]
RunOption = Annotated[
    Path | None, typer.Option("--run", metavar="DIR", help="The run's folder.  [default: runs/RECIPE]")
]


def complain(problem: object) -> None:
    """One line on stderr, whatever characters a file's name holds."""
    print("doorstep:", printable(str(problem)), file=sys.stderr)
