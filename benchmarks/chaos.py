"""`make chaos`: kills, freezes and restarts a cluster's parts at random under a live feed, and checks the webhook."""

import json
import random
import re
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
import httpx

from deploy.services import ReplicatedRedis, Server, is_listening, kafka_server
from tests import traffic
from tests.cluster.harness import Harness
from tests.processes import COMMAND, until
from tests.stream.scenes import beacon
from tests.webhook import webhook
from wakeline.base.clients.redis import connect
from wakeline.base.toolkit.arrays import Table
from wakeline.producers.formats.nmea.decoder import NmeaDecoder
from wakeline.producers.formats.nmea.encode import to_nmea
from wakeline.producers.messages import Chunk, Tally
from wakeline.producers.sequencing.sequencer import Sequencer
from wakeline.stream.engine import Engine
from wakeline.stream.log.records import RowKind

_SPEED, _PARTITIONS = 60, 4
_FIRST_BEACON, _BEACON_S = 970_010_001, 300
_LONGEST_FREEZE_S, _FAIL_OVER_S, _DISTRESS_S = 12.0, 6.0, 30.0
_PORTS = iter(range(random.randrange(20_000, 30_000), 32_000))
_BRISK = ["--session-timeout", "4"]  # so that a freeze is often long enough to lose a worker its partitions
_SIGNALS = {"kill": signal.SIGKILL, "restart": signal.SIGTERM, "freeze": signal.SIGSTOP}
_WEIGHTS = {"ingest": 4, "worker": 2, "console": 2, "kafka": 1, "redis": 3, "sentinel": 0.3}


def _traffic(hours: int) -> Table:
    """Every five minutes a beacon starts, and a ship that will drift."""
    vessels = [traffic.normal_traffic(hours)]
    for number in range(hours * 12):
        start, legs = (
            traffic.START + _BEACON_S * number + 7,
            [(15, 12, 90), (5, (12, 2), 90), (25, 2, 160), (10, 12, 90)],
        )
        vessels += [
            traffic.sail(219_600_001 + number, legs, start=start, lat=50 + number % 20 / 5, lon=-30),
            beacon(5, start=start),
        ]
        vessels[-2]["heading"], vessels[-1]["mmsi"] = 90, _FIRST_BEACON + number
    return traffic.together(*vessels)


class _Receiver(threading.Thread):
    """As a real one does, it sends each line to whoever is connected just then, and keeps nothing."""

    def __init__(self, messages: Table) -> None:
        super().__init__(daemon=True)
        self.server, self.sent, self.ending = socket.create_server(("127.0.0.1", 0)), [], threading.Event()
        self._lines, self._connections = [line.encode() for line in to_nmea(messages)], []
        self.began = 0.0
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        while True:
            self._connections.append(self.server.accept()[0])

    def due(self, moment: float) -> float:
        return self.began + (moment - traffic.START) / _SPEED

    def run(self) -> None:
        self.began = time.monotonic()
        for line in self._lines:
            if self.ending.wait(max(0, self.due(int(line[3:13])) - time.monotonic())):
                return
            self.sent.append(line)
            for connection in list(self._connections):
                try:
                    connection.sendall(line)
                except OSError:
                    self._connections.remove(connection)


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


def _lasting_port() -> int:
    """Below those that the system gives to connections, one of which could take it while its process is down."""
    return next(port for port in _PORTS if not is_listening(port))


def _has_sent_all(ingest: _Part) -> bool:
    """It hears the feed, and has nothing left in its spool but what it has just heard."""
    with suppress(httpx.HTTPError):
        text = httpx.get(f"http://127.0.0.1:{ingest.port}/metrics", timeout=2).text
        spooled, heard = (re.search(rf"^wakeline_{name}\S* (\S+)", text, re.M) for name in ("spool_b", "sentences_t"))
        return 'ready{part="kafka"} 1' in text and bool(heard and float(heard[1]) and float(spooled[1]) < 5000)
    return False


class _Cluster:
    def __init__(self, folder: Path, feed_port: int, hook_url: str) -> None:
        self.redis, kafka = ReplicatedRedis(folder).start(), kafka_server(folder / "kafka", _lasting_port())
        self.parts = {"kafka": _Part(kafka.command, kafka.folder, kafka.port)}
        for server in (*self.redis.servers, *self.redis.sentinels):
            part = self.parts[server.folder.name] = _Part(server.command, server.folder, server.port)
            part.process = server.process
        for name in (f"{role}-{number}" for role in ("ingest", "worker", "console") for number in (1, 2)):
            role, state, port = name.partition("-")[0], ["--state", folder / name / "state"], _lasting_port()
            arguments = {
                "ingest": [f"roof=tcp://127.0.0.1:{feed_port}", "--partitions", _PARTITIONS, *state],
                "worker": ["--redis", self.redis.url, *_BRISK],
                "console": ["--redis", self.redis.url, *state, "--webhook", hook_url],
            }[role]
            reach = ["--kafka", f"127.0.0.1:{kafka.port}", "--listen", f"127.0.0.1:{port}"]
            self.parts[name] = _Part([*COMMAND, role, *reach, *arguments], folder / name, port)
        self.ingests = [self.parts["ingest-1"], self.parts["ingest-2"]]
        self.has_standby, self.primaries = False, [self.redis.servers[0].folder.name]

    def tend(self, seconds: float) -> bool:
        """True if every part is up."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            for name, part in self.parts.items():
                part.tend(not name.startswith(("worker", "console")) or self.parts["kafka"].is_up)
            time.sleep(0.2)
        if not self.has_standby:
            settled = all(each.is_up and time.monotonic() - each.woken > 3 for each in self.ingests)
            self.has_standby = settled and all(map(_has_sent_all, self.ingests))
        return all(part.is_up for part in self.parts.values())

    def primary(self) -> str | None:
        """Its name, if it can be failed over now."""
        whole = all(part.is_up for name, part in self.parts.items() if name.startswith(("redis", "sentinel")))
        if not (whole and self.redis.can_fail_over() and (server := self.redis.primary())):
            return None
        self.primaries += [server.folder.name] * (server.folder.name != self.primaries[-1])
        return server.folder.name

    def targets(self) -> list[str]:
        """Never both ingests: the one that was away must be back, and all that it missed must have reached Kafka."""
        primary = self.primary()
        spared = {"ingest": not self.has_standby, "sentinel": not primary}
        names = (name for name, part in self.parts.items() if part.is_up and not spared.get(name.partition("-")[0]))
        return [name for name in names if name == primary or not name.startswith("redis")]

    def hit(self, name: str, fault: str, seconds: float) -> None:
        self.parts[name].suffer(fault, seconds + _FAIL_OVER_S * name.startswith("redis"))
        self.has_standby &= not name.startswith("ingest")

    def recover(self) -> None:
        until(lambda: self.tend(1) and self.has_standby and self.primary(), 600)


def _inflict(cluster: _Cluster, chance: random.Random, faults: int, pause: float, received: list[dict]) -> None:
    done = Counter[str]()
    for number in range(faults):
        cluster.tend(chance.uniform(0, 2 * pause))
        names = until(lambda: (cluster.tend(0.1), cluster.targets())[1], 600)
        (name,) = chance.choices(names, [_WEIGHTS[name.partition("-")[0]] for name in names])
        fault = chance.choice(list(_SIGNALS))
        cluster.hit(name, fault, chance.uniform(0, _LONGEST_FREEZE_S if fault == "freeze" else 3))
        done[name.partition("-")[0]] += 1
        print(
            f"{time.strftime('%X')} {number + 1}: {fault} {name}; {len(received)} alerts", file=sys.stderr, flush=True
        )
    cluster.recover()
    unasked = sum(part.own_exits for part in cluster.parts.values())
    print(f"Faults: {dict(done)}; fail-overs: {len(cluster.primaries) - 1}; failed starts and exits unasked: {unasked}")


def _slowest_distress_s(cluster: _Cluster, receiver: _Receiver, arrived: dict[int, float]) -> float:
    """Each process in turn is killed just before a beacon starts, and stays dead until the webhook has the alert."""

    def next_beacon() -> tuple[int, float]:
        number = int((time.monotonic() + 1 - receiver.began) * _SPEED / _BEACON_S) + 1
        return _FIRST_BEACON + number, receiver.due(traffic.START + number * _BEACON_S + 7)

    def catch_up() -> None:
        cluster.recover()
        for mmsi in (next_beacon()[0] + more for more in (0, 2)):
            until(lambda mmsi=mmsi: (cluster.tend(0.2), mmsi in arrived)[1], 600)

    for name in ("worker-1", "worker-2"):  # from here on, with the settings that users have
        del cluster.parts[name].command[-len(_BRISK) :]
        cluster.hit(name, "restart", 0)
    delays_s = {}
    for name in ("ingest-1", "worker-1", "worker-2", "console-1", "console-2", "redis"):
        catch_up()
        (mmsi, sent), part = next_beacon(), cluster.parts[until(cluster.primary) if name == "redis" else name]
        time.sleep(max(0, sent - 0.3 - time.monotonic()))
        cluster.hit(part.folder.name, "kill", 0)
        delays_s[name] = round(until(lambda mmsi=mmsi: arrived.get(mmsi), 600) - sent, 1)
    catch_up()
    print(f"Seconds from a beacon to the webhook, with one process dead: {delays_s}", flush=True)
    return max(delays_s.values())


def _ids(*logs: Table) -> set[str]:
    return {alert["id"] for log in logs for alert in Engine().process(log).alerts}


def _fixes(table: Table) -> list[tuple[int, float]]:
    return table[table["kind"] <= RowKind.BEACON][["mmsi", "time"]].tolist()


def _check(logs: list[Table], lines: list[bytes], received: list[dict]) -> bool:
    messages = NmeaDecoder("roof", Tally()).decode(b"".join(lines))
    undisturbed = Sequencer(Tally()).push(Chunk("roof", messages, live=True, stopping=True))
    stored, sent, expected = Counter(fix for log in logs for fix in _fixes(log)), set(_fixes(undisturbed)), _ids(*logs)
    with suppress(AssertionError):
        until(lambda: expected <= {alert["id"] for alert in received}, 120)
    told, twice = Counter(alert["id"] for alert in received), stored.total() - len(stored)
    print(f"Reports: {len(_fixes(messages)):,} sent, of which an undisturbed run takes {len(sent):,} not to be repeats")
    print(f"Of those, {len(sent - stored.keys())} missing, {twice} stored twice")
    print(f"Alerts at the webhook: {len(told):,}, and {told.total() - len(told)} repeats")
    wanted = {"one engine on the stored log": expected, "an undisturbed run on all that was sent": _ids(undisturbed)}
    for name, ids in wanted.items():
        print(f"Against {name}: {len(ids - told.keys())} missing, {len(told.keys() - ids)} extra")
    return stored == Counter(sent) and all(told == Counter(ids) for ids in wanted.values())


@click.command()
@click.option("--faults", default=300)
@click.option("--seed", default=0)
@click.option("--pause", default=3.0, help="The mean of the seconds between faults.")
def main(faults: int, seed: int, pause: float) -> None:
    folder, arrived = Path(tempfile.mkdtemp(prefix="wakeline-chaos-")), dict[int, float]()
    receiver = _Receiver(_traffic(20 + round(3 * faults * pause * _SPEED / 3600)))
    print(f"The logs are in {folder}", flush=True)
    with webhook() as hook:
        hook.status = lambda alert: arrived.setdefault(alert["data"]["mmsi"], time.monotonic()) and 204
        cluster = _Cluster(folder, receiver.server.getsockname()[1], hook.url)
        try:
            until(lambda: cluster.tend(5), 600)
            receiver.start()
            _inflict(cluster, random.Random(seed), faults, pause, hook.received)
            slowest_s = _slowest_distress_s(cluster, receiver, arrived)
            receiver.ending.set()
            cluster.tend(5)
            for ingest in cluster.ingests:
                ingest.stop(signal.SIGTERM)
            harness = Harness(cluster.parts["kafka"], cluster.redis.servers[0], "wakeline", None)
            harness.redis = connect(cluster.redis.url, None)
            harness.settle()
            (folder / "sent.nmea").write_bytes(b"".join(receiver.sent))
            (folder / "received.json").write_text(json.dumps(hook.received))
            sys.exit(not (_check(harness.logs(), receiver.sent, hook.received) and slowest_s <= _DISTRESS_S))
        finally:
            for part in cluster.parts.values():
                if part.process:
                    part.stop()


main()
