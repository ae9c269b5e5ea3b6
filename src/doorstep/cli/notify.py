from typing import Annotated

import typer

from doorstep.cli.common import complain
from doorstep.cli.watch import CONFIG_FILE, ConfigArgument


def notify(
    config: ConfigArgument = None,
    test: Annotated[bool, typer.Option("--test", help="Send a test alert, with a picture, to each channel.")] = False,
) -> None:
    """Try the alert channels of a config file."""
    if not test:
        raise typer.BadParameter("add --test to send a test alert to each channel")

    from doorstep.service.config import load
    from doorstep.service.errors import ConfigError
    from doorstep.service.trial import try_channels

    path = config or CONFIG_FILE
    loaded, failed = load(path), False
    if not (loaded.mqtt or loaded.apprise or loaded.webhooks):
        raise ConfigError(f"{path}: names no channel; add mqtt, apprise or webhooks")
    for channel, problem in try_channels(loaded):
        if problem:
            failed = True
            complain(f"{channel}: {problem}")
        else:
            print(f"{channel}: sent", flush=True)
    raise typer.Exit(1 if failed else 0)
