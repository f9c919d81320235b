"""What the picture reads, as bytes: the records on `wakeline.messages`, the spool, and the journal of `run`."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated, NamedTuple

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.records import Record, f8
from wakeline.producers.messages import Chunk, MessageKind
from wakeline.producers.sequencing.lost_contact import Heard
from wakeline.producers.sequencing.ordering import Messages, no_messages
from wakeline.producers.sequencing.packing import pack, unpack
from wakeline.stream.log.records import WEATHER, RowKind
from wakeline.stream.log.wire import NewerBatch, UnreadableBatch

VERSION = 1
MOST_MESSAGES = 4000  # in an entry, which then fits Kafka's default limit for a record however badly it compresses
_MAGIC = b"WKLM"
_HEADER = struct.Struct("<4sHQQI")
_MOST_BYTES = 1 << 26
_CHUNK_FIELDS = ("feed", "messages", "live", "quiet", "ended", "arrival", "untimed", "stopping", "number")


class Observation(Record):
    time: f8
    values: Annotated[Table, "<f4", len(WEATHER)]


@dataclass
class Entry:
    """A chunk, with all that the picture needs to know of where it came from."""

    feed: str = ""  # none, if it only hands over what an earlier release left
    messages: Messages = field(default_factory=no_messages)
    live: bool = False
    quiet: bool = False
    ended: bool = False
    arrival: float = np.nan
    untimed: bool = False
    stopping: bool = False
    number: int = 0
    ingest: int = 0  # it outlasts a restart
    logged: float = np.nan  # in the journal; Kafka keeps its own
    weather: Annotated[Table, Observation] = field(default_factory=lambda: Observation.table(0))
    register: dict[str, Table] = field(default_factory=dict)
    heard: dict[int, Heard] = field(default_factory=dict)

    @classmethod
    def of(cls, chunk: Chunk) -> "Entry":
        return cls(**{name: getattr(chunk, name) for name in _CHUNK_FIELDS})

    @property
    def chunk(self) -> Chunk:
        return Chunk(**{name: getattr(self, name) for name in _CHUNK_FIELDS})


class Numbered(NamedTuple):
    sender: int  # one process. With `sequence`, it tells an entry that was sent twice
    sequence: int
    entry: Entry

    def encode(self) -> bytes:
        """Any number of these may follow each other."""
        packed = pack(self.entry)
        return _HEADER.pack(_MAGIC, VERSION, self.sender, self.sequence, len(packed)) + packed


def is_entry(data: bytes) -> bool:
    return data.startswith(_MAGIC)


def _is_sound(messages: Table) -> bool:
    """Compiled code does not check its indices, so it must never see what no reader could have given."""
    placed = (np.abs(messages["lat"]) <= 90) & (np.abs(messages["lon"]) <= 180)
    unplaced = np.isnan(messages["lat"]) & (messages["kind"] != RowKind.POSITION)
    timed = (messages["time"] >= 0) & (messages["time"] < 2.0**32)
    return bool((((placed | unplaced) & timed) | (messages["kind"] > MessageKind.STATIC)).all())


def decode_entries(data: bytes) -> Iterator[Numbered]:
    """All that are sound are given before any damage is told of."""
    at, damage = 0, None
    while at < len(data) or not data:
        if len(data) < at + _HEADER.size or not data.startswith(_MAGIC, at):
            raise UnreadableBatch("it is not a batch of Wakeline messages")
        _, version, sender, sequence, size = _HEADER.unpack_from(data, at)
        if version > VERSION:
            raise NewerBatch(f"a batch of messages has format {version}, which needs a newer Wakeline")
        at += _HEADER.size + size
        try:
            entry = unpack(Entry, data[at - size : at], _MOST_BYTES)
            if len(entry.messages) and not _is_sound(entry.messages):
                raise ValueError("a message has an impossible time or place")
        except ValueError as error:
            damage = error
        else:
            yield Numbered(sender, sequence, entry)
    if damage:
        raise UnreadableBatch(f"it is damaged: {damage}")


class Pulse:
    """A feed gives many empty chunks a second. The picture needs only enough to know that time has passed."""

    def __init__(self, interval_s: float) -> None:
        self._interval_s = interval_s
        self._last: dict[str, tuple[float, bool]] = {}

    def is_needed(self, chunk: Chunk, now: float) -> bool:
        then, quiet = self._last.get(chunk.feed, (-np.inf, False))
        if needed := len(chunk.messages) or chunk.is_final or chunk.quiet > quiet or now - then >= self._interval_s:
            self._last[chunk.feed] = now, chunk.quiet
        return bool(needed)
