from pathlib import Path
from typing import Annotated

import typer

from doorstep.cli.watch import CONFIG_FILE, ConfigArgument, DataDirOption

_SHORTEST = 10


def password(
    config: ConfigArgument = None,
    choose: Annotated[
        bool, typer.Option("--choose", help="Type the new password, instead of having one made.")
    ] = False,
    show_token: Annotated[
        bool, typer.Option("--show-token", help="Only print the API token and the webhooks' default secret.")
    ] = False,
    new_token: Annotated[
        bool, typer.Option("--new-token", help="Only replace the API token. It ends all logins and shared links.")
    ] = False,
    data_dir: DataDirOption = None,
) -> None:
    """Reset the page's password, which logs everyone out. It works while the service runs."""
    from contextlib import closing

    from doorstep.service.access import Access, new_password
    from doorstep.service.database import Database

    with closing(Database(used_data_dir(config, data_dir))) as database:
        access = Access(database)
        if new_token:
            access.replace_token()
        if new_token or show_token:
            print(f"API token: {access.token}\nWebhook secret: {access.webhook_secret}")
        elif choose:
            chosen = typer.prompt("New password", hide_input=True, confirmation_prompt=True, err=True)
            if len(chosen) < _SHORTEST:
                raise typer.BadParameter(f"a password needs at least {_SHORTEST} characters")
            access.set_password(chosen)
            print("The password is changed.")
        else:
            access.set_password(made := new_password())
            print(f"Password: {made}")


def used_data_dir(config: Path | None, data_dir: Path | None) -> Path:
    """The folder of a service that has run, with a config or without one."""
    from doorstep.service.config import DATA_DIR, load
    from doorstep.service.database import FILE_NAME
    from doorstep.service.errors import StoreError

    if not data_dir:
        data_dir = load(config or CONFIG_FILE, secrets=False).data_dir if config or CONFIG_FILE.exists() else DATA_DIR
    if not (data_dir / FILE_NAME).exists():
        raise StoreError(f"{data_dir}: `doorstep watch` hasn't run here; name its config file, or use --data-dir")
    return data_dir
