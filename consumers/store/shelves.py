"""Where a small document lies: in a state folder, or in Redis. Several processes may rewrite it."""

import fcntl
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from wakeline.base.clients.redis import replicated
from wakeline.consumers.store.damage import set_aside
from wakeline.consumers.store.folders import opened
from wakeline.models.files import replace_file

_SWAP = "return (redis.call('GET', KEYS[1]) or '') == ARGV[1] and redis.call('SET', KEYS[1], ARGV[2])"
Change = Callable[[bytes | None], bytes]


class Shelf(Protocol):
    def read(self) -> bytes | None: ...

    def rewrite(self, change: Change) -> None:
        """With no other write between the reading and the writing. `change` may be called more than once."""

    def discard(self, cause: Exception) -> None: ...


class InFolder:
    def __init__(self, path: Path, mode: int = 0o666, owner: bool = True) -> None:
        self._path, self._mode, self._owner = path, mode, owner

    def read(self) -> bytes | None:
        try:
            return self._path.read_bytes()
        except FileNotFoundError:
            return None

    def rewrite(self, change: Change) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with opened(self._path.parent) as folder:
            fcntl.flock(folder, fcntl.LOCK_EX)
            replace_file(self._path, change(self.read()), self._mode)
            os.fsync(folder)

    def discard(self, cause: Exception) -> None:
        if not self._owner:
            raise cause
        set_aside(self._path, cause)


class InRedis:
    def __init__(self, client: Any, key: str) -> None:
        self._redis, self._key = client, key

    def read(self) -> bytes | None:
        return self._redis.get(self._key)

    def rewrite(self, change: Change) -> None:
        while True:
            before = self.read()
            if replicated(self._redis, "EVAL", _SWAP, 1, self._key, before or b"", change(before)):
                return

    def discard(self, cause: Exception) -> None:
        self._redis.rename(self._key, f"{self._key}:damaged")
