from pathlib import Path
from typing import Annotated

import typer

from doorstep.cli.common import complain


def label(
    videos: Annotated[Path, typer.Argument(metavar="FOLDER", exists=True, file_okay=False, help="Your videos.")],
    sheet: Annotated[Path, typer.Argument(metavar="CSV", help="Their labels: the columns video, label and time.")],
    out: Annotated[
        Path, typer.Option(metavar="DIR", file_okay=False, help="Gets the manifest, the tracks and a recipe.")
    ] = Path("my-door"),
) -> None:
    """Turn your videos and their labels into a data set for train and eval."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    from doorstep.training.labelling.dataset import label_folder

    recipe, statistics, failures = label_folder(videos, sheet, out)
    for failure in failures:
        complain(failure)
    columns = (Column(name, justify="right") for name in statistics["total"])
    table = Table("Split", *columns, box=box.SIMPLE_HEAD, caption="videos / motion events")
    for split, cells in statistics.items():
        table.add_row(split, *cells.values())
    Console(highlight=False).print(table)
    print(f"Wrote {out / 'manifest.csv'}. Next: doorstep train {recipe}")
    raise typer.Exit(1 if failures else 0)
