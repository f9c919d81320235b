import json
import sqlite3
import subprocess
from contextlib import closing

import httpx
import numpy as np
import pytest

from deploy.services import free_port
from tests import traffic
from tests.processes import json_lines, until, wakeline
from wakeline.base.text import iso_seconds
from wakeline.base.toolkit.arrays import joined
from wakeline.consumers.sinks.model_fit import FitMonitor
from wakeline.consumers.store.state_folder import FILE, StateFolder
from wakeline.monitoring.metrics import Metrics
from wakeline.producers.formats.nmea.encode import to_nmea
from wakeline.services.retraining import Retrainer
from wakeline.stream.log.records import REPORT
from wakeline.stream.output import STEP


def nmea(messages):
    return "".join(to_nmea(messages)).encode()


def replayed_until(folder):
    with closing(sqlite3.connect(f"file:{folder / FILE}?mode=ro", uri=True)) as database:
        stored = database.execute(
            "SELECT json_extract(value, '$.replay.time') FROM notes WHERE name = 'progress'"
        ).fetchone()
    return (stored and stored[0]) or 0


@pytest.mark.parametrize("how", ["terminate", "kill"])
def test_a_replay_that_is_interrupted_resumes_and_tells_what_score_tells(
    start, eventful_csv, model_folder, tmp_path, how
):
    wakeline("score", eventful_csv, "--model", model_folder, "--out", tmp_path)
    first = start("run", eventful_csv, "--model", model_folder, "--speed", 3000)
    until(lambda: first.output.count("\n") >= 2)
    told_at = iso_seconds(json.loads(first.output.splitlines()[0])["time"])
    until(lambda: replayed_until(tmp_path / "wakeline-state") > told_at + 60)  # what a checkpoint lacks is told again
    getattr(first, how)()
    first.wait()
    second = start("run", eventful_csv, "--model", model_folder)
    second.finish()
    told = {alert["id"]: alert for alert in json_lines(first.output + second.output)}
    assert list(told.values()) == json_lines((tmp_path / "alerts.jsonl").read_text())
    assert "Resuming" in second.log
    assert json_lines(first.output)[0] not in json_lines(second.output)


def test_a_killed_live_run_clears_the_alert_that_it_raised(start, receiver):
    ship = traffic.sail(219800002, [(20, 2, 250), (60, 10, 180)])
    ship["heading"], alerts, port = 180, [], free_port()
    for part in (ship[:40], ship[40:]):
        run = start("run", receiver[1], "--listen", f"127.0.0.1:{port}")
        with receiver[0].accept()[0] as line:
            line.sendall(nmea(part))
            alerts += json_lines(until(lambda run=run: run.output))
            until(lambda: "wakeline_active_tracks 1.0" in httpx.get(f"http://127.0.0.1:{port}/metrics").text)
            start("run", receiver[1]).says("another run is using")
            run.kill()
            run.wait()
    assert [alert["type"] for alert in alerts] == ["wakeline.alert.raised", "wakeline.alert.cleared"]
    assert alerts[0]["data"]["episode"] == alerts[1]["data"]["episode"]


def test_without_a_model_it_learns_and_switches_over(start):
    run = start("run", "-", stdin=subprocess.PIPE).says("no model yet: learning")
    run.stdin.write(nmea(traffic.normal_traffic(12)))
    run.stdin.flush()
    run.says("Now using model")
    liar = traffic.sail(219800001, [(30, 12, 90)], start=traffic.START + 86400, ship_type=30, length=300)
    run.stdin.write(nmea(liar))
    run.stdin.close()
    run.finish()
    found = [
        (alert["data"]["kind"], alert["data"]["model"])
        for alert in json_lines(run.output)
        if alert["subject"] == "219800001"
    ]
    assert ("false-type", run.log.partition("Now using model ")[2][:12]) in found


def test_the_recording_keeps_the_newest_within_its_size(tmp_path):
    folder, log = StateFolder(tmp_path, 100_000), traffic.log_of(traffic.normal_traffic(12))
    for batch in np.array_split(log, 100):
        folder.record(batch)
        folder.commit({})
    kept = joined(list(folder.recording()), REPORT)
    assert 80_000 < StateFolder(tmp_path).recorded_bytes <= 100_000
    assert kept.tobytes() == log[-len(kept) :].tobytes()


def test_a_model_is_outdated_by_changed_traffic_but_not_by_a_few_odd_ships():
    random, monitor = np.random.default_rng(0), FitMonitor()

    def hours(first, count, strange_share):
        steps = np.zeros(count * 1200, STEP)
        steps["time"], steps["mmsi"], steps["sog"] = (
            first * 3600 + 3 * np.arange(len(steps)),
            np.arange(len(steps)) % 20,
            10,
        )
        steps["score"] = np.where(random.random(len(steps)) < strange_share, 2, 0.1)
        monitor.observe(steps)

    hours(0, 48, 0.05)
    assert not monitor.outdated
    hours(48, 24, 0.6)
    assert monitor.outdated


def test_an_outdated_model_starts_a_new_training_even_with_a_given_model(tmp_path):
    retrainer = Retrainer(tmp_path, 0, {"heard_h": 10.0}, Metrics("run"))
    retrainer.train_if_due(on_schedule=False, outdated=False, save_recording=list)
    assert not retrainer.busy
    retrainer.train_if_due(on_schedule=False, outdated=True, save_recording=list)
    assert retrainer.busy
    retrainer.close()
