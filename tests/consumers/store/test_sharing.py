"""Consoles that share verdicts, silences and the sending of alerts, through a real Redis."""

import json
import random
import signal
import sqlite3
import threading
import time
from contextlib import ExitStack, closing
from functools import partial

import pytest

from tests.consumers.events import event
from tests.consumers.store.test_records import finding
from tests.processes import until
from wakeline.base.clients.redis import connect
from wakeline.consumers.sinks.registry import forwarding
from wakeline.consumers.store import shared_turns
from wakeline.consumers.store.checkpoint import CheckpointStore
from wakeline.consumers.store.history import History, Search
from wakeline.consumers.store.history_schema import TO_VERSION_2, VERSION_1
from wakeline.consumers.store.silences import Silences
from wakeline.consumers.store.verdicts import Said, Verdicts


@pytest.fixture
def client(redis):
    return connect(f"redis://127.0.0.1:{redis.port}", None, patience_s=1)


@pytest.fixture
def store(client):
    return CheckpointStore(client, "test")


@pytest.fixture
def histories(tmp_path):
    return [History(tmp_path / name) for name in "ab"]


@pytest.fixture
def outputs(store, histories, hook):
    with ExitStack() as stack:
        turns_of = partial(store.turns, "topic")
        yield [stack.enter_context(forwarding({"webhook": [hook.url]}, each, turns_of))[0] for each in histories]


def exchange(store, *histories):
    for history in histories * 2:
        store.shared_acts(history).exchange()


def shown(history):
    return history.search(Search()), Silences(history).in_force(), list(Verdicts(history).since(0, with_tracks=True))


def ids(hook):
    return [alert["id"] for alert in hook.received]


def add(histories, *alerts):
    for history in histories:
        history.add(alerts)


@pytest.mark.parametrize("seed", range(6))
def test_consoles_agree_in_whatever_order_they_learn_of_things(client, store, histories, tmp_path, seed):
    chance = random.Random(seed)
    alerts = [finding(number, "drift", "warning", chance.choice(["found", "more", "more"])) for number in range(6)]
    unread = {history: alerts.copy() for history in histories}
    for step in range(50):
        history, action = chance.choice(histories), chance.choice(["acknowledged", "false", "reopened", "comment"])
        match chance.randrange(9):
            case 0 if unread[history]:
                history.add([unread[history].pop(0)])
            case 1 | 2:
                Verdicts(history).add("000000", Said(action, chance.choice([None, f"{step}"]), f"operator {step}"))
            case 3:
                Silences(history).add(step + 1, None, 600)
            case 4 if Silences(history).in_force():
                Silences(history).end(chance.choice(Silences(history).in_force())["id"])
            case 5:
                client.flushall()
            case _:
                store.shared_acts(history).exchange()
    unread[late := History(tmp_path / "late")] = alerts
    exchange(store, *unread)
    for history, rest in unread.items():
        history.add(rest)
    assert shown(histories[0]) == shown(histories[1]) == shown(late)
    assert shown(late)[2] or shown(late)[1]


def test_a_verdict_from_a_console_that_is_behind_does_not_hide_a_new_finding(store, histories):
    behind, ahead = histories
    add(histories, finding(0, "drift", "warning"))
    ahead.add([finding(1, "aground", "critical")])
    Verdicts(behind).add("000000", Said("acknowledged"))
    exchange(store, *histories)
    assert [history.episode("000000")["verdict"] for history in histories] == ["acknowledged", None]
    Verdicts(ahead).add("000000", Said("confirmed"))
    exchange(store, *histories)
    behind.add([finding(1, "aground", "critical")])
    assert [history.episode("000000")["verdict"] for history in histories] == ["confirmed", "confirmed"]


def released_history(folder, number):
    """As 0.2.0 left it, with one verdict and one silence."""
    alert, now = event(number), time.time()
    folder.mkdir()
    with closing(sqlite3.connect(folder / "history.sqlite")) as old, old:
        old.executescript(VERSION_1)
        old.execute("INSERT INTO events VALUES (1, ?, ?, 0, ?)", (alert["id"], f"{number:06}", json.dumps(alert)))
        facts = f"{number:06}", alert["data"]["mmsi"], now, now, json.dumps(alert["data"])
        old.execute("INSERT INTO episodes VALUES (?, ?, '', 'drift', 1, ?, NULL, 'false', 'Fishing', ?, ?)", facts)
        old.execute("INSERT INTO silences VALUES (1, ?, NULL, ?)", (number, now + 600))
        old.executescript(f"{TO_VERSION_2}; PRAGMA user_version = 2")
    return History(folder)


def test_what_released_consoles_stored_is_kept_and_shared(store, tmp_path):
    histories = [released_history(tmp_path / f"{number}", number) for number in (1, 2)]
    add(histories, event(1), event(2), event(1, "cleared"))
    exchange(store, *histories)
    for history in histories:
        assert [(each["verdict"], each["comment"]) for each in history.search(Search())] == [("false", "Fishing")] * 2
        assert [silence["mmsi"] for silence in Silences(history).in_force()] == [1, 2]
    Silences(histories[0]).end(1)
    histories[0].add([event(2, "updated", "critical")])
    exchange(store, *histories)
    assert [silence["mmsi"] for silence in Silences(histories[1]).in_force()] == [2]
    assert histories[0].episode("000002")["verdict"] is None


def test_each_alert_is_sent_once_and_each_episode_in_order(hook, histories, outputs):
    alerts = [event(number, change) for change in ("raised", "updated", "cleared") for number in range(20)]
    add(histories, *alerts)
    until(lambda: all(output.outbox.is_empty() for output in outputs))
    by_episode = partial(sorted, key=lambda alert: alert["data"]["episode"])
    assert by_episode(hook.received) == by_episode(alerts)


def test_a_slow_receiver_is_not_taken_for_a_dead_console(hook, histories, outputs, monkeypatch):
    monkeypatch.setattr(shared_turns, "_ABANDONED_S", 2)
    hook.status = lambda alert: time.sleep(3) or 204
    add(histories, event(1))
    until(lambda: all(output.outbox.is_empty() for output in outputs))
    assert ids(hook) == ["1 raised"]


def test_what_is_refused_or_silenced_is_so_on_both_and_is_sent_once_later(hook, store, histories, outputs):
    tried = []
    hook.status = lambda alert: tried.append(alert["id"]) or 400
    silence = Silences(histories[0]).add(event(2)["data"]["mmsi"], None, 600)
    exchange(store, *histories)
    add(histories, event(1), event(2), event(1, "cleared"))
    until(lambda: [output.refused for output in outputs] == [2, 2])
    assert tried == ["1 raised", "1 cleared"]
    hook.status = lambda alert: 204
    outputs[1].outbox.send_again()
    until(lambda: [output.refused for output in outputs] == [0, 0] and len(hook.received) == 2)
    Silences(histories[1]).end(silence)
    exchange(store, *histories)
    until(lambda: not any(output.outbox.held_back() or output.outbox.count("waiting") for output in outputs))
    assert ids(hook) == ["1 raised", "1 cleared", "2 raised"]


def test_an_alert_accepted_as_redis_dies_is_not_repeated(hook, redis, histories, outputs):
    died = threading.Event()
    hook.status = lambda alert: (died.is_set() or redis.stop() or died.set(), 204)[1]
    add(histories, event(1))
    until(lambda: any(output.outbox.is_empty() for output in outputs))
    redis.start()
    until(lambda: all(output.outbox.is_empty() for output in outputs))
    assert ids(hook) == ["1 raised"]


def test_a_distress_does_not_wait_long_for_redis(hook, redis, histories, outputs, monkeypatch):
    monkeypatch.setattr(shared_turns, "_CRITICAL_PATIENCE_S", 1)
    redis.process.send_signal(signal.SIGSTOP)
    histories[0].add([event(1), event(2, severity="critical")])
    until(lambda: hook.received)
    assert ids(hook) == ["2 raised"]
    redis.process.send_signal(signal.SIGCONT)
    until(outputs[0].outbox.is_empty)
    histories[1].add([event(1), event(2, severity="critical")])
    until(outputs[1].outbox.is_empty)
    assert ids(hook) == ["2 raised", "1 raised"]
