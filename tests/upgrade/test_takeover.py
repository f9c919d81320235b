"""What each release left is taken over with no track, alert or verdict lost."""

import json
import sqlite3
import time
from base64 import b64decode
from contextlib import closing

import httpx
import numpy as np
import pytest
from kafka import KafkaProducer
from numpy.lib.recfunctions import repack_fields

from deploy.services import free_port
from tests import traffic
from tests.processes import json_lines, until, wakeline
from tests.upgrade.make_fixtures import CUTS
from wakeline.base.clients.kafka import Cluster
from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import joined
from wakeline.consumers.store.activities import Activities, ActivitySearch
from wakeline.consumers.store.state_folder import StateFolder
from wakeline.producers.feed_status import FeedStatus
from wakeline.producers.formats.nmea.decoder import NmeaDecoder
from wakeline.producers.formats.nmea.encode import to_nmea
from wakeline.producers.messages import Chunk, Tally
from wakeline.producers.sequencing.sequencer import Sequencer
from wakeline.services.kafka_topics import ensure_topics
from wakeline.services.kept_picture import KeptPicture
from wakeline.stream.log.migration import released_layout
from wakeline.stream.log.records import REPORT, RowKind
from wakeline.stream.log.wire import Batch

SHIPS, MINUTES, DRIFTING = {219000001, 219000002, 219000003, 219800001, 219800002}, 180, 219800002
NEXT_DAY = "".join(to_nmea(traffic.sail(219000009, [(2, 0, 0)], start=traffic.START + 86400))).encode()


def changes_of(alerts, episode):
    return [alert["type"].rpartition(".")[2] for alert in alerts if alert["data"]["episode"] == episode]


def assert_the_drift_is_one_episode(earlier, later):
    (episode,) = {alert["data"]["episode"] for alert in earlier if alert["data"]["mmsi"] == DRIFTING}
    assert "cleared" not in changes_of(earlier, episode)
    assert changes_of(later, episode)[-1:] == ["cleared"]
    drifts = {alert["data"]["episode"] for alert in later if alert["data"]["kind"] == "drift"}
    assert drifts <= {alert["data"]["episode"] for alert in earlier}
    assert not {alert["id"] for alert in earlier} & {alert["id"] for alert in later}


def recorded_fixes(folder):
    log = joined(list(StateFolder(folder).recording()), REPORT)
    return log[log["kind"] == RowKind.POSITION]


def leave_held(journal, lines):
    """As if release 0.2.0 had been killed while it put the first of these lines in order. Gives the rest."""
    lines = lines.splitlines(keepends=True)
    held = NmeaDecoder("roof", Tally()).decode(b"".join(lines[: len(SHIPS)]))
    released = repack_fields(held[[name for name in held.dtype.names if name not in ("eta", "bow", "port")]])
    with (journal / f"{7:012}.held").open("wb") as file:
        np.savez(file, version=1, feed="roof", messages=released, now=held["time"][-1], arrival=time.time())
    return b"".join(lines[len(SHIPS) :])


def test_a_live_runs_state_folder(left, start, receiver):
    rest = b"".join((left / f"part-{n}.nmea").read_bytes() for n in (2, 3, 4))
    for journal in (left / "live").glob("journal"):
        rest = leave_held(journal, rest)
    episodes, port = json.loads((left / "live-episodes.json").read_text()), free_port()
    api = f"http://127.0.0.1:{port}/api"
    run = start("run", f"roof={receiver[1]}", "--state", left / "live", "--listen", f":{port}")
    run.says("Resuming 5 tracks")
    opened = httpx.get(f"{api}/alerts").json()
    assert [{name: now[name] for name in then} for now, then in zip(opened, episodes, strict=True)] == episodes
    assert {episode["verdict"] for episode in episodes} == {"acknowledged", "false"}
    details = [httpx.get(f"{api}/alerts/{episode['episode']}").json() for episode in episodes]
    assert all(detail["points"] for detail in details)
    logs = [[(said["action"], said["comment"]) for said in detail["log"]] for detail in details]
    assert logs == [[(episode["verdict"], episode["comment"])] for episode in episodes]
    with receiver[0].accept()[0] as line:
        line.sendall(rest + NEXT_DAY)
        until(lambda: not httpx.get(f"{api}/alerts?state=active").json())
        until(lambda: "wakeline_active_tracks 1.0" in httpx.get(f"http://127.0.0.1:{port}/metrics").text)
        after = {episode["episode"]: episode for episode in httpx.get(f"{api}/alerts").json()}
        run.stop()
    assert_the_drift_is_one_episode([event for detail in details for event in detail["events"]], json_lines(run.output))
    for episode in episodes:
        kept = after[episode["episode"]]
        assert (kept["verdict"], kept["comment"]) == (episode["verdict"], episode["comment"])
    fixes = recorded_fixes(left / "live")
    fixes = fixes[np.isin(fixes["mmsi"], list(SHIPS))]
    assert len(fixes) == len(SHIPS) * MINUTES
    assert fixes["name"].all(), "only the stored register knows the names, after the first part"


def test_the_rows_in_a_killed_runs_journal_are_scored_once(left):
    folder, rows = StateFolder(left / "live"), np.zeros(2, released_layout(2))
    stored = folder.progress.get("journal", 0)
    (left / "live" / "journal").mkdir(exist_ok=True)
    for number in (stored, stored + 1):
        rows["mmsi"] = number + 1
        with (left / "live" / "journal" / f"{number:012}.log").open("wb") as file:
            np.savez(file, version=1, log=rows)
    for expected in ([stored + 2] * 2, []):
        with closing(KeptPicture(left / "live", folder, Tally(), FeedStatus(), None)) as picture:
            assert joined(list(picture.recover()), REPORT)["mmsi"].tolist() == expected
            picture.store()
    assert [path.name for path in (left / "live" / "journal").iterdir()] == ["entries"]


def test_an_interrupted_replay_carries_on(left):
    run = wakeline("run", left / "day.nmea", "--state", left / "replay", "--listen", f":{free_port()}")
    assert_the_drift_is_one_episode(json.loads((left / "replay-alerts.json").read_text()), json_lines(run.stdout))
    assert len(recorded_fixes(left / "replay")) == len(SHIPS) * MINUTES


def test_the_register_opens_by_field_name_and_a_newer_one_is_refused(left):
    stored, sequencer = StateFolder(left / "live").register(), Sequencer(Tally())
    sequencer.adopt(stored, {})
    last = recorded_fixes(left / "live")[-1]
    passer = traffic.sail(219000009, [(1, 5, 0)], start=last["time"] + 1, lat=last["lat"] + 0.003, lon=last["lon"])
    nearest = sequencer.push(Chunk("files", passer))[-1]["nearest"]
    known = ["mmsi", "name", "ship_type", "length", "sog", "cog"]
    assert nearest[known].tolist() == last[known].tolist()
    with pytest.raises(WakelineError, match="needs a newer Wakeline"):
        sequencer.adopt(stored | {"version": np.array(4)}, {})


def send_reports(cluster, records):
    with closing(KafkaProducer(bootstrap_servers=cluster.hosts)) as producer:
        for partition, value in records:
            producer.send(f"{cluster.prefix}.reports", value, partition=partition).get(30)


def test_a_clusters_redis_log_and_spool(left, cluster, receiver):
    stored = json.loads((left / "cluster.json").read_text())
    topic = ensure_topics(Cluster(cluster.hosts, cluster.prefix), 2)["reports"]
    send_reports(cluster, [(partition, b64decode(value)) for partition, value in stored["reports"]])
    cluster.redis.set(f"{cluster.prefix}:layout", stored["layout"])
    for key, values in stored["hashes"].items():
        values = {name: topic.id if name == "topic" else b64decode(value) for name, value in values.items()}
        cluster.redis.hset(key.replace("wakeline", cluster.prefix), mapping=values)
    (spool,) = (left / "ingest").glob("*.sqlite")
    with closing(sqlite3.connect(spool)) as database:
        assert database.execute("SELECT sum(rows) FROM batches").fetchone()[0] >= len(SHIPS) * (CUTS[2] - CUTS[1])
    for path in (left / "ingest").iterdir():
        path.rename(path.with_name(path.name.replace("wakeline", cluster.prefix)))
    rest, has_register = (left / "part-4.nmea").read_bytes(), any((left / "ingest").glob("*.npz"))
    for journal in (left / "ingest").glob("*.journal"):
        rest = leave_held(journal, rest)

    def tracks():
        scores = [json.loads(record.value) for record in cluster.records("scores")]
        return [score for score in scores if score["record"] == "track"]

    worker = cluster.start("worker").says("took", 2)
    cluster.start("ingest", f"roof={receiver[1]}", "--state", left / "ingest")
    with receiver[0].accept()[0] as line:
        line.sendall(rest + NEXT_DAY)
        until(lambda: len(tracks()) >= len(SHIPS))
        cluster.settle()
    assert {(track["mmsi"], track["reports"]) for track in tracks()} == {(mmsi, MINUTES) for mmsi in SHIPS}
    assert_the_drift_is_one_episode(stored["alerts"], list(cluster.alerts().values()))
    assert not cluster.records("dead-letters") and "rebuilding" not in worker.log
    fixes = joined(cluster.logs(), REPORT)
    fixes = fixes[(fixes["kind"] == RowKind.POSITION) & np.isin(fixes["mmsi"], list(SHIPS))]
    assert fixes["name"].all() == has_register, "only the stored register knows the names, after the first part"
    assert all(".sqlite" in path.name for path in (left / "ingest").iterdir())


def test_a_batch_from_a_newer_release_stops_the_worker_and_stays_due(cluster):
    ensure_topics(Cluster(cluster.hosts, cluster.prefix), 1)
    batch = Batch(traffic.log_of(traffic.circling())[:50]).encode()
    newer = batch[:4] + (4).to_bytes(2, "little") + batch[6:]
    send_reports(cluster, [(0, batch), (0, newer), (0, batch)])
    worker = cluster.start("worker")
    assert worker.wait(120) == 1
    assert "has format 4, which needs a newer Wakeline" in worker.log and "Traceback" not in worker.log
    assert cluster.offset(0) <= 1
    assert not cluster.records("dead-letters")


@pytest.mark.parametrize("left", ["version_2.zip"], indirect=True)
def test_released_activities_count_as_known_when_they_began_and_ended(left):
    with closing(sqlite3.connect(left / "live" / "activities.sqlite")) as file, file:
        file.execute("INSERT INTO activities VALUES ('a', 'port-call', 1, NULL, '', 100, 200, '{\"mmsi\": 1}')")
    activities = Activities(left / "live")
    searches = [{"opened_since": 100}, {"opened_since": 101}, {"closed_since": 200}, {"closed_since": 201}]
    assert [activities.search(ActivitySearch(**each)) for each in searches] == [[{"mmsi": 1}], [], [{"mmsi": 1}], []]
