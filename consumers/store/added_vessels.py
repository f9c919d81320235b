"""The vessels that operators have put on the watch list from the console, beside those of `--watch-list`."""

import json
import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import redis

from wakeline.base.clients.redis import replicated
from wakeline.base.errors import WakelineError
from wakeline.consumers.store.damage import read_or_discard, set_aside
from wakeline.consumers.store.folders import sync
from wakeline.models.files import replace_file
from wakeline.stream.policy import Policy
from wakeline.stream.watch_list import Entry, WatchList

logger = logging.getLogger(__name__)

VERSION = 1
FILE = "watch-list.json"
_SWAP = "return (redis.call('GET', KEYS[1]) or '') == ARGV[1] and redis.call('SET', KEYS[1], ARGV[2])"
Listed = list[dict[str, Any]]  # each has mmsi, name, note, operator and time


def _decoded(content: bytes | None) -> Listed:
    try:
        stored: Any = {"version": VERSION, "vessels": []} if content is None else json.loads(content)
        if stored["version"] > VERSION:
            raise WakelineError(f"the console's watch list has format {stored['version']}: it needs a newer Wakeline")
        if not all(isinstance(each["mmsi"], int) and "note" in each for each in stored["vessels"]):
            raise ValueError("an entry is incomplete")
        return stored["vessels"]
    except (ValueError, LookupError, TypeError) as error:
        raise WakelineError(f"the console's watch list ({FILE}, or in Redis) is damaged: {error!r}") from error


class AddedVessels(ABC):
    @abstractmethod
    def _read(self) -> bytes | None: ...

    @abstractmethod
    def _rewrite(self, change: Callable[[bytes | None], bytes]) -> None: ...

    def all(self) -> Listed:
        return _decoded(self._read())

    def put(self, mmsi: int, facts: dict[str, Any] | None) -> None:
        """With no facts, takes it off."""

        def change(content: bytes | None) -> bytes:
            vessels = [each for each in _decoded(content) if each["mmsi"] != mmsi]
            added = [] if facts is None else [{"mmsi": mmsi, **facts}]
            return json.dumps({"version": VERSION, "vessels": vessels + added}).encode()

        self._rewrite(change)

    def joined_to(self, policy: Policy) -> Policy:
        """The policy, with these vessels on its watch list now and as they change."""
        given, added = policy.watch_list, self.all()

        def both() -> WatchList:
            return WatchList((*given.entries, *(Entry(each["mmsi"], note=each["note"]) for each in added)))

        def changed() -> WatchList | None:
            nonlocal given, added
            try:
                now_added = self.all()
            except (redis.RedisError, OSError, WakelineError) as error:
                logger.debug("Keeping the console's watch list as it was: %s", error)
                now_added = added
            now_given = policy.changed_watch_list()
            if now_given is None and now_added == added:
                return None
            given, added = now_given or given, now_added
            return both()

        return replace(policy, watch_list=both(), changed_watch_list=changed)


class AddedInFolder(AddedVessels):
    def __init__(self, folder: Path) -> None:
        self._path, self._lock = folder / FILE, threading.RLock()

    def _read(self) -> bytes | None:
        def sound() -> bytes | None:
            _decoded(content := self._path.read_bytes() if self._path.exists() else None)
            return content

        with self._lock:
            return read_or_discard(sound, partial(set_aside, self._path))

    def _rewrite(self, change: Callable[[bytes | None], bytes]) -> None:
        with self._lock:
            replace_file(self._path, change(self._read()))
            sync(self._path.parent)


class AddedInRedis(AddedVessels):
    """One list for all of a cluster's consoles and workers."""

    def __init__(self, client: Any, prefix: str) -> None:
        self._redis, self._key = client, f"{prefix}:watch-list"

    def _read(self) -> bytes | None:
        return self._redis.get(self._key)

    def _rewrite(self, change: Callable[[bytes | None], bytes]) -> None:
        while True:
            before = self._read()
            if replicated(self._redis, "EVAL", _SWAP, 1, self._key, before or b"", change(before)):
                return
