"""Where the training data lives."""

import logging
import os
from pathlib import Path

from doorstep.core.errors import DataError


def data_root() -> Path:
    """The default may be absent. A folder that the user named must exist."""
    named = os.environ.get("DOORSTEP_DATA")
    root = Path(named or "../shared")
    if named and not root.is_dir():
        raise DataError(f"DOORSTEP_DATA: {root} is not a folder")
    if not (root / "assets").is_dir():
        logging.getLogger(__name__).info("No assets in %s: figures and scenery are made in code", root)
    return root
