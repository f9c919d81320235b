"""100,000 vessels at 5,000 reports a second on a socket: latency, memory, and taking over from a dead worker."""

import json
import re
import socket
import threading
import time

import numpy as np
from kafka import KafkaConsumer, TopicPartition

from benchmarks.bench import Bench
from benchmarks.cluster import PARTITIONS, rig, wait_for
from wakeline.producers.formats.nmea.encode import to_nmea

VESSELS, RATE, SECONDS = 100_000, 5000, 80
_BURSTS = 50  # a second


def _send(line: socket.socket, sentences: list[bytes], sent: np.ndarray) -> None:
    began, size = time.time(), RATE // _BURSTS
    for start in range(0, len(sentences), size):
        time.sleep(max(0, began + start / RATE - time.time()))
        sent[start : start + size] = time.time()
        line.sendall(b"".join(sentences[start : start + size]))


def measure(bench: Bench) -> None:
    # Without stamps, as from a receiver, so that no time is spent waiting to reorder.
    fleet = bench.fleet(VESSELS, np.arange(RATE * SECONDS) / RATE, 1.7e9)
    sentences = [line.rpartition("\\")[2].encode() for line in to_nmea(fleet)]
    sent, received = np.zeros(len(sentences)), []
    with rig(bench) as cluster, socket.create_server(("127.0.0.1", 0)) as server:
        cluster.start("ingest", f"tcp://127.0.0.1:{server.getsockname()[1]}")
        worker = cluster.start("worker", "--model", bench.model, "--step-interval", 0)
        wait_for(lambda: cluster.log("worker").count("took") == PARTITIONS)
        consumer = KafkaConsumer(bootstrap_servers=cluster.hosts, auto_offset_reset="earliest", fetch_max_wait_ms=50)
        consumer.assign(
            [TopicPartition("wakeline.scores", number) for number in consumer.partitions_for_topic("wakeline.scores")]
        )
        with server.accept()[0] as line:
            (sender := threading.Thread(target=_send, args=(line, sentences, sent))).start()
            while (polled := consumer.poll(200 if sender.is_alive() else 5000)) or sender.is_alive():
                received += [(time.time(), record.value) for records in polled.values() for record in records]
        cluster.settle()
        stored = cluster.redis.info("memory")["used_memory"]
        print(f"  worker {worker.memory_info().rss >> 20} MB; Redis {stored / VESSELS / 1000:.1f} kB a vessel")
        worker.kill()
        cluster.start("worker", "--model", bench.model)
        wait_for(lambda: "took" in cluster.log("worker"))
        first = time.monotonic()
        wait_for(lambda: cluster.log("worker").count("took") == PARTITIONS)
        taken = re.findall(r"took (\d+) tracks at offset \d+ in ([\d.]+)", cluster.log("worker"))
        seconds = time.monotonic() - first + float(taken[0][1])
        print(f"  took over {sum(int(count) for count, _ in taken):,} tracks in {seconds:.1f} s")
    latencies = []
    for arrived, value in received:
        if (record := json.loads(value))["record"] == "steps":
            # A step comes from its vessel's latest report, unless it is later than the 20 s between reports.
            reports = sent.reshape(-1, VESSELS)[:, np.array(record["mmsi"]) - fleet["mmsi"][0]]
            rounds = (reports < arrived).sum(axis=0) - 1
            assert arrived - min(record["time"]) < 1.5 * VESSELS / RATE
            latencies += (arrived - reports[rounds, np.arange(len(rounds))]).tolist()
    middle, high = np.quantile(latencies, [0.5, 0.99])
    print(f"  socket to scores read, {len(latencies):,} steps: median {middle:.2f} s, 99% within {high:.2f} s")
