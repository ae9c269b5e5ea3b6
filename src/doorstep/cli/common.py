"""What several commands share."""

import sys
from pathlib import Path
from typing import Annotated

import typer

ModelOption = Annotated[Path | None, typer.Option(metavar="FILE", help="A model to use instead of the shipped one.")]
RecipeArgument = Annotated[Path, typer.Argument(help="A recipe, such as recipes/delivery.toml.")]
RunOption = Annotated[
    Path | None, typer.Option("--run", metavar="DIR", help="The run's folder.  [default: runs/RECIPE]")
]


def complain(problem: object) -> None:
    """One line on stderr, whatever characters a file's name holds."""
    print("doorstep:", "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(problem)), file=sys.stderr)
