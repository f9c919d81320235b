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
from kafka import KafkaProducer

from deploy.services import free_port
from tests import traffic
from tests.app.test_run import nmea
from tests.app.test_run_faults import beacons, keep_talking
from tests.cluster.test_losses import logged
from tests.processes import until
from tests.stream.scenes import beacon
from tests.webhook import webhook
from wakeline.base.clients.kafka import Cluster
from wakeline.consumers.console.already_sent import AlreadySent
from wakeline.consumers.store.sent_marks import Mark, SentMarks
from wakeline.services.kafka_topics import ensure_topics
from wakeline.stream.alerts.schema import SCHEMA
from wakeline.stream.log.records import RowKind


def test_what_a_killed_ingest_had_sent_is_logged_once(cluster, receiver):
    ship, worker = traffic.sail(219000001, [(1, 10, 90)], every=1), cluster.start("worker")
    ingest = cluster.start("ingest", receiver[1], "--partitions", 1)
    with receiver[0].accept()[0] as line, keep_talking(line):
        line.sendall(nmea(ship))
        worker.says("Holding the picture")
        until(lambda: ship["time"][-1] in cluster.heard()["time"])
        ingest.kill()
        ingest.wait()
    for _ in range(2):
        ingest = cluster.start("ingest", receiver[1], "--partitions", 1)
        with receiver[0].accept()[0]:
            ingest.stop()
    cluster.settle()
    log = logged(cluster)
    assert log["time"][log["kind"] == RowKind.POSITION].tolist() == ship["time"].tolist()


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
