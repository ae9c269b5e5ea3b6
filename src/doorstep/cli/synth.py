from pathlib import Path
from typing import Annotated, Literal

import typer

from doorstep.cli.scan import RayOption


def synth(
    out: Annotated[Path, typer.Argument(metavar="DIR", file_okay=False, help="Gets the videos and manifest.csv.")],
    count: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many scenes.")] = 20,
    split: Annotated[
        Literal["train", "validation", "test"], typer.Option(help="Whose bodies and surroundings to use.")
    ] = "train",
    seed: Annotated[int, typer.Option(min=0, help="The first scene's seed.")] = 0,
    story: Annotated[str | None, typer.Option(help="Tell only this story, such as delivery or pickup.")] = None,
    fps: Annotated[int, typer.Option(min=2, max=60)] = 5,
    outlines: Annotated[
        Path | None,
        typer.Option(
            exists=True, dir_okay=False, help="A run's outlines.json, to cut real parcels and people out of the photos."
        ),
    ] = None,
    ray: RayOption = None,
) -> None:
    """Render labelled doorstep videos, from the assets in DOORSTEP_DATA or from shapes made in code."""
    from doorstep.datasets.root import data_root
    from doorstep.synth.dataset import SceneSet
    from doorstep.synth.stories import STORIES

    if story and story not in STORIES:
        raise typer.BadParameter(f"choose from {', '.join(STORIES)}", param_hint="--story")
    scenes = SceneSet(out.absolute(), data_root().absolute(), split, outlines and outlines.absolute(), fps, story)
    videos = scenes.render(range(seed, seed + count), ray)
    print(f"{out / 'manifest.csv'}: {len(videos)} scenes, {sum(len(each.events) for each in videos)} events")
