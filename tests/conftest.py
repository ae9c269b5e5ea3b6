import os
from pathlib import Path

import pytest
from hypothesis import settings

from doorstep.delivery.model import Model

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real footage and assets. CI always has it."""
    root = Path(os.environ.get("DOORSTEP_DATA", "../shared")).resolve()
    if not (root / "doors/manifest.csv").exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no real footage in {root}; set DOORSTEP_DATA")
    return root


@pytest.fixture(scope="session")
def model():
    return Model.load()
