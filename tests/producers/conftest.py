import pytest

from wakeline.base.toolkit.arrays import joined
from wakeline.producers.formats.detection import read_path
from wakeline.producers.messages import MESSAGE, Tally
from wakeline.producers.reading import ReadOptions


@pytest.fixture
def read(tmp_path):
    def read(content, tally=None, **options):
        (tmp_path / "file").write_bytes(content if isinstance(content, bytes) else content.encode())
        messages = joined(list(read_path(str(tmp_path / "file"), ReadOptions(**options), tally or Tally())), MESSAGE)
        messages["receiver"] = 0  # it stands for the file
        return messages

    return read
