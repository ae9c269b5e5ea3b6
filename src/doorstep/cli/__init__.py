"""The `doorstep` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import logging
import signal
import sys

import typer

from doorstep.cli import evaluate, export, scan, synth, train
from doorstep.cli.common import complain
from doorstep.core.errors import DoorstepError, describe

_EXTRA_OF = {"matplotlib": "plots"} | dict.fromkeys(
    ("torch", "moderngl", "scipy", "onnx", "onnxscript", "safetensors", "huggingface_hub", "transformers"), "train"
)

app = typer.Typer(
    help="Find parcel deliveries and pickups in fixed-camera video.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(scan.scan)
app.command()(synth.synth)
app.command()(train.train)
app.command()(export.export)
app.command("eval")(evaluate.evaluate)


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
        complain(f"this needs {error.name}; in Doorstep's folder, run: pip install '.[{_EXTRA_OF[error.name]}]'")
    sys.exit(1)
