"""The picture of `run`. Its state is stored now and then, and what it has taken since is in a journal."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table
from wakeline.consumers.store.state_folder import StateFolder
from wakeline.producers.feed_status import FeedStatus
from wakeline.producers.messages import Chunk, Tally
from wakeline.producers.sequencing import register, released
from wakeline.producers.sequencing.entries import Entry, Numbered, Pulse
from wakeline.producers.sequencing.journal import Journal
from wakeline.producers.sequencing.packing import pack, unpack
from wakeline.producers.sequencing.sequencer import MAX_VESSELS, Sequencer, SequencerState
from wakeline.producers.weather import Weather
from wakeline.stream.log.records import REPORT

_STORE_S, _PULSE_S = 120.0, 0.2


class KeptPicture:
    """Live chunks are numbered. The folder's `progress`, which is stored with the tracks, has the last that was scored.

    Files have a picture of their own, which is not stored: a replay reads them from their start.
    """

    def __init__(self, path: Path, folder: StateFolder, tally: Tally, feeds: FeedStatus, weather: Weather | None):
        self._path, self._folder, self._journal = path, folder, Journal(path / "journal" / "entries")
        self._live, self.recording = (Sequencer(tally, weather, status=feeds) for _ in range(2))
        self._pulse, self._stored_at = Pulse(_PULSE_S), time.monotonic()
        self._receipts: list[Callable[[], None]] = []

    def _take_released(self, arrays: dict[str, Table]) -> Iterator[Table]:
        for vessels in released.left_vessels(arrays, MAX_VESSELS):
            self._live.adopt(vessels, {})
        for number, log in released.left_logs(self._path / "journal", self._folder.progress.get("journal", 0)):
            self._folder.progress["journal"] = number
            yield log
        yield from map(self._live.push, released.left_held(self._path / "journal"))
        self._live.adopt({}, released.left_contacts(self._path / "feeds"))

    def recover(self) -> Iterator[Table]:
        """The rows that a killed run had not stored. Score each lot before taking the next, and then call `store`."""
        arrays, progress = dict(self._folder.register() or {}), self._folder.progress
        if "picture" not in arrays:
            yield from self._take_released(arrays)
            return
        if arrays["version"] > register.VERSION:
            raise WakelineError(f"the stored picture has format {arrays['version']}, which needs a newer Wakeline")
        try:
            self._live.restore(unpack(SequencerState, arrays["picture"].tobytes()))
        except ValueError as error:
            self._folder.discard_register(error)
        progress["journal"] = max(progress.get("journal", 0), int(arrays["journal"]))
        for _, number, entry in self._journal.left():
            if number > arrays["journal"]:
                log = self._live.push(entry.chunk, logged=entry.logged)
                if number > progress["journal"]:
                    progress["journal"] = number
                    yield log

    def push(self, chunk: Chunk) -> Table:
        if not chunk.live:
            return self.recording.push(chunk)
        self._receipts += filter(None, [chunk.receipt])
        if not self._pulse.is_needed(chunk, time.monotonic()):
            return np.empty(0, REPORT)
        entry, progress = Entry.of(chunk), self._folder.progress
        entry.logged, progress["journal"] = time.time(), progress.get("journal", 0) + 1
        self._journal.add(Numbered(0, progress["journal"], entry))
        return self._live.push(chunk, logged=entry.logged)

    def drain(self) -> Iterator[Table]:
        """What the live feeds still hold back, without ending their tracks."""
        return map(self.push, self._live.last_chunks())

    def give_receipts(self) -> None:
        """Tells the sources that can give lines again which they need not."""
        if self._receipts and self._journal.sync():
            receipts, self._receipts = self._receipts, []
            for receipt in receipts:
                receipt()

    @property
    def is_due(self) -> bool:
        return time.monotonic() - self._stored_at > _STORE_S

    def store(self) -> None:
        """Only after a checkpoint of the tracks, or after a crash it would take unscored fixes for repeats."""
        self._stored_at, state = time.monotonic(), np.frombuffer(pack(self._live.snapshot()), np.uint8)
        numbers = {"version": register.VERSION, "journal": self._folder.progress.get("journal", 0)}
        arrays = {"picture": state} | {name: np.array(value) for name, value in numbers.items()}
        if not self._folder.save_register(arrays):  # the disk is full, so the journal is still needed
            return
        self._journal.clear()
        released.remove_left(self._path / "journal", "*.log", "*.held")
        released.remove_left(self._path / "feeds", "*.json", "*.new")

    def close(self) -> None:
        self._journal.close()
