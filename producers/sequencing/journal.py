"""The entries that the picture of `run` has taken since it was last stored, in a file that outlasts a kill."""

import logging
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from wakeline.producers.sequencing.entries import Numbered, decode_entries
from wakeline.stream.log.wire import UnreadableBatch

logger = logging.getLogger(__name__)


class Journal:
    """One process at a time uses a file. It first takes what was left there, and then calls `clear`."""

    def __init__(self, path: Path) -> None:
        self._path, self._size, self._is_whole = path, 0, True

    @cached_property
    def _file(self) -> int:
        """Opened when it is first needed, since on a full disk that may fail too."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        return os.open(self._path, os.O_WRONLY | os.O_CREAT, 0o644)

    def left(self) -> Iterator[Numbered]:
        data = self._path.read_bytes() if self._path.exists() else b""
        self._size = len(data)
        try:
            yield from decode_entries(data) if data else ()
        except UnreadableBatch:
            logger.warning("A part of %s was left unfinished, and is passed over", self._path)

    def add(self, numbered: Numbered) -> None:
        """On a full disk, which the store tells of, it is left out. The next is written over any part of it."""
        data, written = numbered.encode(), 0
        with suppress(OSError):
            written = os.pwrite(self._file, data, self._size)
        if written == len(data):
            self._size += written
        else:
            self._is_whole = False

    def sync(self) -> bool:
        """True if all that was added is on the disk."""
        with suppress(OSError):
            os.fsync(self._file)
            return self._is_whole
        return False

    def clear(self) -> None:
        with suppress(OSError):
            os.ftruncate(self._file, 0)
            self._size, self._is_whole = 0, True

    def close(self) -> None:
        if "_file" in vars(self):
            os.close(self._file)
