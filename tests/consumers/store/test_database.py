"""One database, on a disk that fills up, or damaged anywhere."""

import random
import resource
import sqlite3
from contextlib import closing, contextmanager, nullcontext

import pytest

from tests.consumers.events import event
from wakeline.base.errors import WakelineError
from wakeline.consumers.store import database as stored
from wakeline.consumers.store.backup import back_up
from wakeline.consumers.store.database import Database, Schema
from wakeline.consumers.store.history import History, Search
from wakeline.consumers.store.orders import Orders
from wakeline.consumers.store.outbox import Outbox
from wakeline.consumers.store.state_folder import StateFolder
from wakeline.consumers.store.verdicts import Said, Verdicts

SCHEMA = Schema(["CREATE TABLE notes (id INTEGER PRIMARY KEY, text)"])


@contextmanager
def no_room():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def on_disk(path):
    with closing(sqlite3.connect(path)) as connection:
        return [text for (text,) in connection.execute("SELECT text FROM notes")]


@pytest.mark.parametrize("seed", range(8))
def test_whenever_the_disk_is_full_exactly_what_succeeded_is_stored(tmp_path, seed):
    chance, expected, path = random.Random(seed), [], tmp_path / "notes.sqlite"
    database = None

    def work(connection):
        connection.execute("INSERT INTO notes VALUES (NULL, ?)", (text,))
        if fails:
            raise KeyError

    for step in range(40):
        is_full, fails, text = chance.random() < 0.6, chance.random() < 0.2, f"{step}" * chance.choice([1, 5000])
        with no_room() if is_full else nullcontext():
            database = database or Database(path, SCHEMA)
            if chance.random() < 0.5:
                database.retry_now()
            try:
                database.transact(work, synced=chance.random() < 0.5)
                expected.append(text)
            except KeyError:
                pass
            assert [text for (text,) in database.ask("SELECT text FROM notes")] == expected
        if chance.random() < 0.15 and expected:
            database = database.close()
            assert on_disk(path) == expected


def test_memory_is_bounded_and_a_stop_without_room_says_what_is_lost(tmp_path, monkeypatch):
    monkeypatch.setattr(stored, "_MOST_HELD_BYTES", 1000)
    database = Database(tmp_path / "notes.sqlite", SCHEMA)
    with no_room():
        assert not database.write_if_room(lambda connection: connection.execute("INSERT INTO notes VALUES (1, '')"))
        with pytest.raises(WakelineError, match="nor keep more in memory"):
            database.ask("INSERT INTO notes VALUES (NULL, ?)", ("x" * 1000,))
        with pytest.raises(WakelineError, match=r"notes\.sqlite, so its latest changes are lost"):
            database.close()


def filled_history(folder):
    history = History(folder)
    history.add([event(number) for number in range(120)])
    outbox = Outbox(history, "webhook")
    history.add([event(120)])
    outbox.take_news()
    Verdicts(history).add("000007", Said("false"))
    history.database.close()
    return (folder / "history.sqlite").read_bytes()


def test_wherever_the_history_is_damaged_a_distress_is_stored_and_due(tmp_path):
    whole, replaced = filled_history(tmp_path), 0
    for at in range(0, len(whole), 4096):
        spoiled = whole[:at] + b"\xa5" * 4096 + whole[at + 4096 :]
        for name, content in (("spoiled", spoiled), ("cut", whole[: at + 100]))[: 1 + (at % 5 == 0)]:
            (folder := tmp_path / f"{name}-{at}").mkdir()
            (folder / "history.sqlite").write_bytes(content)
            history = History(folder)
            outbox = Outbox(history, "webhook")
            history.add([distress := event(500, severity="critical")])
            outbox.take_news()
            assert outbox.next().alert == distress, folder
            assert history.search(Search())[0]["episode"] == "000500"
            replaced += history.database.replacements
            history.database.close()
    assert replaced > 15


def test_a_row_that_has_rotted_is_left_behind(tmp_path):
    whole = filled_history(tmp_path)
    (tmp_path / "history.sqlite").write_bytes(whole.replace(b'{"episode": "000003"', b'?"episode": "000003"'))
    history = History(tmp_path)
    assert history.episode("000003") is None
    assert len(history.search(Search())) == 120 and history.episode("000007")["verdict"] == "false"


def test_a_reader_and_a_backup_name_damage_and_leave_it_alone(tmp_path):
    (state := tmp_path / "state").mkdir()
    with pytest.raises(WakelineError, match="not the state folder"):
        back_up(state, tmp_path / "copy")
    (state / "engine.sqlite").write_bytes(b"\xa5" * 8192)
    for read in (lambda state: StateFolder(state, owner=False), lambda state: back_up(state, tmp_path / "copy")):
        with pytest.raises(WakelineError, match=r"engine\.sqlite"):
            read(state)
    assert [path.name for path in tmp_path.rglob("*")] == ["state", "engine.sqlite"]


def test_a_consoles_folder_is_backed_up(tmp_path):
    (pair := event(1))["data"]["other_mmsi"] = 219000009
    History(tmp_path / "state" / "console-wakeline").add([pair])
    back_up(tmp_path / "state", tmp_path / "copy")
    assert History(tmp_path / "copy" / "console-wakeline").episode("000001")


def test_an_emptied_watch_list_is_not_taken_for_an_empty_one(tmp_path, caplog):
    (tmp_path / "watch-list.json").touch()
    assert Orders.kept_in(tmp_path).vessels.all() == [] and "watch-list.json is damaged" in caplog.text
