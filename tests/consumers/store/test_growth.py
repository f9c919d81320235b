"""A history with very many episodes. Work is counted in SQLite's own steps, not timed."""

import json
import sqlite3
import threading
import time
import tracemalloc

import pytest

from tests.consumers.events import event
from tests.traffic import START
from wakeline.base.errors import WakelineError
from wakeline.consumers.console import exports, state
from wakeline.consumers.store import history as stored
from wakeline.consumers.store.activities import Activities, ActivitySearch
from wakeline.consumers.store.history import History, Search
from wakeline.consumers.store.verdicts import Verdicts

MANY = 20_000


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    history = History(tmp_path_factory.mktemp("large"))
    history.add([event(number, severity="warning" if number % 100 else "critical") for number in range(MANY)])
    return history


def steps(history, work):
    counted = []
    history.transact(lambda database: database.set_progress_handler(lambda: counted.append(1), 100))
    work()
    history.transact(lambda database: database.set_progress_handler(None, 0))
    return 100 * len(counted)


@pytest.mark.parametrize("which", ["all", "waiting", "active", "acknowledged"])
def test_the_queue_does_not_read_every_episode(large, which):
    assert steps(large, lambda: large.search(Search(state=which, severity="warning", limit=200))) < 5 * MANY


def test_pages_follow_each_other_worst_first(large):
    pages = [found for offset in (0, 700) for found in large.search(Search(limit=700, offset=offset))]
    worst_first = sorted(range(MANY), key=lambda number: (number % 100 > 0, -number))
    assert [int(found["episode"]) for found in pages] == worst_first[:1400]


@pytest.mark.parametrize("offset", [199, 200, 201, MANY - 1, MANY])
def test_a_page_may_begin_anywhere(large, offset):
    worst_first = sorted(range(MANY), key=lambda number: (number % 100 > 0, -number))
    page = large.search(Search(limit=600, offset=offset))
    assert [int(found["episode"]) for found in page] == worst_first[offset : offset + 600]


def test_a_long_search_of_activities_does_not_hold_up_new_ones(tmp_path, monkeypatch):
    def stay(name):
        facts = {"kind": "anchored", "mmsi": 1, "other_mmsi": None, "place": None, "end": None}
        return {"time": (start := "2024-03-04T10:00:00Z"), "data": facts | {"activity": name, "start": start}}

    def add_meanwhile(text):
        adding = threading.Thread(target=activities.add, args=([stay("new")],), daemon=True)
        adding.start()
        adding.join(10)
        return not adding.is_alive()

    activities = Activities(tmp_path)
    activities.add([stay("old")])
    with monkeypatch.context() as patch:
        patch.setattr(json, "loads", add_meanwhile)
        assert activities.search(ActivitySearch()) == [True]
    assert [found["activity"] for found in activities.search(ActivitySearch())] == ["new", "old"]


def test_an_export_is_streamed(large):
    tracemalloc.start()
    lines = sum(part.count("\n") for part in exports.as_csv(large.found(Search()), Verdicts(large)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert lines == MANY + 1 and peak < 5 << 20
    assert (
        len(json.loads("".join(exports.as_geojson(large.found(Search(limit=1200)), Verdicts(large))))["features"])
        == 1200
    )


def test_open_episodes_have_their_tracks_kept_a_few_at_a_time(large, tmp_path, monkeypatch):
    monkeypatch.setattr(state, "_KEEP_TRACKS_S", 0)
    console = state.ConsoleState(tmp_path, large)
    time.sleep(0.5)
    console.keep_tracks([])
    assert (
        0 < large.transact(lambda database: database.execute("SELECT count(*) FROM tracks").fetchone()[0]) < MANY / 10
    )


def test_the_bound_takes_old_tracks_and_only_on_request_old_alerts(tmp_path, monkeypatch):
    monkeypatch.setattr(stored, "KEPT_TRACKS", 2)
    history = History(tmp_path)
    history.add([event(1), event(2), event(3), event(1, "cleared")])
    for name in ("000001", "000002", "000003", "000003"):
        history.keep_track(name, {"points": []})
    assert [bool(history.track(found["episode"])) for found in history.search(Search())] == [True, True, False]
    assert (history.forget_before(START), history.forget_before(time.time()), len(history.search(Search()))) == (
        0,
        1,
        2,
    )


def test_an_old_sqlite_is_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(WakelineError, match=r"SQLite 3\.35"):
        History(tmp_path)
