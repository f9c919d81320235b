"""A real primary, replica and sentinels, failed over."""

import itertools
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import redis

from deploy.services import ReplicatedRedis
from deploy.tools import program
from tests.cluster.harness import Harness
from tests.processes import until
from wakeline.base.clients.redis import check_server, connect, replicated
from wakeline.base.errors import WakelineError


@pytest.fixture
def secured(tmp_path):
    pem, subject = tmp_path / "both.pem", ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", pem, "-out", pem, *subject]
    subprocess.run([program("openssl"), *request], check=True, capture_output=True)
    servers = ReplicatedRedis(tmp_path, 1, "of-the-data", "of/the&sentinels", pem).start()
    yield servers
    servers.stop()


def answer(ask):
    with suppress(redis.RedisError):
        return ask()


def test_a_frozen_primary_holds_nobody_up_and_takes_no_write_when_it_thaws(secured):
    url = f"{secured.url}&sentinel_password=of%2Fthe%26sentinels"
    busy, idle = connect(url, "of-the-data", patience_s=600), connect(url, "of-the-data")
    check_server(idle)
    replicated(busy, "SET", "kept", 1)
    old = secured.primary()
    old.process.send_signal(signal.SIGSTOP)
    with pytest.raises(redis.ConnectionError):
        ThreadPoolExecutor().submit(busy.get, "kept").result(90)
    until(lambda: answer(lambda: busy.get("kept")) == b"1")
    old.process.send_signal(signal.SIGCONT)
    until(lambda: answer(lambda: idle.set("later", 2)))
    (new,) = (server for server in secured.servers if server is not old)
    assert secured.client(new).get("later") == b"2"
    secured.sentinels[0].process.send_signal(signal.SIGSTOP)
    fresh = connect(url, "of-the-data")
    assert until(lambda: answer(lambda: fresh.get("later"))) == b"2"
    secured.sentinels[1].stop()
    until(lambda: not answer(busy.ping))


def test_no_write_that_counted_is_lost_when_a_living_primary_is_deposed(secured):
    client, counted = connect(f"{secured.url}&sentinel_password=of%2Fthe%26sentinels", "of-the-data"), []
    old, new = map(secured.client, secured.servers)
    check_server(client)
    secured.client(secured.sentinels[0]).execute_command("SENTINEL", "FAILOVER", secured.NAME)
    for number in itertools.count():
        if answer(lambda number=number: replicated(client, "SET", number, 1)):
            counted.append(number)
            if not answer(lambda number=number: old.exists(number)):
                break
        assert number < 10**6
    assert new.exists(*counted) == len(counted)


def test_a_worker_carries_on_from_a_replica_that_is_behind(kafka, start, day, tmp_path):
    servers = ReplicatedRedis(tmp_path, 1, "of-the-data", "of&the&sentinels").start()
    try:
        (primary, replica), prefix = servers.servers, "failed-over"
        cluster = Harness(kafka, replica, prefix, start)
        cluster.redis = servers.client(replica)
        reach = "--kafka", cluster.hosts, "--prefix", prefix, "--redis", servers.url, "--redis-password", "of-the-data"
        worker = start("worker", *reach, "--redis-sentinel-password", "of&the&sentinels", *day.scoring)
        worker.says("Waiting for ingest")
        ingest = cluster.start("ingest", *day.over(8), "--partitions", 2)
        until(lambda: cluster.offset(0))
        cluster.redis.config_set("masterauth", "wrong")
        cluster.redis.client_kill_filter(_type="master")
        behind = cluster.offset(0)
        until(lambda: int(servers.client(primary).hget(f"{prefix}:0:facts", "offset")) > behind)
        primary.stop()
        ingest.finish()
        cluster.settle()
        assert cluster.alerts() == day.alerts
        assert "of-the-data" not in worker.log and "the&sentinels" not in worker.log
    finally:
        servers.stop()


def test_a_wrong_name_or_password_is_named(secured):
    right = f"{secured.url}&sentinel_password=of%2Fthe%26sentinels"
    mistakes = {
        "No such master": connect(right.replace("/wakeline?", "/other?"), "of-the-data"),
        "sentinels name no primary.*invalid username-password": connect(secured.url, "of-the-data"),
        "^invalid username-password": connect(right, "wrong"),
    }
    pings = {words: ThreadPoolExecutor().submit(client.ping) for words, client in mistakes.items()}
    for words, ping in pings.items():
        with pytest.raises(redis.ConnectionError, match=words):
            ping.result()


@pytest.mark.parametrize(
    "rest", ["127.0.0.1:1", "127.0.0.1:port/name", "127.0.0.1:1,/name", "127.0.0.1:1/name/x", "127.0.0.1:1/name?odd=1"]
)
def test_a_malformed_address_is_refused_without_quoting_it(rest):
    with pytest.raises(WakelineError, match="must look like") as refusal:
        connect(f"redis+sentinel://:secret@{rest}", None)
    assert "secret" not in str(refusal.value)
