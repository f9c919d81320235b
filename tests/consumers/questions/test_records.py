"""A question changes nothing in a state folder, which a run may be using."""

import sqlite3
from contextlib import closing

import pytest

import wakeline
from tests.consumers.questions.scene import HEARD, HOUR, MESSAGES, SPOT, SUSPECT
from tests.traffic import log_of
from wakeline.base.errors import WakelineError
from wakeline.consumers.questions.records import records_in
from wakeline.consumers.store import activities, history, tracks


def fill(records):
    records.tracks.gather(log_of(MESSAGES))
    records.tracks.store()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if not path.name.endswith("-shm")}


def present(folder):
    return wakeline.presence(folder, **SPOT, **HOUR)["mmsi"].tolist()


def test_a_folder_is_read_while_its_owner_is_writing(tmp_path):
    with records_in(tmp_path, owner=True) as records:
        fill(records)
        with closing(sqlite3.connect(tmp_path / tracks.FILE)) as writer:
            writer.execute("DELETE FROM loose")
            assert present(tmp_path) == [HEARD, SUSPECT]


def test_an_earlier_releases_folder_is_read_and_left_as_that_release_needs_it(tmp_path):
    folder = tmp_path / "earlier"
    folder.mkdir()
    with records_in(tmp_path, owner=True) as records, closing(sqlite3.connect(folder / tracks.FILE)) as earlier:
        fill(records)
        earlier.executescript(f"PRAGMA journal_mode = WAL; {tracks._VERSION_1}; PRAGMA user_version = 1")
        earlier.executemany("INSERT INTO loose VALUES (?)", records.tracks.database.ask("SELECT * FROM loose"))
        earlier.commit()
        before = contents(folder)
        assert present(folder) == [HEARD, SUSPECT]
        assert contents(folder) == before


@pytest.mark.parametrize("name", [tracks.FILE, activities.FILE, history.FILE, "watch-list.json"])
def test_a_damaged_file_is_named_and_left_for_its_owner(tmp_path, name):
    with records_in(tmp_path, owner=True) as records:
        fill(records)
    (tmp_path / name).write_bytes(b"not what was stored" * 100)
    before = contents(tmp_path)
    with pytest.raises(WakelineError, match=name.removesuffix(".json")):
        wakeline.case_file(tmp_path, HEARD)
    assert contents(tmp_path) == before
