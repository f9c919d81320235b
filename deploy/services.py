"""Real servers on loopback, for development and the tests: `python -m deploy.services tools|start|stop`."""

import base64
import os
import signal
import socket
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import redis

from deploy.tools import HOME, install_all, kafka_classpath, program


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Server:
    def __init__(self, command: Sequence[object], folder: Path, port: int) -> None:
        self.command, self.folder, self.port = list(map(str, command)), folder, port
        folder.mkdir(parents=True, exist_ok=True)

    def start(self, detached: bool = False) -> "Server":
        if is_listening(self.port):
            raise RuntimeError(f"port {self.port} is in use")
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=detached
            )
        deadline = time.monotonic() + 120
        while not is_listening(self.port):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                raise RuntimeError(f"{self.command[0]} did not start:\n{(self.folder / 'log').read_text()[-2000:]}")
            time.sleep(0.1)
        return self

    def stop(self, how: signal.Signals = signal.SIGKILL) -> None:
        self.process.send_signal(how)
        self.process.wait(60)


def redis_server(folder: Path, port: int, *more: object) -> Server:
    settings = [
        "--bind",
        "127.0.0.1",
        "--dir",
        folder,
        "--appendonly",
        "yes",
        "--save",
        "",
        "--maxmemory-policy",
        "noeviction",
    ]
    return Server([program("redis-server"), "--port", port, *settings, *more], folder, port)


class ReplicatedRedis:
    """A primary, its replica and three sentinels. Each keeps its role in its own file, so it can be started again.

    With `certificate`, a PEM file that also holds the key, all of them speak only TLS.
    """

    NAME = "wakeline"

    def __init__(
        self,
        folder: Path,
        down_after_s: float = 2.0,
        password: str | None = None,
        sentinel_password: str | None = None,
        certificate: Path | None = None,
    ) -> None:
        self._folder, self._certificate = folder, certificate
        self._password, self._sentinel_password = password, sentinel_password
        stored = ["appendonly yes", 'save ""', "maxmemory-policy noeviction", "repl-diskless-sync-delay 0"]
        stored += [f"requirepass {password}", f"masterauth {password}"] if password else []
        first = self._server("redis-1", stored)
        self.servers = [first, self._server("redis-2", [*stored, f"replicaof 127.0.0.1 {first.port}"])]
        watching = [
            f"sentinel monitor {self.NAME} 127.0.0.1 {first.port} 2",
            f"sentinel down-after-milliseconds {self.NAME} {down_after_s * 1000:.0f}",
            f"sentinel failover-timeout {self.NAME} 3000",  # after a split vote they wait twice this
            *([f"sentinel auth-pass {self.NAME} {password}"] if password else []),
            *([f"requirepass {sentinel_password}"] if sentinel_password else []),
        ]
        self.sentinels = [self._server(f"sentinel-{number}", watching, "--sentinel") for number in (1, 2, 3)]
        hosts = ",".join(f"127.0.0.1:{sentinel.port}" for sentinel in self.sentinels)
        self.url = f"redis+sentinel://{hosts}/{self.NAME}"
        if certificate:
            self.url = f"rediss+sentinel://{hosts}/{self.NAME}?ssl_ca_certs={certificate}"

    def _server(self, name: str, settings: Sequence[str], *flags: str) -> Server:
        folder, port = self._folder / name, free_port()
        server = Server([program("redis-server"), folder / "redis.conf", *flags], folder, port)
        listening = [f"port {port}"]
        if self._certificate:
            listening = ["port 0", f"tls-port {port}", "tls-replication yes", "tls-auth-clients no"]
            listening += [f"tls-{part}-file {self._certificate}" for part in ("cert", "key", "ca-cert")]
        (folder / "redis.conf").write_text("\n".join(["bind 127.0.0.1", f"dir {folder}", *listening, *settings, ""]))
        return server

    def client(self, server: Server) -> Any:
        """Of that one server, whatever its role."""
        password = self._sentinel_password if server in self.sentinels else self._password
        tls = {"ssl": True, "ssl_ca_certs": str(self._certificate)} if self._certificate else {}
        return redis.Redis("127.0.0.1", server.port, password=password, socket_timeout=1, retry=None, **tls)

    def primary(self) -> Server | None:
        """The one that most sentinels name."""
        ports = []
        for sentinel in self.sentinels:
            with suppress(redis.RedisError):
                ports.append(self.client(sentinel).sentinel_master(self.NAME)["port"])
        return next((server for server in self.servers if ports.count(server.port) >= 2), None)

    def can_fail_over(self) -> bool:
        """All five answer, and each sentinel knows the others and a replica that is in step."""
        try:
            roles = [self.client(server).info("replication") for server in self.servers]
            views = [
                (each.sentinel_master(self.NAME), each.sentinel_slaves(self.NAME))
                for each in map(self.client, self.sentinels)
            ]
        except redis.RedisError:
            return False
        return {role.get("master_link_status") for role in roles} == {None, "up"} and all(
            (primary["flags"], primary["num-other-sentinels"]) == ("master", 2)
            and [(replica["flags"], replica.get("master-link-status")) for replica in replicas] == [("slave", "ok")]
            for primary, replicas in views
        )

    def _await(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + 120
        while not condition():
            if time.monotonic() > deadline:
                self.stop()
                raise RuntimeError(f"Redis and its sentinels did not find each other; see {self._folder}")
            time.sleep(0.1)

    def start(self) -> "ReplicatedRedis":
        for server in self.servers:
            server.start()
        # A sentinel looks for replicas as it starts, and then only every ten seconds.
        self._await(lambda: self.client(self.servers[1]).info("replication")["master_link_status"] == "up")
        for sentinel in self.sentinels:
            sentinel.start()
        self._await(self.can_fail_over)
        return self

    def stop(self) -> None:
        for server in (*self.sentinels, *self.servers):
            if hasattr(server, "process"):
                server.stop()


def kafka_server(
    folder: Path, port: int, secure_port: int | None = None, more: Mapping[str, object] | None = None
) -> Server:
    """One KRaft node. With `secure_port`, it also listens there with SASL over TLS, as `more` sets out."""
    controller = free_port()
    listeners = f"PLAINTEXT://127.0.0.1:{port}" + (f",SASL_SSL://127.0.0.1:{secure_port}" if secure_port else "")
    settings = {
        **{"process.roles": "broker,controller", "node.id": 1, "log.dirs": folder / "data"},
        **{"listeners": f"{listeners},CONTROLLER://127.0.0.1:{controller}", "advertised.listeners": listeners},
        "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT",
        **{"controller.listener.names": "CONTROLLER", "controller.quorum.voters": f"1@127.0.0.1:{controller}"},
        **{
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
            "auto.create.topics.enable": "false",
        },
        **{
            "group.initial.rebalance.delay.ms": 0,
            "group.min.session.timeout.ms": 1000,
            "broker.session.timeout.ms": 3000,
        },
        **{"broker.heartbeat.interval.ms": 500, **(more or {})},
    }
    java = [program("java"), "-Xmx1g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", kafka_classpath()]
    server, path = (
        Server([*java, "kafka.Kafka", folder / "server.properties"], folder, port),
        folder / "server.properties",
    )
    path.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
    if not (folder / "data" / "meta.properties").exists():
        cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        formatting = [*java, "kafka.tools.StorageTool", "format", f"--cluster-id={cluster}", "--config", str(path)]
        subprocess.run(formatting, check=True, capture_output=True)
    return server


def _running(name: str) -> int | None:
    """The server's process, if that number has not since gone to another."""
    path = HOME / name / "pid"
    if not path.exists():
        return None
    listed = subprocess.run(["ps", "-ww", "-o", "command=", "-p", path.read_text()], capture_output=True, text=True)
    return int(path.read_text()) if name in listed.stdout else None


def start() -> None:
    for name, make, port in (("kafka", kafka_server, 9092), ("redis", redis_server, 6379)):
        if not _running(name):
            (HOME / name / "pid").parent.mkdir(parents=True, exist_ok=True)
            (HOME / name / "pid").write_text(str(make(HOME / name, port).start(detached=True).process.pid))  # type: ignore[operator]
        print(f"{name} is on 127.0.0.1:{port}")


def stop() -> None:
    for name in ("kafka", "redis"):
        if pid := _running(name):
            os.kill(pid, signal.SIGTERM)
            while _running(name):
                time.sleep(0.2)
            print(f"{name} has stopped")


if __name__ == "__main__":
    try:
        {"tools": install_all, "start": start, "stop": stop}[sys.argv[1]]()
    except (RuntimeError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))
