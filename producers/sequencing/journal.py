"""What has been heard live and is not yet stored, in files that outlast a kill.

A file lives for a second or so and is never synced, so it seldom reaches the disk at all.
"""

import itertools
import logging
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.records import restored
from wakeline.producers.messages import Chunk, Message, Tally
from wakeline.producers.sequencing.live_order import HeldBack, released_at_once
from wakeline.stream.log.migration import up_to_date

logger = logging.getLogger(__name__)

VERSION = 2


class Journal:
    """One process at a time uses a folder. It first stores what was left there, and then calls `clear`."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._numbers = folder, itertools.count()
        self._held: dict[str, Path] = {}
        self._logs: list[Path] = []

    def _write(self, kind: str, number: int, **arrays: Any) -> Path | None:
        """None on a full disk, which the store tells of."""
        path = self._folder / f"{number:012}.{kind}"
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as file:
                np.savez(file, allow_pickle=False, version=VERSION, **arrays)
        except OSError:
            with suppress(OSError):
                path.unlink()
            return None
        return path

    def _read(self, kind: str) -> Iterator[tuple[int, Mapping[str, Table]]]:
        for path in sorted(self._folder.glob(f"*.{kind}")):
            try:
                with path.open("rb") as file:
                    arrays = dict(np.load(file, allow_pickle=False))
            except (OSError, ValueError, EOFError, BadZipFile):
                logger.warning("%s was left unfinished, and is passed over", path)
                continue
            if arrays["version"] > VERSION:
                raise WakelineError(f"{path} has format {arrays['version']}, which needs a newer Wakeline")
            yield int(path.stem), arrays

    def keep_held(self, held: HeldBack) -> None:
        """In place of what this feed held back before."""
        earlier = self._held.get(held.feed)
        if not len(held.messages):
            self._held.pop(held.feed, None)
        elif path := self._write("held", next(self._numbers), **held._asdict()):
            self._held[held.feed] = path
        else:
            return
        if earlier:
            earlier.unlink(missing_ok=True)

    def left_held(self, tally: Tally) -> list[Chunk]:
        """For the sequencer: what a clean stop would have released."""
        latest = {str(arrays["feed"]): arrays for _, arrays in self._read("held")}
        return [
            released_at_once(
                HeldBack(feed, restored(each["messages"], Message), float(each["now"]), float(each["arrival"])), tally
            )
            for feed, each in latest.items()
        ]

    def keep_log(self, number: int, log: Table) -> None:
        """For a store that commits only now and then, and notes with each commit the last number that it has."""
        if path := self._write("log", number, log=log):
            self._logs.append(path)

    def left_logs(self, after: int) -> list[tuple[int, Table]]:
        return [(number, up_to_date(arrays["log"])) for number, arrays in self._read("log") if number > after]

    @property
    def has_logs(self) -> bool:
        return bool(self._logs)

    def forget_logs(self) -> None:
        while self._logs:
            self._logs.pop().unlink(missing_ok=True)

    def clear(self) -> None:
        for path in (*self._folder.glob("*.log"), *self._folder.glob("*.held")):
            path.unlink()
