import re
import sqlite3
import threading
import time
from contextlib import closing
from types import SimpleNamespace

import httpx
import pytest
import yaml

from deploy.services import Server, free_port
from deploy.tools import program
from tests.consumers.events import event
from tests.consumers.outputs import DISTRESS_WITHIN_S, alert, raise_a_distress_behind_others
from tests.deploy.prometheus import DEPLOY
from tests.processes import until
from wakeline.consumers.sinks.alertmanager import Alertmanager
from wakeline.consumers.sinks.webhook import Webhook
from wakeline.consumers.store.history import History
from wakeline.consumers.store.history_schema import VERSION_1
from wakeline.consumers.store.silences import Silences
from wakeline.monitoring.metrics import Metrics
from wakeline.services.console import ConsoleSettings, serving_console


@pytest.fixture
def stop():
    yield (event := threading.Event())
    event.set()


@pytest.fixture
def history(tmp_path):
    return History(tmp_path)


@pytest.fixture
def output(hook, history, stop):
    (forwarder := Webhook(hook.url, history, stop)).start()
    return forwarder


def ids(hook):
    return [alert["id"] for alert in hook.received]


def test_a_failing_webhook_loses_nothing_even_over_a_restart(hook, hostile_output, tmp_path, caplog):
    history, stop, alerts = History(tmp_path), threading.Event(), hostile_output.alerts
    hook.status = lambda alert: 503
    (output := Webhook(hook.url, history, stop)).start()
    history.add(alerts)
    until(lambda: output.failing)
    stop.set()
    output.join()
    hook.status, stop = lambda alert: 204, threading.Event()
    Webhook(hook.url, History(tmp_path), stop).start()
    until(lambda: len(hook.received) >= len(alerts))
    stop.set()
    assert hook.received == alerts
    assert "status 503" in caplog.text and "secret-path" not in caplog.text


def test_a_silenced_alert_is_stored_but_not_sent(hook, hostile_output, tmp_path):
    history, stop = History(tmp_path), threading.Event()
    (output := Webhook(hook.url, history, stop)).start()
    Silences(history).add(None, "position-jump", 60)
    history.add(hostile_output.alerts)
    output.drain(30)
    stop.set()
    (held, _) = [alert for alert in hostile_output.alerts if alert not in hook.received]
    assert (held["data"]["kind"], history.episode(held["data"]["episode"])["silenced"]) == ("position-jump", True)


def test_a_refused_alert_is_set_aside_and_can_be_sent_again(hook, tmp_path):
    address, metrics = f"127.0.0.1:{free_port()}", Metrics("console")
    hook.status = lambda alert: 400 if alert["id"] == "1 raised" else 204
    with serving_console(ConsoleSettings(address, forwarders={"webhook": [hook.url]}), tmp_path, metrics) as console:
        console.history.add([event(1), event(2), event(1, "cleared")])
        until(lambda: ids(hook) == ["2 raised", "1 cleared"])
        until(
            lambda: 'refused_events{output="webhook at 127.0.0.1"} 1.0' in httpx.get(f"http://{address}/metrics").text
        )
        (refused,) = httpx.get(f"http://{address}/api/refused").json()
        assert (refused["reason"], refused["alert"]) == ("status 400", event(1))
        hook.status = lambda alert: 204
        httpx.post(f"http://{address}/api/refused/send").raise_for_status()
        until(lambda: ids(hook)[2:] == ["1 raised", "1 cleared"])
        until(lambda: not httpx.get(f"http://{address}/api/status").json()["outputs"][0]["refused"])


def test_an_alert_that_breaks_the_receiver_holds_up_only_its_own_episode(hook, history, output):
    hook.status = lambda alert: 500 if alert["id"] == "1 raised" else 204
    history.add([event(1), event(1, "cleared"), event(2)])
    until(lambda: hook.received and output.failing)
    assert ids(hook) == ["2 raised"]


def test_a_critical_episode_goes_first_and_keeps_its_order(hook, history, output):
    history.add([*map(event, range(50)), event(40, "updated", "critical")])
    output.drain(30)
    assert ids(hook)[:3] == ["40 raised", "40 updated", "0 raised"] and len(hook.received) == 51


def test_a_silence_hides_a_whole_episode_or_gives_it_up_when_it_ends(hook, history, output):
    history.add([event(1)])
    silence = Silences(history).add(None, "drift", 60)
    history.add([event(2), event(3), event(2, "cleared"), event(1, "cleared")])
    output.drain(30)
    assert ids(hook) == ["1 raised", "1 cleared"]
    Silences(history).end(silence)
    until(lambda: ids(hook)[2:] == ["3 raised"])


def test_a_silence_from_version_1_is_given_up_too(hook, tmp_path, stop):
    history = History(tmp_path / "new")
    Webhook(hook.url, history, stop)
    silence = Silences(history).add(None, "drift", 60)
    history.add([event(1)])
    with closing(sqlite3.connect(tmp_path / "history.sqlite")) as old, old:
        old.executescript(f"{VERSION_1}; PRAGMA user_version = 1")
        old.execute("ATTACH ? AS new", [str(tmp_path / "new" / "history.sqlite")])
        for table in ("events", "episodes", "silences", "cursors"):
            columns = ", ".join(column[1] for column in old.execute(f"PRAGMA main.table_info({table})"))
            old.execute(f"INSERT INTO main.{table} SELECT {columns} FROM new.{table}")
        old.execute("UPDATE main.cursors SET position = 1")
    Webhook(hook.url, history := History(tmp_path), stop).start()
    Silences(history).end(silence)
    until(lambda: ids(hook) == ["1 raised"])


@pytest.fixture
def alertmanager(hook, tmp_path):
    """With the settings that Compose gives it."""
    settings = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["configs"]["alertmanager"]["content"]
    (tmp_path / "settings.yml").write_text(re.sub(r"\$\{OPERATOR_WEBHOOK.*'\}", f"url: '{hook.url}'", settings))
    flags = [f"--config.file={tmp_path}/settings.yml", f"--storage.path={tmp_path}", "--cluster.listen-address="]
    port = free_port()
    server = Server([program("alertmanager"), *flags, f"--web.listen-address=127.0.0.1:{port}"], tmp_path, port).start()
    yield server
    server.stop()


def test_with_our_route_no_alert_waits_behind_another(alertmanager, forward, hook):
    def told():
        return [(each["labels"]["kind"], each["status"]) for group in hook.received for each in group["alerts"]]

    history = forward(Alertmanager, f"http://127.0.0.1:{alertmanager.port}").history
    raise_a_distress_behind_others(history, told, lambda: ("distress", "firing") in told())
    history.add([alert(0, "updated", "critical", later_s=1, kind="aground", related=["drift"])])
    until(lambda: ("aground", "firing") in told(), DISTRESS_WITHIN_S)
    assert {len(group["alerts"]) for group in hook.received} == {1}


@pytest.mark.parametrize("ahead_s", [0, 3])
def test_a_real_alertmanager_shows_an_episode_until_it_clears(
    alertmanager, forward, hostile_output, monkeypatch, ahead_s
):
    clock = SimpleNamespace(time=lambda: time.time() + ahead_s, monotonic=time.monotonic)
    monkeypatch.setattr("wakeline.consumers.sinks.alertmanager.time", clock)
    port = alertmanager.port
    *opening, cleared = [
        alert
        for alert in hostile_output.alerts
        if alert["subject"] == "219800002" and alert["data"]["severity"] != "info"
    ]

    def active():
        return [alert["labels"]["kind"] for alert in httpx.get(f"http://127.0.0.1:{port}/api/v2/alerts").json()]

    forwarder = forward(Alertmanager, f"http://127.0.0.1:{port}")
    (history := forwarder.history).add(opening)
    until(lambda: forwarder.outbox.is_empty() and active() == ["drift"])
    (shown,) = httpx.get(f"http://127.0.0.1:{port}/api/v2/alerts").json()
    assert shown["startsAt"][:19] in {alert["data"]["since"][:19] for alert in opening}
    history.add([cleared])
    until(lambda: active() == [], 15)
