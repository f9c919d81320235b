"""A part that is killed, wiped or upgraded out of turn loses nothing that it had, and tells nothing old as new."""

import json
import shutil
import sys
import time
from contextlib import closing, suppress
from types import SimpleNamespace

import httpx
import jsonschema
import numpy as np
import pytest
from kafka import KafkaConsumer, KafkaProducer

from deploy.services import free_port
from tests import traffic
from tests.app.test_run import nmea
from tests.app.test_run_faults import beacons, keep_talking, metrics_at
from tests.cluster.test_losses import logged
from tests.processes import until
from tests.stream.scenes import beacon
from tests.webhook import webhook
from wakeline.base.clients.kafka import Cluster, poll_in_group
from wakeline.consumers.console.already_sent import AlreadySent
from wakeline.consumers.store.sent_marks import Mark, SentMarks
from wakeline.services.kafka_topics import ensure_topics
from wakeline.stream.alerts.schema import SCHEMA
from wakeline.stream.log.records import POSITION


def test_a_killed_ingest_logs_what_it_was_still_putting_in_order_once(cluster, receiver):
    ship, address = traffic.sail(219000001, [(1, 10, 90)], every=1), f"127.0.0.1:{free_port()}"
    ingest = cluster.start("ingest", receiver[1], "--partitions", 1, "--listen", address)
    with receiver[0].accept()[0] as line, keep_talking(line):
        line.sendall(nmea(ship))
        until(lambda: 'wakeline_ready{part="kafka"} 1.0' in metrics_at(address))
        until(lambda: len(logged(cluster)))
        time.sleep(2)
        ingest.kill()
        ingest.wait()
    for _ in range(2):
        ingest = cluster.start("ingest", receiver[1], "--partitions", 1)
        with receiver[0].accept()[0]:
            ingest.stop()
    log = logged(cluster)
    assert log["time"][log["kind"] == POSITION].tolist() == ship["time"].tolist()


def alerts_of(count):
    messages = beacon(1).repeat(count)
    messages["mmsi"] += np.arange(count, dtype=np.uint32)
    return [alert for alert in traffic.score(messages).alerts if alert["type"].endswith("raised")]


class Consoles:
    def __init__(self, cluster, state):
        self._cluster, self._state, self._published = cluster, state, 0
        ensure_topics(Cluster(cluster.hosts, cluster.prefix), 1)

    def publish(self, alert, age_s=0):
        with closing(KafkaProducer(bootstrap_servers=self._cluster.hosts)) as producer:
            topic, stamp = f"{self._cluster.prefix}.alerts", int((time.time() - age_s) * 1000)
            producer.send(topic, json.dumps(alert).encode(), partition=0, timestamp_ms=stamp).get(30)
        self._published += 1

    def run_on_a_new_disk(self, *hooks):
        shutil.rmtree(self._state, ignore_errors=True)
        address, flags = f"127.0.0.1:{free_port()}", [part for hook in hooks for part in ("--webhook", hook.url)]
        console = self._cluster.start("console", "--state", self._state, "--listen", address, *flags)

        def shows_them_all():
            with suppress(httpx.TransportError):
                return len(httpx.get(f"http://{address}/api/alerts").json()) == self._published

        until(shows_them_all)
        time.sleep(3)
        console.stop()


def test_a_console_that_has_lost_its_history_sends_only_what_is_still_owed(cluster, hook, tmp_path):
    consoles, (sent, refused, missed) = Consoles(cluster, tmp_path / "state"), alerts_of(3)
    consoles.publish(sent)
    with webhook() as failing:
        consoles.run_on_a_new_disk(hook, failing)
        consoles.publish(refused)
        failing.status = lambda alert: 503
        consoles.run_on_a_new_disk(hook, failing)
        consoles.publish(missed, age_s=86400)
        failing.status = lambda alert: 204
        consoles.run_on_a_new_disk(hook, failing)
    assert hook.received == failing.received == [sent, refused, missed]


def test_a_new_console_shows_old_alerts_and_sends_only_recent_ones(cluster, hook, tmp_path):
    consoles, (old, recent) = Consoles(cluster, tmp_path / "state"), alerts_of(2)
    consoles.publish(old, age_s=3600)
    consoles.publish(recent, age_s=60)
    consoles.run_on_a_new_disk(hook)
    assert hook.received == [recent]


@pytest.fixture
def old_worker(cluster):
    """It joins the workers' group as release 0.1.0 does, under the client library's own name."""
    ensure_topics(Cluster(cluster.hosts, cluster.prefix), 1)
    settings = {"group_id": f"{cluster.prefix}.workers", "enable_auto_commit": False}
    with closing(KafkaConsumer(f"{cluster.prefix}.reports", bootstrap_servers=cluster.hosts, **settings)) as member:
        until(lambda: poll_in_group(member, 100) or member.assignment())
        yield member


def test_ingest_spools_until_the_last_older_worker_has_gone(cluster, receiver, old_worker):
    ingest = cluster.start("ingest", receiver[1])
    with receiver[0].accept()[0] as line:
        line.sendall(beacons(0, 1))
        ingest.says("older release")
        time.sleep(4)
        assert not cluster.records("reports")
        old_worker.close()
        cluster.start("worker").says("took")
        until(cluster.alerts)
        ingest.stop()
    later = cluster.start("ingest", receiver[1])
    with receiver[0].accept()[0] as line:
        line.sendall(beacons(1, 1))
        until(lambda: len(cluster.alerts()) == 2)
    assert "older release" not in later.log


def test_a_file_is_not_sent_to_an_older_worker(cluster, eventful_csv, old_worker):
    ingest = cluster.start("ingest", eventful_csv)
    assert ingest.wait(120) == 1 and "upgrade the workers" in ingest.log.splitlines()[-1]
    assert not cluster.records("reports")


# As if it died between the checkpoint of a rebuild and the closing of its alerts.
UNFINISHING = (
    sys.executable,
    "-c",
    "from wakeline.consumers.cluster.worker import Worker; Worker._close_orphans = lambda _: None; "
    "from wakeline.cli.main import main; main()",
)


@pytest.mark.parametrize("interrupted", [False, True])
def test_a_rebuild_closes_the_alerts_that_it_does_not_raise_again(cluster, receiver, interrupted):
    def changes(mmsi):
        told = sorted(cluster.alerts().values(), key=lambda alert: alert["type"], reverse=True)
        return [alert["type"].rpartition(".")[2] for alert in told if alert["data"]["mmsi"] == mmsi]

    worker, (forgotten, *kept) = cluster.start("worker"), range(970010001, 970010005)
    cluster.start("ingest", receiver[1], "--partitions", 2)
    with receiver[0].accept()[0] as line:
        line.sendall(beacons(0, 4))
        until(lambda: "took" in worker.log and len(cluster.alerts()) == 4)
        cluster.settle()
        worker.stop()
        cluster.redis.flushall()
        if interrupted:
            worker = cluster.start("worker", "--exempt", forgotten, command=UNFINISHING).says("rebuilding")
            cluster.settle()
            worker.stop()
        worker = cluster.start("worker", "--exempt", forgotten).says("took" if interrupted else "rebuilding")
        cluster.settle()
        until(lambda: len(cluster.alerts()) > 4, 30)
        worker.stop()
    assert changes(forgotten) == ["raised", "cleared"]
    assert all(changes(mmsi) == ["raised"] for mmsi in kept)
    for alert in cluster.alerts().values():
        jsonschema.validate(alert, SCHEMA)


@pytest.mark.parametrize("left_off", [Mark(0, 0), Mark(200, 0)])
def test_a_history_that_is_empty_or_behind_does_not_set_back_what_was_sent(cluster, left_off):
    stored = SentMarks(cluster.redis, cluster.prefix, "topic")
    stored.write("hook", {0: Mark(500, 1000)})
    sent = AlreadySent(stored, [SimpleNamespace(name="hook", is_empty=lambda: True)])
    sent.note_read(0, left_off)
    sent.save()
    assert stored.read("hook") == {0: Mark(500, 1000)}
