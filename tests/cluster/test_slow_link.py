import socket
import threading
import time
from contextlib import suppress

import numpy as np

from deploy.services import free_port, kafka_server
from tests import traffic
from tests.cluster.harness import Harness
from wakeline.producers.messages import blank_messages
from wakeline.stream.log.records import RowKind

BYTES_A_SECOND = 80_000


def relay(source, target, pause_per_byte):
    with suppress(OSError), source, target:
        while data := source.recv(8192):
            time.sleep(len(data) * pause_per_byte)
            target.sendall(data)
        target.shutdown(socket.SHUT_RDWR)


def throttle(listener, port):
    with suppress(OSError):
        while True:
            client, broker = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
            for way in ((client, broker, 1 / BYTES_A_SECOND), (broker, client, 0)):
                threading.Thread(target=relay, args=way, daemon=True).start()


def test_a_backlog_gets_through_a_link_too_slow_to_carry_a_whole_round_in_time(tmp_path, start, redis):
    random, reports = np.random.default_rng(0), blank_messages(72_000)
    reports["mmsi"], reports["time"] = (
        219_000_001 + np.arange(len(reports)) % 3000,
        traffic.START + np.arange(len(reports)) // 50,
    )
    reports["lat"], reports["lon"] = np.tile(random.uniform(55, 55.5, (2, 3000)), 24) + random.normal(
        0, 1e-4, (2, len(reports))
    )
    reports["sog"], reports["cog"] = random.uniform(0, 3, len(reports)), random.uniform(0, 359, len(reports))
    (tmp_path / "backlog.csv").write_text(traffic.csv_text(reports))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port, advertised = free_port(), f"PLAINTEXT://127.0.0.1:{listener.getsockname()[1]}"
        kafka = kafka_server(tmp_path / "kafka", port, more={"advertised.listeners": advertised}).start()
        try:
            threading.Thread(target=throttle, args=(listener, port), daemon=True).start()
            cluster = Harness(kafka, redis, "slow", start)
            ingest = cluster.start("ingest", tmp_path / "backlog.csv")
            assert ingest.wait(90) == 0 and "is away" not in ingest.log
            assert sum(len(record.value) for record in cluster.records("messages")) > 15 * BYTES_A_SECOND
            assert np.count_nonzero(cluster.heard()["kind"] == RowKind.POSITION) == len(reports)
        finally:
            kafka.stop()
