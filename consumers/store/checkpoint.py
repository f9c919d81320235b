"""A partition's tracks and offset in Redis, which change together or not at all."""

import json
import secrets
import threading
import zlib
from collections.abc import Mapping
from importlib.resources import files
from itertools import chain
from typing import Any, Literal, NamedTuple

import redis

from wakeline.base.errors import WakelineError
from wakeline.consumers.store.history import History
from wakeline.consumers.store.sent_marks import SentMarks
from wakeline.consumers.store.shared_acts import SharedActs
from wakeline.consumers.store.shared_turns import SharedTurns
from wakeline.consumers.store.shelves import InRedis, Shelf

VERSION = 1
_STATUS_TTL_S = 15


class Checkpoint(NamedTuple):
    owner: str
    offset: int
    senders: dict[str, int]  # the last sequence number taken from each ingest
    tracks: list[bytes]
    stamp: int = 0  # Kafka's timestamp on the record before the offset; 0 if it is not known


class CheckpointStore:
    def __init__(self, client: redis.Redis, prefix: str) -> None:
        self._redis: Any = client
        self.prefix = prefix
        self._take: Any
        self._commit: Any
        self._take, self._commit = (
            self._redis.register_script(files("wakeline.consumers.store").joinpath(name).read_text())
            for name in ("take.lua", "checkpoint.lua")
        )

    def _keys(self, partition: int) -> list[str]:
        return [f"{self.prefix}:{partition}:facts", f"{self.prefix}:{partition}:tracks"]

    def check_layout(self, partitions: int) -> None:
        key = f"{self.prefix}:layout"
        self._redis.set(key, json.dumps({"version": VERSION, "partitions": partitions}), nx=True)
        layout = json.loads(self._redis.get(key))
        if layout["version"] != VERSION:
            raise WakelineError(f"the state in Redis has format {layout['version']}, which needs a newer Wakeline")
        check_partitions(self.prefix, layout["partitions"], partitions)

    def take(self, partition: int, topic_id: str) -> Checkpoint:
        """From now on only this owner can write the partition."""
        owner = secrets.token_hex(8)
        (offset, senders, stamp), tracks = self._take(self._keys(partition), [owner, topic_id])
        return Checkpoint(owner, int(offset), json.loads(senders), tracks, int(stamp or 0))

    def commit(
        self, partition: int, before: Checkpoint, offset: int, changes: Mapping[int, bytes | None]
    ) -> Literal["stored", "taken", "lost"]:
        """Safe to repeat. `taken`: another worker owns the partition. `lost`: Redis has forgotten what it was told."""
        ended = [key for key, state in changes.items() if state is None]
        changed = chain.from_iterable(pair for pair in changes.items() if pair[1] is not None)
        arguments = [before.owner, before.offset, offset, json.dumps(before.senders), before.stamp, len(ended)]
        return self._commit(self._keys(partition), [*arguments, *ended, *changed]).decode()

    def note_rebuild(self, partition: int, unfinished: bool) -> None:
        """So that the next owner finishes it."""
        self._redis.hset(self._keys(partition)[0], "rebuilding", int(unfinished))

    def is_rebuilding(self, partition: int) -> bool:
        return bool(int(self._redis.hget(self._keys(partition)[0], "rebuilding") or 0))

    def announce(self, worker: str, status: Mapping[str, Any]) -> None:
        key = f"{self.prefix}:workers"
        now = self._redis.time()[0]
        self._redis.hset(key, worker, json.dumps({**status, "until": now + _STATUS_TTL_S}))
        for name, text in self._redis.hgetall(key).items():
            if json.loads(text)["until"] < now:
                self._redis.hdel(key, name)

    def workers(self) -> list[dict[str, Any]]:
        now = self._redis.time()[0]
        return [
            status for status in map(json.loads, self._redis.hvals(f"{self.prefix}:workers")) if status["until"] >= now
        ]

    def layers_version(self) -> bytes | None:
        return self._redis.get(f"{self.prefix}:layers-version")

    def share_layers(self, layers: bytes, routes: bytes) -> None:
        parts = {"layers": layers, "routes": routes, "layers-version": zlib.crc32(routes, zlib.crc32(layers))}
        self._redis.mset({f"{self.prefix}:{name}": content for name, content in parts.items()})

    def shelf(self, name: str) -> Shelf:
        return InRedis(self._redis, f"{self.prefix}:{name}")

    def sent_marks(self, alerts_topic_id: str) -> SentMarks:
        return SentMarks(self._redis, self.prefix, alerts_topic_id)

    def turns(self, alerts_topic_id: str, output: str, stop: threading.Event) -> SharedTurns:
        return SharedTurns(self._redis, f"{self.prefix}:outcome:{alerts_topic_id}:{output}:", stop)

    def shared_acts(self, history: History) -> SharedActs:
        return SharedActs(self._redis, self.prefix, history)

    def layers(self) -> list[bytes | None]:
        """And the routes."""
        return list(self._redis.mget(f"{self.prefix}:layers", f"{self.prefix}:routes"))


def check_partitions(prefix: str, before: int, now: int) -> None:
    if before != now:
        raise WakelineError(
            f"{prefix}.reports had {before} partitions and now has {now}, which would part vessels from their tracks; "
            f"start ingest, the workers and the console with a new --prefix, giving ingest --partitions {now}"
        )
