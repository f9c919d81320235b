import shutil
from pathlib import Path

import pytest


@pytest.fixture
def left(tmp_path):
    """What release 0.1.0 left in the middle of a made-up day; see `make_fixtures.py`."""
    shutil.unpack_archive(Path(__file__).with_name("version_1.zip"), tmp_path / "left")
    return tmp_path / "left"
