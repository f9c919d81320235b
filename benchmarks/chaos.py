"""`make chaos`: kills, freezes and restarts a cluster's parts at random under a live feed, and checks the webhook."""

import random
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import click
import numpy as np

from deploy.services import Server, free_port, is_listening, kafka_server, redis_server
from tests import traffic
from tests.cluster.harness import Harness
from tests.processes import COMMAND, until
from tests.stream.scenes import beacon
from tests.webhook import webhook
from wakeline.base.toolkit.arrays import Table, joined, take
from wakeline.producers.formats.nmea.decoder import NmeaDecoder
from wakeline.producers.formats.nmea.encode import to_nmea
from wakeline.producers.messages import Chunk, Tally
from wakeline.producers.sequencing.sequencer import Sequencer
from wakeline.stream.engine import Engine
from wakeline.stream.log.records import BEACON, REPORT
from wakeline.stream.log.wire import decode_batch

_SPEED, _PARTITIONS = 60, 4
_ON_THE_WAY_S, _ENDING_S = 1.0, 3.0  # how long before and after its end a line may miss an ingest
_STARTING_S = 8.0  # one that has just started or thawed has more lines than that still to read
_LONGEST_FREEZE_S = 12.0
_SIGNALS = {"kill": signal.SIGKILL, "restart": signal.SIGTERM, "freeze": signal.SIGSTOP}
_WEIGHTS = {"ingest": 3, "first worker": 2, "second worker": 2, "console": 3, "kafka": 1, "redis": 2}


def _traffic(hours: int) -> Table:
    """Every five minutes a beacon starts, and a ship that will drift."""
    vessels = [traffic.normal_traffic(hours)]
    for number in range(hours * 12):
        start, legs = traffic.START + 300 * number + 7, [(15, 12, 90), (5, (12, 2), 90), (25, 2, 160), (10, 12, 90)]
        vessels += [
            traffic.sail(219_600_001 + number, legs, start=start, lat=50 + number % 20 / 5, lon=-30),
            beacon(5, start=start),
        ]
        vessels[-2]["heading"], vessels[-1]["mmsi"] = 90, 970_010_001 + number
    return traffic.together(*vessels)


class _Receiver(threading.Thread):
    """It keeps what falls due while nobody is connected. What a killed ingest had not stored is never received."""

    def __init__(self, messages: Table) -> None:
        super().__init__(daemon=True)
        self.server, self.sent, self.ending = socket.create_server(("127.0.0.1", 0)), [], threading.Event()
        self.sent_at: list[float] = []
        self._lines = [line.encode() for line in to_nmea(messages)]

    def run(self) -> None:
        began = time.monotonic()
        while not self.ending.is_set():
            with suppress(OSError), self.server.accept()[0] as connection:
                for line in self._lines[len(self.sent) :]:
                    due_s = (int(line[3:13]) - traffic.START) / _SPEED
                    if self.ending.wait(max(0, began + due_s - time.monotonic())):
                        return
                    connection.sendall(line)
                    self.sent.append(line)
                    self.sent_at.append(time.monotonic())
                return


class _Part(Server):
    """It is started again after a fault, as by a supervisor."""

    def __init__(self, command: Sequence[object], folder: Path, port: int) -> None:
        super().__init__(command, folder, port)
        self.process, self.frozen, self.hit, self.due = None, False, False, 0.0
        self.own_exits, self.woken = 0, 0.0

    @property
    def is_up(self) -> bool:
        return self.process is not None and not self.hit and is_listening(self.port)

    def suffer(self, fault: str, seconds: float) -> None:
        self.process.send_signal(_SIGNALS[fault])
        self.hit, self.frozen, self.due = True, fault == "freeze", time.monotonic() + seconds

    def tend(self, may_start: bool) -> None:
        if time.monotonic() < self.due:
            return
        if self.frozen:
            self.process.send_signal(signal.SIGCONT)
            self.hit = self.frozen = False
            self.woken = time.monotonic()
        elif may_start and (self.process is None or self.process.poll() is not None):
            self.own_exits += self.process is not None and not self.hit
            with (self.folder / "log").open("ab") as log:
                self.process = subprocess.Popen(self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
            self.hit, self.woken = False, time.monotonic()


def _parts(folder: Path, feed_port: int, hook_url: str) -> dict[str, _Part]:
    servers = {
        "kafka": kafka_server(folder / "kafka", free_port()),
        "redis": redis_server(folder / "redis", free_port()),
    }
    parts = {name: _Part(server.command, server.folder, server.port) for name, server in servers.items()}
    redis, state = ["--redis", f"redis://127.0.0.1:{parts['redis'].port}"], ["--state", folder / "state"]
    for name, arguments in {
        "ingest": ["ingest", f"tcp://127.0.0.1:{feed_port}", "--partitions", _PARTITIONS, *state],
        "first worker": ["worker", *redis, "--session-timeout", 4],
        "second worker": ["worker", *redis, "--session-timeout", 4],
        "console": ["console", *redis, *state, "--webhook", hook_url],
    }.items():
        reach = ["--kafka", f"127.0.0.1:{parts['kafka'].port}", "--listen", f"127.0.0.1:{(port := free_port())}"]
        parts[name] = _Part([*COMMAND, *arguments, *reach], folder / name, port)
    return parts


def _tend(parts: dict[str, _Part], seconds: float) -> bool:
    """True if every part is up."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        for name, part in parts.items():
            part.tend(name in ("kafka", "redis", "ingest") or (parts["kafka"].is_up and parts["redis"].is_up))
        time.sleep(0.2)
    return all(part.is_up for part in parts.values())


def _received(cluster: Harness) -> list[Table]:
    """Each partition's log, less the batches that were sent twice."""
    partitions: list[dict[tuple[int, int], Table]] = [{} for _ in range(_PARTITIONS)]
    for record in cluster.records("reports"):
        batch = decode_batch(record.value)
        partitions[record.partition].setdefault((batch.sender, batch.sequence), batch.reports)
    return [joined(list(batches.values()), REPORT) for batches in partitions]


def _ids(*logs: Table) -> set[str]:
    return {alert["id"] for log in logs for alert in Engine().process(log).alerts}


def _fixes(table: Table) -> list[tuple[int, float]]:
    return table[table["kind"] <= BEACON][["mmsi", "time"]].tolist()


def _check(cluster: Harness, receiver: _Receiver, ingest_ends: list[tuple[float, float]], received: list[dict]) -> bool:
    logs, messages = _received(cluster), NmeaDecoder("feed", Tally()).decode(b"".join(receiver.sent))
    stored, expected = Counter(fix for log in logs for fix in _fixes(log)), _ids(*logs)
    with suppress(AssertionError):
        until(lambda: expected <= {alert["id"] for alert in received}, 120)
    told, lost = Counter(alert["id"] for alert in received), set(_fixes(messages)) - stored.keys()
    kept = np.array([fix not in lost for fix in messages[["mmsi", "time"]].tolist()])
    undisturbed = _ids(Sequencer(Tally()).push(Chunk("feed", take(messages, kept), live=True, stopping=True)))
    print(
        f"Reports: {len(stored):,} stored, {stored.total() - len(stored)} of them twice; {len(lost):,} never received"
    )
    # Only lines on their way to an ingest that was being ended may be missing.
    decoder = NmeaDecoder("feed", Tally())
    unexplained = sum(
        not any(since <= moment <= end + _ENDING_S for since, end in ingest_ends)
        for line, moment in zip(receiver.sent, receiver.sent_at, strict=False)
        if lost.intersection(_fixes(decoder.decode(line)))
    )
    print(f"Of those never received, {unexplained} were not sent as an ingest was being ended")
    print(f"Alerts at the webhook: {len(told):,}, and {told.total() - len(told)} repeats")
    for name, ids in (("one engine on the stored log", expected), ("an undisturbed run on those reports", undisturbed)):
        print(f"Against {name}: {len(ids - told.keys())} missing, {len(told.keys() - ids)} extra")
    return told.keys() == expected == undisturbed and stored.total() == len(stored) and not unexplained


@click.command()
@click.option("--faults", default=200)
@click.option("--seed", default=0)
@click.option("--pause", default=3.0, help="The mean of the seconds between faults.")
def main(faults: int, seed: int, pause: float) -> None:
    chance, done, folder = random.Random(seed), Counter[str](), Path(tempfile.mkdtemp(prefix="wakeline-chaos-"))
    receiver = _Receiver(_traffic(2 + round(4 * faults * pause * _SPEED / 3600)))
    ingest_ends: list[tuple[float, float]] = []  # since when it may have unread lines, and its end
    print(f"The logs are in {folder}", flush=True)
    with webhook() as hook:
        parts = _parts(folder, receiver.server.getsockname()[1], hook.url)
        try:
            until(lambda: _tend(parts, 1), 600)
            receiver.start()
            for number in range(faults):
                _tend(parts, chance.uniform(0, 2 * pause))
                (name,), fault = chance.choices(list(_WEIGHTS), list(_WEIGHTS.values())), chance.choice(list(_SIGNALS))
                until(lambda name=name: _tend(parts, 0.1) or parts[name].is_up, 600)
                parts[name].suffer(fault, chance.uniform(0, _LONGEST_FREEZE_S if fault == "freeze" else 3))
                done[name] += 1
                if name == "ingest" and fault != "freeze":
                    now = time.monotonic()
                    behind_s = (
                        _STARTING_S + _LONGEST_FREEZE_S if now - parts[name].woken < _STARTING_S else _ON_THE_WAY_S
                    )
                    ingest_ends.append((now - behind_s, now))
                print(f"{number + 1}: {fault} {name}; {len(hook.received)} alerts so far", file=sys.stderr, flush=True)
            until(lambda: _tend(parts, 20), 600)
            receiver.ending.set()
            _tend(parts, 5)
            parts["ingest"].stop(signal.SIGTERM)
            cluster = Harness(parts["kafka"], parts["redis"], "wakeline", None)
            cluster.settle()
            print(
                f"Faults: {dict(done)}; starts that failed or exits unasked: {sum(p.own_exits for p in parts.values())}"
            )
            sys.exit(not _check(cluster, receiver, ingest_ends, hook.received))
        finally:
            for part in parts.values():
                if part.process:
                    part.stop()


main()
