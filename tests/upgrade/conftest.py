import shutil
from pathlib import Path

import pytest


@pytest.fixture(params=["version_1.zip", "version_2.zip"])
def left(tmp_path, request):
    """What each release left in the middle of a made-up day; see `make_fixtures.py`."""
    shutil.unpack_archive(Path(__file__).with_name(request.param), tmp_path / "left")
    return tmp_path / "left"
