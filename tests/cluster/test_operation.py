import json
import re
import secrets
import signal
import subprocess
from contextlib import closing
from pathlib import Path

import httpx
import pytest
from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer
from kafka.errors import TopicAuthorizationFailedError

from deploy.services import free_port, kafka_server, redis_server
from deploy.tools import program
from tests import traffic
from tests.processes import json_lines, until, wakeline
from wakeline.base.clients.kafka import Cluster
from wakeline.base.errors import WakelineError
from wakeline.consumers.store.checkpoint import CheckpointStore
from wakeline.producers.formats.nmea.encode import to_nmea
from wakeline.producers.kafka.topic_source import read_reports
from wakeline.services.kafka_topics import ensure_topics
from wakeline.stream.log.records import RowKind
from wakeline.stream.log.wire import decode_batch

DOCS = Path(__file__).parents[2] / "docs"


def send(cluster, topic, *values):
    with closing(KafkaProducer(bootstrap_servers=cluster.hosts)) as producer:
        for value in values:
            producer.send(topic, value, partition=0).get(30)


def kinds(cluster):
    return {alert["data"]["kind"] for alert in cluster.alerts().values()}


def test_a_checkpoint_is_stored_once_and_only_by_its_owner(cluster):
    store = CheckpointStore(cluster.redis, "p")
    old = store.take(0, "topic")
    assert store.commit(0, old, 5, {1: b"one", 2: b"two"}) == "stored"
    assert store.commit(0, old, 5, {1: b"again"}) == "stored"
    assert store.commit(0, old, 9, {1: b"from the wrong offset"}) == "lost"
    new = store.take(0, "topic")
    assert (new.offset, sorted(new.tracks)) == (5, [b"one", b"two"])
    assert store.commit(0, old._replace(offset=5), 9, {1: b"zombie"}) == "taken"
    assert store.commit(0, new, 7, {2: None}) == "stored"
    assert store.take(0, "a new topic of the same name")[1:] == (0, {}, [b"one"], 0)


def test_bad_and_repeated_records_stall_nothing_and_scores_are_published(cluster, eventful_csv, model_folder):
    cluster.start("ingest", eventful_csv, "--partitions", 1).finish()
    cluster.start("worker", "--model", model_folder, "--step-interval", 300)
    bad = []
    for topic in ("messages", "reports"):
        cluster.settle()
        first = cluster.records(topic)[0].value
        send(cluster, f"{cluster.prefix}.{topic}", b"rubbish", first[:-9], first)
        bad += [b"rubbish", first[:-9]]
    cluster.settle()
    assert [record.value for record in cluster.records("dead-letters")] == bad
    assert not cluster.stored_tracks(), "the repeated batch should not have opened tracks again"
    scores = [json.loads(record.value) for record in cluster.records("scores")]
    expected = traffic.score(traffic.eventful_traffic())
    assert sum(score["record"] == "track" for score in scores) == len(expected.tracks)
    assert sum(len(score["mmsi"]) for score in scores if score["record"] == "segments") == len(expected.segments)
    assert 0 < sum(len(score["mmsi"]) for score in scores if score["record"] == "steps") < len(expected.steps) / 25
    documented = (DOCS / "cluster.md").read_text()
    assert [
        key for score in {s["record"]: s for s in scores}.values() for key in score if f"`{key}`" not in documented
    ] == []

    command = re.search(r"^kcat .*", documented, re.MULTILINE)[0]
    command = command.replace("127.0.0.1:9092", cluster.hosts).replace("wakeline.", f"{cluster.prefix}.")
    printed = subprocess.run([program("kcat"), *command.split()[1:]], capture_output=True, text=True, timeout=60).stdout
    assert {alert["id"]: alert for alert in json_lines(printed)} == cluster.alerts() != {}


def test_a_changed_partition_count_is_refused(cluster, eventful_csv):
    cluster.start("ingest", eventful_csv, "--partitions", 2).finish()
    cluster.start("worker").says("took").stop()
    ingest = cluster.start("ingest", eventful_csv, "--partitions", 3)
    with closing(KafkaAdminClient(bootstrap_servers=cluster.hosts)) as admin:
        assert ingest.wait(60) == 1
        admin.create_partitions({f"{cluster.prefix}.reports": 4})
    worker = cluster.start("worker")
    assert worker.wait(60) == 1
    assert "new --prefix" in ingest.log
    assert "had 2 partitions and now has 4" in worker.log


def test_a_new_model_takes_over_running_tracks(cluster, receiver, model, tmp_path):
    (tmp_path / "model").mkdir()
    ship = traffic.circling()
    worker = cluster.start("worker", "--model", tmp_path / "model")
    ingest = cluster.start("ingest", receiver[1], "--partitions", 1)
    with receiver[0].accept()[0] as line:
        line.sendall("".join(to_nmea(ship[:96])).encode())
        until(cluster.stored_tracks)
        model.save(tmp_path / "model")
        worker.says("Now using model")
        line.sendall("".join(to_nmea(ship[96:])).encode())
        (alert, *_) = until(cluster.alerts).values()
    ingest.stop()
    assert (alert["data"]["kind"], alert["data"]["model"]) == ("unusual-motion", model.id)
    assert alert["data"]["track"] // 16 == ship["time"][0]


@pytest.mark.parametrize("new_name", ["", "renamed="])
def test_a_live_feed_is_spooled_through_an_outage_and_a_restart(cluster, receiver, new_name):
    ship = traffic.circling()
    cluster.kafka.stop(signal.SIGKILL)
    try:
        port = free_port()
        ingest = cluster.start("ingest", receiver[1], "--partitions", 1, "--listen", f"127.0.0.1:{port}")
        with receiver[0].accept()[0] as line:
            line.sendall("".join(to_nmea(ship)).encode())
            ingest.says("is away")
            assert httpx.get(f"http://127.0.0.1:{port}/readyz").status_code == 503
        ingest.kill()
    finally:
        cluster.kafka.start()
    cluster.start("ingest", new_name + receiver[1], "--partitions", 1, "--listen", f"127.0.0.1:{port}").says(
        "Metrics are at"
    )
    until(lambda: httpx.get(f"http://127.0.0.1:{port}/readyz").status_code == 200)
    heard = until(lambda: [rows for rows in [cluster.heard()] if ship["time"][-1] in rows["time"]])[0]
    assert heard["time"][heard["kind"] == RowKind.POSITION].tolist() == ship["time"].tolist()


def test_ingest_reads_a_users_topic_and_train_reads_the_reports(cluster, tmp_path):
    with closing(KafkaAdminClient(bootstrap_servers=cluster.hosts)) as admin:
        admin.create_topics({f"{cluster.prefix}-raw": {"num_partitions": 1}}, wait_for_metadata=True)
    messages = traffic.normal_traffic(6)
    lines = list(to_nmea(messages))
    send(
        cluster, f"{cluster.prefix}-raw", *("".join(lines[at : at + 500]).encode() for at in range(0, len(lines), 500))
    )
    ingest = cluster.start(
        "ingest", f"kafka://{cluster.hosts}/{cluster.prefix}-raw?from=earliest&group={cluster.prefix}"
    )
    ingest.says("Metrics are at")
    worker = cluster.start("worker")
    worker.says("took")
    until(
        lambda: (
            max(decode_batch(r.value).reports["time"][-1] for r in until(lambda: cluster.records("reports")))
            == messages["time"][-1]
        )
    )
    wakeline("train", f"kafka://{cluster.hosts}/{cluster.prefix}.reports", "--out", tmp_path / "model")
    assert json.loads((tmp_path / "model" / "manifest.json").read_text())["traffic"]["vessels"] == 31


def test_a_failure_while_the_log_is_read_names_the_topic(cluster, monkeypatch):
    def refuse(*_):
        raise TopicAuthorizationFailedError

    ensure_topics(Cluster(cluster.hosts, cluster.prefix), 1)
    send(cluster, f"{cluster.prefix}.reports", b"anything")
    monkeypatch.setattr(KafkaConsumer, "poll", refuse)
    with pytest.raises(WakelineError, match=f"cannot read {cluster.prefix}.reports at"):
        for log in read_reports(Cluster(cluster.hosts), f"{cluster.prefix}.reports"):
            list(log)


@pytest.fixture
def secured(tmp_path):
    key, certificate, password = tmp_path / "key.pem", tmp_path / "certificate.pem", secrets.token_hex(8)
    subject = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", certificate, *subject]
    subprocess.run([program("openssl"), *request], check=True, capture_output=True)
    (tmp_path / "both.pem").write_text(key.read_text() + certificate.read_text())
    login = f'org.apache.kafka.common.security.plain.PlainLoginModule required user_watch="{password}";'
    settings = {
        **{"ssl.keystore.type": "PEM", "ssl.keystore.location": tmp_path / "both.pem"},
        **{"sasl.enabled.mechanisms": "PLAIN", "listener.name.sasl_ssl.plain.sasl.jaas.config": login},
    }
    kafka_port, redis_port = free_port(), free_port()
    tls = ["--tls-port", redis_port, "--tls-cert-file", certificate, "--tls-key-file", key, "--tls-auth-clients", "no"]
    redis = redis_server(tmp_path / "redis", free_port(), *tls, "--requirepass", password).start()
    kafka = kafka_server(tmp_path / "kafka", free_port(), kafka_port, settings).start()
    connection = [
        "--kafka",
        f"127.0.0.1:{kafka_port}",
        "--kafka-ca",
        certificate,
        "--kafka-sasl",
        "PLAIN",
        "--kafka-user",
        "watch",
    ]
    yield connection, f"127.0.0.1:{redis_port}?ssl_ca_certs={certificate}", password, kafka, redis
    kafka.stop()
    redis.stop()


def test_tls_and_passwords_work_and_stay_out_of_logs(secured, start, eventful_csv):
    from tests.cluster.harness import Harness

    connection, redis_address, password, kafka, redis = secured
    right, wrong = ["--kafka-password", password], ["--kafka-password", f"not{password}"]
    ingest = start("ingest", eventful_csv, *connection, *right)
    worker = start("worker", *connection, *right, "--redis", f"rediss://:{password}@{redis_address}")
    refused = [
        start("worker", *connection, *wrong, "--redis", f"rediss://:{password}@{redis_address}"),
        start("worker", *connection, *right, "--redis", f"rediss://:not{password}@{redis_address}"),
    ]
    ingest.finish()
    until(lambda: "drift" in kinds(Harness(kafka, redis, "wakeline", start)))
    assert [process.wait(60) for process in refused] == [1, 1]
    assert "cannot use Kafka" in refused[0].log
    assert "cannot use Redis" in refused[1].log
    assert not [process.log for process in (ingest, worker, *refused) if password in process.log]
