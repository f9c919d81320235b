"""`run`, with the things around it going wrong."""

import fcntl
import itertools
import os
import resource
import shutil
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import numpy as np
import pytest

from deploy.services import free_port
from tests import traffic
from tests.app.test_run import nmea
from tests.processes import COMMAND, until, wakeline
from tests.stream.scenes import beacon
from wakeline.base.toolkit.arrays import joined
from wakeline.consumers.store.state_folder import StateFolder
from wakeline.models.model import MANIFEST, STARTER_FOLDER
from wakeline.models.reloading import ModelReloader
from wakeline.monitoring import metrics as monitoring
from wakeline.services.embedded import _NewestModel
from wakeline.services.web import Site, serving
from wakeline.stream.log.records import REPORT, RowKind


def beacons(first, count):
    messages = np.repeat(beacon(1, start=int(time.time())), count)
    messages["mmsi"] += np.arange(first, first + count, dtype=np.uint32)
    return nmea(messages)


@contextmanager
def keep_talking(line):
    """A feed that pauses has its last lines released, so this one never does."""
    done = threading.Event()

    def talk():
        with suppress(OSError):
            while not done.wait(0.2):
                line.sendall(b"\n")

    threading.Thread(target=talk, daemon=True).start()
    yield
    done.set()


def metrics_at(address):
    return httpx.get(f"http://{address}/metrics").text


@pytest.mark.parametrize("renamed", [False, True])
def test_a_killed_run_scores_all_that_it_had_received_once(start, receiver, tmp_path, renamed):
    ship, address = traffic.sail(219000001, [(1, 10, 90)], every=1), f"127.0.0.1:{free_port()}"
    run, lines = start("run", f"roof={receiver[1]}", "--listen", address), nmea(ship).splitlines(keepends=True)
    with receiver[0].accept()[0] as line, keep_talking(line):
        line.sendall(b"".join(lines[:-20]))
        until(lambda: "wakeline_active_tracks 1.0" in metrics_at(address))
        line.sendall(b"".join(lines[-20:]))
        until(lambda: f"wakeline_reports_total {len(ship) - 4}.0" in metrics_at(address))
        run.kill()
        run.wait()
    for _ in range(2):
        run = start("run", f"{'mast' if renamed else 'roof'}={receiver[1]}")
        with receiver[0].accept()[0]:
            run.stop()
    log = joined(list(StateFolder(tmp_path / "wakeline-state").recording()), REPORT)
    assert log["time"][log["kind"] == RowKind.POSITION].tolist() == ship["time"].tolist()


def test_a_stalled_standard_output_holds_up_neither_alerts_nor_a_stop(receiver, hook, tmp_path):
    address, (unread, stalled) = f"127.0.0.1:{free_port()}", os.pipe()
    fcntl.fcntl(stalled, fcntl.F_SETPIPE_SZ, 4096)
    command = [*COMMAND, "run", receiver[1], "--webhook", hook.url, "--listen", address]
    with subprocess.Popen(command, stdout=stalled, cwd=tmp_path) as run:
        try:
            with receiver[0].accept()[0] as line:
                for sent in (30, 60):
                    line.sendall(beacons(sent, 30))
                    until(lambda sent=sent: len(hook.received) == sent)
                until(lambda: 'failing{output="standard output"} 1.0' in httpx.get(f"http://{address}/metrics").text)
                run.terminate()
                assert run.wait(30) == 0
        finally:
            run.kill()
            os.close(unread)
            os.close(stalled)


def test_a_disk_that_is_full_for_a_moment_loses_no_alert_and_is_named(start, receiver, hook):
    hook.status = lambda alert: 503
    run = start("run", receiver[1], "--webhook", hook.url)
    with receiver[0].accept()[0] as line:
        line.sendall(beacons(0, 1))
        run.says("status 503")
        resource.prlimit(run.pid, resource.RLIMIT_FSIZE, (4000, resource.RLIM_INFINITY))
        hook.status = lambda alert: 204
        line.sendall(beacons(1, 1))
        run.says("history.sqlite: disk")
        resource.prlimit(run.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
        line.sendall(beacons(2, 1))
        until(lambda: len({alert["id"] for alert in hook.received}) == 3)


def test_a_receiver_that_is_an_hour_ahead_is_set_right_and_shown(start, receiver):
    address, (server, source) = f"127.0.0.1:{free_port()}", receiver
    numbers = itertools.count(219000001)
    start("run", f"roof={source}", f"mast={source}", "--listen", address)
    with server.accept()[0] as right, server.accept()[0] as wrong:

        def is_shown():
            fix = traffic.sail(next(numbers), [(0.1, 10, 0)], start=int(time.time()))
            right.sendall(nmea(fix))
            fix["time"] += 3600
            wrong.sendall(nmea(fix))
            feeds = httpx.get(f"http://{address}/api/status").json()["feeds"]
            return 3600 in [feed.get("clock_error_s") for feed in feeds]

        until(is_shown)
        metrics = httpx.get(f"http://{address}/metrics").text.splitlines()
    assert sorted(line.split()[1] for line in metrics if line.startswith("wakeline_feed_clock_error")) == [
        "0.0",
        "3600.0",
    ]


def test_a_full_temporary_folder_is_named(eventful_csv, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    settings = {"env": os.environ | {"TMPDIR": str(tmp_path)}, "preexec_fn": limit}
    assert (
        f"cannot sort in {tmp_path}"
        in wakeline("score", eventful_csv, "--out", tmp_path, fails=True, **settings).stderr
    )


def test_health_checks_fail_when_work_has_stopped(monkeypatch):
    address, metrics = f"127.0.0.1:{free_port()}", monitoring.Metrics("worker")

    def answers():
        return [httpx.get(f"http://{address}/{path}").status_code for path in ("healthz", "readyz")]

    with serving(Site(address, 0), metrics):
        metrics.ready("partitions")
        metrics.working()
        assert answers() == [200, 200]
        monkeypatch.setattr(monitoring, "STALLED_S", 0)
        assert answers() == [503, 503]


def test_a_half_copied_model_is_taken_once_it_is_whole(tmp_path):
    reloader, (arrays,) = ModelReloader(tmp_path), STARTER_FOLDER.glob("*.npz")
    shutil.copy(STARTER_FOLDER / MANIFEST, tmp_path)
    (tmp_path / arrays.name).write_bytes(arrays.read_bytes()[:1000])
    assert not reloader.refresh()
    shutil.copy(arrays, tmp_path)
    assert reloader.refresh() and not reloader.refresh()


def test_a_restart_keeps_the_model_that_replaced_the_given_one(model, tmp_path):
    notes = {}
    models = _NewestModel(STARTER_FOLDER, tmp_path, notes)
    model.save(tmp_path)
    assert models.refresh()
    assert _NewestModel(STARTER_FOLDER, tmp_path, notes).model.id == model.id
    assert _NewestModel(STARTER_FOLDER, tmp_path, {}).model.id != model.id


def test_a_killed_run_takes_its_trainer_with_it(start, tmp_path):
    run = start("run", "-", stdin=subprocess.PIPE)
    run.stdin.write(nmea(traffic.normal_traffic(4)))
    run.stdin.flush()
    (trainer,) = until(lambda: Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split())
    run.kill()

    def has_ended():
        try:
            return Path(f"/proc/{trainer}/stat").read_text().split()[2] == "Z"
        except OSError:
            return True

    until(has_ended)
    assert not list((tmp_path / "wakeline-state" / "model").iterdir())
