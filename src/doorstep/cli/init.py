from pathlib import Path
from typing import Annotated

import typer

from doorstep.cli.watch import CONFIG_FILE


def init(
    source: Annotated[
        str | None,
        typer.Argument(metavar="[URL_OR_FOLDER]", help="Asked for if left out, which keeps it out of your history."),
    ] = None,
    name: Annotated[str, typer.Option(help="What to call the camera.")] = "door",
    out: Annotated[Path, typer.Option(metavar="FILE", help="The config file to write.")] = CONFIG_FILE,
) -> None:
    """Test a camera, and write a first config file for it."""
    import shlex

    from doorstep.service.config import of_source
    from doorstep.service.errors import ConfigError
    from doorstep.service.starter import try_camera, write_config

    if out.exists():
        raise ConfigError(f"{out}: is there already; add the camera to it, or choose another file with --out")
    place = (source or typer.prompt("The camera's address (rtsp://...), or a folder of clips", err=True)).strip()
    camera = of_source(place, name).cameras[name]
    print(f"{name}: {try_camera(camera, name)}")
    write_config(out, camera, name, place)
    print(f"Wrote {out}. Now run: doorstep watch {shlex.quote(str(out))}")
