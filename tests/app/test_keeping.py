"""What is stored outlasts a power cut, a full disk, a damaged file and a kill, and can be backed up."""

import shutil
import signal
import sqlite3
from contextlib import closing, contextmanager, suppress

import httpx
import pytest

from deploy.services import free_port
from tests.app.test_run_faults import beacons, metrics_at
from tests.disks import only_what_is_synced, small_disk, spoil
from tests.processes import until, wakeline
from wakeline.consumers.store.history import History, Search
from wakeline.consumers.store.state_folder import StateFolder
from wakeline.models.model import STARTER_FOLDER

DATABASES = ["activities.sqlite", "engine.sqlite", "history.sqlite", "tracks.sqlite"]


class Station:
    """`run`, with a receiver and a webhook."""

    def __init__(self, start, receiver, hook):
        self._start, self._receiver, self._hook, self.address = start, receiver, hook, f"127.0.0.1:{free_port()}"
        self.api, self._sent = httpx.Client(base_url=f"http://{self.address}/api/", timeout=60), 0

    @contextmanager
    def running(self, state, **details):
        flags = "--state", state, "--listen", self.address, "--webhook", self._hook.url
        self.process = self._start("run", f"roof={self._receiver[1]}", *flags, **details)
        self._receiver[0].settimeout(0.5)
        with until(self._connection, 180)[0] as self._line:
            yield self.process
            if self.process.poll() is None:
                self.process.stop()

    def _connection(self):
        assert self.process.poll() is None, self.process.log
        with suppress(TimeoutError):
            return self._receiver[0].accept()

    def distress(self):
        """Sends a new one, and gives its episode once the webhook and the console have it."""
        self._line.sendall(beacons(self._sent, 1))
        self._sent += 1

        def told():
            assert self.process.poll() is None, self.process.log
            return [alert for alert in self._hook.received if alert["data"]["mmsi"] == 970010000 + self._sent]

        episode = until(told)[0]["data"]["episode"]
        assert episode in self.verdicts()
        return episode

    def judge(self, episode):
        self.api.put(f"alerts/{episode}/verdict", json={"verdict": "confirmed"}).raise_for_status()

    def verdicts(self):
        return {each["episode"]: each["verdict"] for each in self.api.get("alerts").json()}

    def trouble(self):
        return self.api.get("status").json()["trouble"] or ""


@pytest.fixture
def station(start, receiver, hook):
    return Station(start, receiver, hook)


def stored_verdicts(folder):
    return {each["episode"]: each["verdict"] for each in History(folder).search(Search())}


def test_an_alert_and_its_verdict_outlast_a_power_cut(station, tmp_path):
    with station.running(tmp_path / "state", env=only_what_is_synced(tmp_path / "disk")) as run:
        station.judge(judged := station.distress())
        waiting = station.distress()
        run.kill()
        run.wait()
    assert stored_verdicts(tmp_path / "disk") == {judged: "confirmed", waiting: None}
    assert StateFolder(tmp_path / "disk").load_tracks()


def test_a_backup_of_a_running_folder_is_restored_and_a_clean_stop_leaves_no_wal(station, hook, tmp_path):
    state, copy = tmp_path / "state", tmp_path / "backups" / "monday"
    shutil.copytree(STARTER_FOLDER, state / "model")
    with station.running(state):
        station.judge(episode := station.distress())
        station.api.post("silences", json={"kind": "drift", "minutes": 60}).raise_for_status()
        station.api.put("watch-list/219000001", json={"note": "Overdue"}).raise_for_status()
        paths = "alerts", "silences", "watch-list", "vessels/970010001/track.geojson"
        before = [station.api.get(path).json() for path in paths]
        wakeline("backup", state, copy)
        assert "already" in wakeline("backup", state, copy, fails=True).stderr
        station.distress()
    assert sorted(path.name for path in state.glob("*.sqlite*")) == DATABASES
    shutil.rmtree(state)
    assert sorted(path.name for path in copy.iterdir()) == sorted([*DATABASES, "model", "watch-list.json"])
    with station.running(copy) as run:
        assert [station.api.get(path).json() for path in paths] == before
        assert "Resuming 1 tracks" in run.log and "no model yet" not in run.log
        station.distress()
    assert [alert["data"]["episode"] for alert in hook.received].count(episode) == 1


def test_damaged_files_are_named_and_set_aside_at_the_start(station, tmp_path):
    state, names = tmp_path / "state", [*DATABASES, "watch-list.json", "model"]
    shutil.copytree(STARTER_FOLDER, state / "model")
    for path in (*(state / name for name in names[:-1]), *state.glob("model/*.npz")):
        path.write_bytes(b"\xa5" * 8192)
    with station.running(state) as run:
        station.distress()
        until(station.trouble)
        assert all(f"{state / name} is damaged" in run.log and name in station.trouble() for name in names)
        assert "wakeline_store_damaged_files 6.0" in metrics_at(station.address)
        assert [path.read_bytes() for path in state.glob("damaged-*-tracks.sqlite")] == [b"\xa5" * 8192]
        for path in state.glob("damaged-*"):
            path.rename(tmp_path / path.name)
        until(lambda: not station.trouble())


def test_files_damaged_under_a_running_watch_are_set_aside_and_what_can_be_read_is_kept(station, tmp_path):
    state = tmp_path / "state"
    with station.running(state) as run:
        station.judge(first := station.distress())
        for name, table in (("tracks", "vessels"), ("history", "events_by_episode"), ("engine", "recording")):
            spoil(state / f"{name}.sqlite", table)
        second = station.distress()
        until(lambda: all(f"{name}.sqlite" in station.trouble() for name in ("tracks", "history", "engine")))
        assert station.verdicts() == {first: "confirmed", second: None}
    with station.running(state) as run:
        assert "Resuming 2 tracks" in run.log


def test_an_alert_whose_track_is_damaged_is_closed_as_no_all_clear(station, hook, tmp_path):
    with station.running(tmp_path / "state"):
        episode = station.distress()
    with closing(sqlite3.connect(tmp_path / "state" / "engine.sqlite")) as database, database:
        database.execute("UPDATE tracks SET state = substr(state, 1, 50)")
    with station.running(tmp_path / "state") as run:
        until(lambda: len(hook.received) == 2)
        assert "engine.sqlite is damaged" in run.log
    assert hook.received[1]["data"]["episode"] == episode and "no all-clear" in hook.received[1]["data"]["summary"]


def test_a_full_disk_holds_back_no_distress_and_loses_none(station, hook, tmp_path):
    with small_disk(tmp_path / "disk") as disk:
        with station.running(disk.path, command=disk.command):
            episodes = [station.distress()]
            disk.fill()
            episodes += [station.distress() for _ in range(2)]
            station.judge(episodes[1])
            assert "history.sqlite" in station.trouble()
            assert 'wakeline_store_unwritable{file="history.sqlite"} 1.0' in metrics_at(station.address)
            disk.make_room()
            until(lambda: not station.trouble())
        disk.fill()
        with station.running(disk.path, command=disk.command) as run:
            episodes.append(station.distress())
            assert "Resuming 3 tracks" in run.log
            disk.make_room()
        shutil.copytree(disk.outside, tmp_path / "left")
    assert stored_verdicts(tmp_path / "left") == dict.fromkeys(episodes) | {episodes[1]: "confirmed"}
    assert [alert["data"]["episode"] for alert in hook.received] == episodes


def test_a_killed_score_leaves_nothing_behind_the_next_and_a_running_one_is_left_alone(start, eventful_csv, tmp_path):
    out = tmp_path / "out"
    scoring = "score", eventful_csv, "--model", "starter", "--out", out
    (own := out / ".partial-notes").mkdir(parents=True)

    def begun(count):
        process = start(*scoring)
        while len(list(out.glob(".partial-*/alerts.jsonl"))) < count:
            assert process.poll() is None, process.log
        process.send_signal(signal.SIGSTOP)
        return process

    paused, killed = begun(1), begun(2)
    killed.kill()
    killed.wait()
    wakeline(*scoring)
    assert len(list(out.glob(".partial-*/alerts.jsonl"))) == 1
    paused.send_signal(signal.SIGCONT)
    paused.finish()
    assert list(out.glob(".partial-*")) == [own]
