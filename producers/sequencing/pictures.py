"""A cluster's pictures: the live one, and one for each recording that is being ingested."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np

from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table, joined, take
from wakeline.producers.feed_status import FeedStatus
from wakeline.producers.messages import Chunk, Tally
from wakeline.producers.sequencing.entries import Entry, Numbered, Observation
from wakeline.producers.sequencing.lost_contact import GIVEN_UP_S
from wakeline.producers.sequencing.ordering import no_messages
from wakeline.producers.sequencing.packing import compressed, flattened, unpack
from wakeline.producers.sequencing.sequencer import Sequencer, SequencerState
from wakeline.producers.weather import Weather
from wakeline.stream.log.feeds import FILES
from wakeline.stream.log.records import REPORT

VERSION = 1
MOST_RECORDINGS = 64
_VERSION_BYTES = 2
_LIVE = 0  # in place of the process that sends a recording
_KEPT_OBSERVATIONS, _REMEMBERED_INGESTS = 256, 4096
_ROW_BITS = 20


@dataclass
class _Picture:
    number: int = 0  # of a recording's feed
    logged: float = 0.0  # its latest entry
    weather: Annotated[Table, Observation] = field(default_factory=lambda: Observation.table(0))
    sequencer: SequencerState = field(default_factory=SequencerState)

    def add_weather(self, observations: Table, log: Table) -> None:
        """The latest to come are kept."""
        if len(observations):
            others = take(self.weather, ~np.isin(self.weather["time"], observations["time"]))
            self.weather = joined([others[-_KEPT_OBSERVATIONS:], observations], Observation.dtype)
        if len(self.weather) and len(log):
            ordered = take(self.weather, np.argsort(self.weather["time"], kind="stable"))
            log["weather"] = Weather("", ordered["time"], ordered["values"], Tally(muted=True)).at(log["time"])


@dataclass
class _State:
    pictures: dict[int, _Picture] = field(default_factory=dict)
    senders: dict[int, int] = field(default_factory=dict)  # the last sequence number taken from each
    next_row: int = 0


class Pictures:
    """The same entries, logged at the same times, give the same rows under the same numbers, across any restore."""

    def __init__(self, tally: Tally, status: FeedStatus, stored: bytes | None = None) -> None:
        self._tally, self._status, self._state = tally, status, _State()
        self._sequencers: dict[int, Sequencer] = {}
        if stored:
            if (version := int.from_bytes(stored[:_VERSION_BYTES], "little")) > VERSION:
                raise WakelineError(f"the stored picture has format {version}, which needs a newer Wakeline")
            self._state = unpack(_State, stored[_VERSION_BYTES:])
            for key, picture in self._state.pictures.items():
                self._sequencer(key).restore(picture.sequencer)
                picture.sequencer.register = {}

    def _sequencer(self, key: int) -> Sequencer:
        if key not in self._sequencers:
            self._sequencers[key] = Sequencer(self._tally, status=self._status if key == _LIVE else None)
        return self._sequencers[key]

    def _is_new(self, sender: int, sequence: int) -> bool:
        senders = self._state.senders
        last = senders.pop(sender, -1)
        senders[sender] = max(last, sequence)
        if len(senders) > _REMEMBERED_INGESTS:
            del senders[next(iter(senders))]
        return sequence > last

    def _push(self, key: int, entry: Entry, logged: float) -> Table:
        picture = self._state.pictures.get(key) or self._state.pictures.setdefault(key, _Picture(entry.number))
        picture.logged, sequencer = logged, self._sequencer(key)
        if not entry.feed:
            sequencer.adopt(entry.register, entry.heard)
            return np.empty(0, REPORT)
        picture.add_weather(entry.weather, log := sequencer.push(entry.chunk, entry.ingest, logged))
        if entry.ended and key != _LIVE:
            del self._state.pictures[key], self._sequencers[key]
        return log

    def _end_abandoned(self, logged: float) -> list[Table]:
        """Nothing else would end the tracks of a recording whose ingest was killed."""
        recordings = sorted((each.logged, key) for key, each in self._state.pictures.items() if key != _LIVE)
        excess, logs = len(recordings) - MOST_RECORDINGS, []
        for place, (then, key) in enumerate(recordings):
            if place < excess or logged - then >= GIVEN_UP_S:
                self._tally.cut["recordings"] += place < excess
                last = Chunk(FILES, no_messages(), ended=True, number=self._state.pictures[key].number)
                logs.append(self._push(key, Entry.of(last), logged))
        return logs

    def take(self, numbered: Numbered, logged: float) -> tuple[Table, Table]:
        """The rows that an entry adds to the log, and their numbers.

        Those rise, and follow from `logged`, so they go on rising even if all state or the log's end has been lost.
        """
        sender, sequence, entry = numbered
        logs = []
        if self._is_new(sender, sequence):
            logs = [self._push(sender if entry.feed and not entry.live else _LIVE, entry, logged)]
            logs += self._end_abandoned(logged)
        log = logs[0] if len(logs) == 1 else joined(logs, REPORT)
        first = max(self._state.next_row, round(logged * 1000) << _ROW_BITS)
        self._state.next_row = first + len(log)
        return log, np.arange(first, first + len(log), dtype=np.int64)

    def number_beyond(self, row: int) -> None:
        self._state.next_row = max(self._state.next_row, row + 1)

    def freeze(self) -> Callable[[], bytes]:
        """Takes a copy now. What it gives does the slow work of packing that, on any thread."""
        for key, picture in self._state.pictures.items():
            picture.sequencer = self._sequencers[key].snapshot()
        flat = flattened(self._state)
        return lambda: VERSION.to_bytes(_VERSION_BYTES, "little") + compressed(flat)


def logged_at(row: int) -> float:
    """No earlier than this, the entry was logged that gave the row of this number."""
    return (row >> _ROW_BITS) / 1000
