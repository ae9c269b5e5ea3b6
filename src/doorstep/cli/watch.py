from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from doorstep.service.config import Config

CONFIG_FILE = Path("doorstep.yaml")
ConfigArgument = Annotated[
    Path | None, typer.Argument(metavar="[CONFIG]", help=f"[default: {CONFIG_FILE}]", show_default=False)
]
DataDirOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Where events are kept.  [default: the config's, or doorstep-data]")
]


def watch(
    source: Annotated[
        str, typer.Argument(metavar="URL_OR_CONFIG", help="A camera's address, a folder of clips, or a config file.")
    ] = str(CONFIG_FILE),
    host: Annotated[str | None, typer.Option(help="Where the page listens.  [default: 127.0.0.1]")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="The page's port.  [default: 8750]")] = None,
    data_dir: DataDirOption = None,
) -> None:
    """Watch cameras, send alerts, and serve the review page."""
    from doorstep.service.run import run

    config = _config_for(source)
    web = config.web.model_copy(update={"host": host or config.web.host, "port": port or config.web.port})
    run(config.model_copy(update={"web": web, "data_dir": data_dir or config.data_dir}))


def _config_for(source: str) -> "Config":
    from doorstep.service import config
    from doorstep.service.errors import ConfigError
    from doorstep.video.address import is_live
    from doorstep.video.folders import SUFFIXES

    path = Path(source)
    if is_live(source) or path.is_dir():
        return config.of_source(source)
    if path.is_file() and path.suffix.lower() in SUFFIXES:
        raise ConfigError(f"{path}: is a video; `doorstep scan` reads those")
    return config.load(path)
