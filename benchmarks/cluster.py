"""A file through ingest, Kafka, one worker and Redis on this machine, for long enough to take many checkpoints."""

import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import psutil
import redis
from kafka import KafkaConsumer, TopicPartition

from benchmarks.bench import COMMAND, MANY_REPORTS, Bench
from deploy.services import free_port, kafka_server, redis_server

PARTITIONS = 12


def wait_for(condition: Callable[[], object], seconds: float = 600) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Rig:
    def __init__(self, folder: Path, stack: ExitStack) -> None:
        servers = kafka_server(folder / "kafka", free_port()), redis_server(folder / "redis", free_port())
        for server in servers:
            stack.callback(server.start().stop)
        self.hosts, self.redis = f"127.0.0.1:{servers[0].port}", redis.Redis("127.0.0.1", servers[1].port)
        self._redis_url, self._folder, self._stack = f"redis://127.0.0.1:{servers[1].port}", folder, stack

    def start(self, role: str, *arguments: object, **details: object) -> psutil.Popen:
        place = ["--redis", self._redis_url] if role == "worker" else ["--state", self._folder]
        with (self._folder / f"{role}.log").open("w") as log:
            process = psutil.Popen(
                [*COMMAND, role, "--kafka", self.hosts, *map(str, [*place, *arguments])], stderr=log, **details
            )
        self._stack.callback(lambda: process.poll() is None and process.kill())
        return process

    def log(self, role: str) -> str:
        return (self._folder / f"{role}.log").read_text()

    def settle(self) -> None:
        with closing(KafkaConsumer(bootstrap_servers=self.hosts)) as consumer:
            for topic, stage, count in (("messages", "picture:", 1), ("reports", "", PARTITIONS)):
                ends = consumer.end_offsets([TopicPartition(f"wakeline.{topic}", number) for number in range(count)])
                for key, end in ends.items():
                    facts = f"wakeline:{stage}{key.partition}:facts"
                    wait_for(lambda facts=facts, end=end: int(self.redis.hget(facts, "offset") or 0) >= end)


@contextmanager
def rig(bench: Bench) -> Iterator[Rig]:
    with ExitStack() as stack:
        yield Rig(Path(stack.enter_context(tempfile.TemporaryDirectory(dir=bench.folder))), stack)


def _seconds(bench: Bench, reports: Path) -> float:
    with rig(bench) as cluster:
        cluster.start("worker", "--model", bench.model)
        wait_for(lambda: "Waiting for ingest" in cluster.log("worker"))
        began = time.perf_counter()
        assert cluster.start("ingest", reports, stdout=subprocess.DEVNULL).wait() == 0
        cluster.settle()
        return time.perf_counter() - began


def measure(bench: Bench) -> None:
    pyais_rate, seconds = bench.pyais_rate, _seconds(bench, bench.many_reports)
    rate = MANY_REPORTS / seconds
    print(f"  {seconds:.1f} s to the last checkpoint: {rate:,.0f} a second, {rate / pyais_rate:.2f} times pyais")
