"""Ways in which Kafka and Redis could lose reports, or tell old alerts as new."""

import os
import signal
import time
from contextlib import closing

import pytest
from kafka import KafkaAdminClient, KafkaProducer
from kafka.admin import ConfigResource

from deploy.services import Server, free_port, redis_server
from deploy.tools import program
from tests import traffic
from tests.app.test_run import nmea
from tests.app.test_run_faults import beacons
from tests.processes import json_lines, until
from tests.stream.scenes import beacon, bystander, switched_off
from wakeline.base.toolkit.arrays import joined
from wakeline.consumers.store.checkpoint import CheckpointStore
from wakeline.stream.log.records import REPORT, RowKind


def logged(cluster):
    return joined(cluster.logs(), REPORT)


def raw_topic(cluster):
    with closing(KafkaAdminClient(bootstrap_servers=cluster.hosts)) as admin:
        admin.create_topics({f"{cluster.prefix}-raw": {"num_partitions": 1}}, wait_for_metadata=True)
    return f"{cluster.prefix}-raw", f"kafka://{cluster.hosts}/{cluster.prefix}-raw?from=earliest&group={cluster.prefix}"


def test_what_is_written_over_a_lost_tail_is_scored(cluster, receiver):
    worker = cluster.start("worker")
    cluster.start("ingest", receiver[1], "--partitions", 1)
    folders = [cluster.kafka.folder / "data" / f"{cluster.prefix}.{name}-0" for name in ("messages", "reports")]
    with receiver[0].accept()[0] as line:

        def send(number):
            line.sendall(beacons(number, 1))
            until(lambda: 970010001 + number in cluster.heard()["mmsi"])

        worker.says("took")
        send(0)
        until(cluster.alerts)
        sizes = {segment: segment.stat().st_size for folder in folders for segment in folder.glob("*.log")}
        for number in (1, 2):
            send(number)
            until(lambda number=number: len(cluster.alerts()) > number)
        cluster.settle()
        worker.send_signal(signal.SIGSTOP)
        cluster.kafka.stop(signal.SIGKILL)
        for segment, size in sizes.items():
            os.truncate(segment, size)
        cluster.kafka.start()
        for number in range(3, 7):
            send(number)
        worker.send_signal(signal.SIGCONT)
        until(lambda: len(cluster.alerts()) == 7)
    assert all(f"{part}: Kafka has lost its latest records" in worker.log for part in ("The picture", "Partition 0"))
    assert cluster.records("alerts")[0].headers[0][1].startswith(b"application/cloudevents+json")
    with closing(KafkaAdminClient(bootstrap_servers=cluster.hosts)) as admin:
        topics = [f"{cluster.prefix}.{name}" for name in ("reports", "alerts", "activities")]
        described = admin.describe_configs([ConfigResource("topic", topic) for topic in topics])
    for settings in map(described["topic"].get, topics):
        assert (settings["segment.ms"]["value"], settings["flush.messages"]["value"]) == ("86400000", "1")


def test_a_rebuild_tells_only_what_is_still_going_on(cluster, receiver):
    over, going_on = switched_off(), beacon(3, start=traffic.START + 7000)
    going_on["mmsi"] += 1
    worker = cluster.start("worker")
    cluster.start("ingest", receiver[1], "--partitions", 1)
    with receiver[0].accept()[0] as line:
        line.sendall(nmea(traffic.together(over, going_on, bystander(2))))
        until(lambda: "took" in worker.log and len(cluster.alerts()) == 3)
        cluster.settle()
        worker.stop()
        cluster.redis.flushall()
        cluster.start("worker").says("rebuilding")
        cluster.settle()
    assert [record.key for record in cluster.records("alerts")].count(b"970010001") == 2
    assert [record.key for record in cluster.records("alerts")].count(b"970010002") == 2


def test_two_recordings_at_once_keep_their_own_tracks(cluster, tmp_path):
    days = [traffic.eventful_traffic(3) for _ in range(2)]
    days[1]["time"] += 30 * 86400
    for number, day in enumerate(days):
        (tmp_path / f"{number}.csv").write_text(traffic.csv_text(day))
    cluster.start("worker")
    for ingest in [cluster.start("ingest", tmp_path / f"{n}.csv", "--speed", 4000, "--partitions", 2) for n in (0, 1)]:
        ingest.finish()
    cluster.settle()

    def told(alerts):
        return sorted((alert["time"], alert["type"], alert["data"]["summary"]) for alert in alerts)

    assert told(cluster.alerts().values()) == told(alert for day in days for alert in traffic.score(day).alerts)


def test_a_topic_is_read_whatever_its_compression_and_dated_by_its_records(cluster, start):
    topic, source = raw_topic(cluster)
    sent_at = int(time.time()) - 3600
    for number, codec in enumerate(("gzip", "lz4", "snappy", "zstd")):
        untimed = beacons(number, 1).rpartition(b"\\")[2]
        with closing(KafkaProducer(bootstrap_servers=cluster.hosts, compression_type=codec)) as producer:
            producer.send(topic, untimed * 20, timestamp_ms=(sent_at + number) * 1000).get(30)
    run = start("run", source)
    until(lambda: run.output.count("\n") == 4)
    run.stop()
    assert [alert["time"] for alert in json_lines(run.output)] == [traffic.iso_time(sent_at + n) for n in range(4)]


@pytest.mark.parametrize("how", ["terminate", "kill"])
def test_a_topic_is_committed_only_as_far_as_it_is_stored(cluster, how):
    topic, source = raw_topic(cluster)
    ship = traffic.sail(219000001, [(200, 10, 90)], every=1)
    ship["name"], ship["ship_type"], ship["length"] = b"", 0, 0
    with closing(KafkaProducer(bootstrap_servers=cluster.hosts)) as producer:
        for number, line in enumerate(nmea(ship).splitlines()):
            producer.send(topic, line, timestamp_ms=int(time.time() - len(ship) + number) * 1000)
    ingest = cluster.start("ingest", source, "--partitions", 1)
    folder = cluster.kafka.folder / "data" / f"{cluster.prefix}.messages-0"
    until(lambda: any(file.stat().st_size > 5000 for file in folder.glob("*.log")))
    getattr(ingest, how)()
    ingest.wait()
    cluster.start("ingest", source, "--partitions", 1)
    log = until(lambda: [rows for rows in [cluster.heard()] if rows["time"].max() == ship["time"][-1]])[0]
    assert set(log["time"][log["kind"] == RowKind.POSITION]) == set(ship["time"])


def test_names_outlast_a_restart_of_the_ingest_and_the_worker(cluster, receiver):
    ship = traffic.sail(219000001, [(5, 10, 90)], name="KNOWN")
    ship["name"][5:], ship["ship_type"][5:], ship["length"][5:] = b"", 0, 0
    for part in (ship[:5], ship[5:]):
        ingest = cluster.start("ingest", receiver[1], "--partitions", 1)
        with receiver[0].accept()[0] as line:
            line.sendall(nmea(part))
            worker = cluster.start("worker").says("Holding the picture")
            until(lambda part=part: part["time"][-1] in cluster.heard()["time"])
            ingest.stop()
        cluster.settle()
        worker.stop()
    log = logged(cluster)
    assert log["name"][log["kind"] == RowKind.POSITION].tolist() == [b"KNOWN"] * len(ship)


def test_only_the_owner_of_a_partition_can_set_its_offset_back(cluster):
    store = CheckpointStore(cluster.redis, "fenced")
    old = store.take(0, "topic")
    assert store.commit(0, old, 50, {1: b"one"}) == "stored"
    store.take(0, "topic")
    assert store.commit(0, old._replace(offset=50), 10, {}) == "taken"
    new = store.take(0, "topic")
    assert new.offset == 50
    assert store.commit(0, new, 10, {}) == "stored"
    assert store.take(0, "topic").offset == 10


def cluster_node(folder, port):
    return redis_server(folder, port, "--cluster-enabled", "yes", "--cluster-port", free_port())


def sentinel(folder, port):
    (settings := folder / "sentinel.conf").write_text(f"bind 127.0.0.1\nport {port}\ndir {folder}\n")
    return Server([program("redis-server"), settings, "--sentinel"], folder, port)


@pytest.mark.parametrize(("mode", "server_at"), [("cluster", cluster_node), ("sentinel", sentinel)])
def test_redis_cluster_and_sentinel_are_refused_at_the_start(kafka, start, tmp_path, mode, server_at):
    server = server_at(tmp_path, free_port()).start()
    try:
        worker = start("worker", "--kafka", f"127.0.0.1:{kafka.port}", "--redis", f"redis://127.0.0.1:{server.port}")
        assert worker.wait(60) == 1 and f"runs in {mode} mode" in worker.log
    finally:
        server.stop()
