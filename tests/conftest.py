import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets named by EVO_DATA; tests that need it skip without it."""
    folder = os.environ.get("EVO_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set EVO_DATA to the folder of public data sets")
    return Path(folder)
