"""The `doorstep` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import importlib
import importlib.util
import logging
import signal
import sys

import typer

from doorstep.cli.common import complain
from doorstep.core.errors import DoorstepError, describe

_EXTRA_OF = {"matplotlib": "plots", "openvino": "openvino", "ray": "ray"} | dict.fromkeys(
    ("torch", "moderngl", "scipy", "onnx", "onnxscript", "safetensors", "huggingface_hub", "transformers"), "train"
)

app = typer.Typer(
    help="Find parcel deliveries and pickups in fixed-camera video.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for name in (
    "scan",
    "spot",
    "watch",
    "init",
    "notify",
    "password",
    "learn",
    "synth",
    "label",
    "train",
    "evaluate",
    "export",
    "paper",
    "bench",
):
    if importlib.util.find_spec(f"{__name__}.{name}"):
        command = getattr(importlib.import_module(f"{__name__}.{name}"), name)
        register = app.add_typer if isinstance(command, typer.Typer) else None
        if register:
            register(command, name=name)
        else:
            app.command("eval" if name == "evaluate" else name)(command)


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    logging.basicConfig(format="%(message)s")
    logging.getLogger("doorstep").setLevel(logging.INFO)
    try:
        app()
    except DoorstepError as error:
        complain(error)
    except OSError as error:
        complain(f"{error.filename}: {describe(error)}" if error.filename else describe(error))
    except ModuleNotFoundError as error:
        if error.name not in _EXTRA_OF:
            raise
        extra = _EXTRA_OF[error.name]
        complain(f"this needs the '{extra}' extra, for {error.name}. In Doorstep's folder: pip install '.[{extra}]'")
    sys.exit(1)
