"""The `doorstep` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import atexit
import gc
import io
import logging
import os
import signal
import sys

import typer

from doorstep.cli import (
    bench,
    evaluate,
    export,
    init,
    label,
    learn,
    notify,
    paper,
    password,
    scan,
    spot,
    synth,
    train,
    watch,
)
from doorstep.cli.common import complain
from doorstep.core.errors import DoorstepError, describe

_EXTRA_OF = {"matplotlib": "plots", "openvino": "openvino", "ray": "ray"} | dict.fromkeys(
    ("torch", "moderngl", "scipy", "onnx", "onnxscript", "safetensors", "huggingface_hub", "transformers"), "train"
)

app = typer.Typer(
    help="Find parcel deliveries, pickups and tiny moving objects in fixed-camera video.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(scan.scan)
app.command()(spot.spot)
app.command()(watch.watch)
app.command()(init.init)
app.command()(notify.notify)
app.command()(password.password)
app.command()(learn.learn)
app.command()(synth.synth)
app.command()(label.label)
app.command()(train.train)
app.command("eval")(evaluate.evaluate)
app.command()(export.export)
app.command()(paper.paper)
app.add_typer(bench.bench, name="bench")


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    atexit.register(gc.freeze)  # Python would search everything that it loaded for garbage, only to exit.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Our matrices are small, and its idle threads spin.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A pipe on Windows can't spell every file's name.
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
