"""Where the training data lives."""

import os
from pathlib import Path


def data_root() -> Path:
    return Path(os.environ.get("DOORSTEP_DATA", "../shared"))
