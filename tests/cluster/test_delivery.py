"""Whatever goes wrong, the cluster's alerts are those of `wakeline score`."""

import signal
import sys
from pathlib import Path

import pytest

from tests.processes import until
from wakeline.stream.log.wire import decode_batch

DYING = (sys.executable, Path(__file__).with_name("dying_worker.py"))


def assert_same_as_score(cluster, day):
    cluster.settle()
    assert cluster.alerts() == day.alerts
    assert not cluster.stored_tracks(), "finished vessels should have left Redis"


def advances(cluster):
    before = cluster.offset(0)
    until(lambda: cluster.offset(0) > before)


@pytest.mark.parametrize(("workers", "partitions"), [(1, 1), (1, 12), (3, 1), (3, 12)])
def test_any_number_of_workers_and_partitions(cluster, day, workers, partitions):
    started = [cluster.start("worker", *day.scoring) for _ in range(workers)]
    for worker in started:
        worker.says("Waiting for ingest")
    cluster.start("ingest", *day.over(4), "--partitions", partitions).finish()
    assert_same_as_score(cluster, day)
    assert sum("took" in worker.log for worker in started) >= min(workers, partitions)
    for worker in started:
        worker.stop()


def test_a_worker_killed_at_each_stage_of_a_checkpoint(cluster, day):
    cluster.start("ingest", *day.over(3), "--partitions", 4).finish()
    for stage in ("picture-half-published", "picture-published", "computed", "half-published", "published", "stored"):
        dying = cluster.start("worker", *day.scoring, command=(*DYING, stage))
        assert dying.wait(120) == -signal.SIGKILL, stage
    cluster.start("worker", *day.scoring)
    assert_same_as_score(cluster, day)
    assert len(cluster.records("alerts")) > len(day.alerts), "the kills should have made some alerts come twice"
    written = sum(len(decode_batch(record.value).reports) for record in cluster.records("reports"))
    assert written == sum(map(len, cluster.logs())), "a successor should write no report again"


def test_workers_joining_and_leaving(cluster, day):
    first = cluster.start("worker", *day.scoring).says("Waiting for ingest")
    ingest = cluster.start("ingest", *day.over(20))
    advances(cluster)
    second = cluster.start("worker", *day.scoring).says("took")
    first.stop()
    cluster.start("worker", *day.scoring).says("took")
    second.kill()
    ingest.finish()
    assert_same_as_score(cluster, day)
    assert "took 0 tracks at offset 0" not in second.log


def test_a_worker_frozen_until_the_group_drops_it(cluster, day):
    frozen, other = (cluster.start("worker", *day.scoring).says("Waiting for ingest") for _ in range(2))
    ingest = cluster.start("ingest", *day.over(16), "--partitions", 2)
    frozen.says("took")
    other.says("took")
    until(lambda: cluster.offset(0) and cluster.offset(1))
    owners = {cluster.redis.hget(f"{cluster.prefix}:{partition}:facts", "owner") for partition in (0, 1)}
    frozen.send_signal(signal.SIGSTOP)
    until(
        lambda: {cluster.redis.hget(f"{cluster.prefix}:{partition}:facts", "owner") for partition in (0, 1)} != owners
    )
    frozen.send_signal(signal.SIGCONT)
    frozen.says("another worker has taken it")
    ingest.finish()
    assert_same_as_score(cluster, day)


def test_a_kafka_restart(cluster, day):
    cluster.start("worker", *day.scoring).says("Waiting for ingest")
    ingest = cluster.start("ingest", *day.over(8))
    advances(cluster)
    cluster.kafka.stop(signal.SIGKILL)
    cluster.kafka.start()
    ingest.finish()
    assert_same_as_score(cluster, day)


def test_a_redis_restart(cluster, day):
    worker = cluster.start("worker", *day.scoring).says("Waiting for ingest")
    ingest = cluster.start("ingest", *day.over(8))
    advances(cluster)
    cluster.redis_server.stop(signal.SIGKILL)
    worker.says("going back to the last checkpoint")
    cluster.redis_server.start()
    ingest.finish()
    assert_same_as_score(cluster, day)


def test_redis_emptied(cluster, day):
    worker = cluster.start("worker", *day.scoring).says("Waiting for ingest")
    ingest = cluster.start("ingest", *day.over(8))
    for _ in range(3):
        advances(cluster)
    cluster.redis.flushall()
    worker.says("rebuilding from the retained log")
    ingest.finish()
    assert_same_as_score(cluster, day)
