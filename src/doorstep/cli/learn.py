from typing import Annotated

import typer

from doorstep.cli.password import used_data_dir
from doorstep.cli.watch import CONFIG_FILE, ConfigArgument, DataDirOption


def learn(
    config: ConfigArgument = None,
    camera: Annotated[str | None, typer.Option(metavar="NAME", help="Only this camera.  [default: each one]")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take back the last thing that was learnt.")] = False,
    data_dir: DataDirOption = None,
) -> None:
    """Adapt each camera to the verdicts that you confirmed or corrected. It works while the service runs."""
    from contextlib import closing

    from doorstep.delivery.model import Model
    from doorstep.service import learning
    from doorstep.service.config import load, of_source
    from doorstep.service.store import Store

    loaded = load(config or CONFIG_FILE, secrets=False) if config or CONFIG_FILE.exists() else of_source(".")
    if camera:
        loaded.camera(camera)
    model = Model.load(loaded.model)
    store = Store(used_data_dir(config, data_dir), learning.fingerprint(loaded.model))
    with closing(store.database):
        for name in [camera] if camera else loaded.cameras:
            said = learning.undo(store, name) if undo else learning.learn_from_reviews(store, name, model).words()
            print(f"{name}: {said}")
