"""What every reader gives: decoded messages, in chunks, and a count of what was dropped."""

import logging
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from wakeline.base.codes import Code
from wakeline.base.seamanship import NO_STATUS
from wakeline.base.toolkit.arrays import Table, only, take
from wakeline.base.toolkit.compiled import compiled, kernel
from wakeline.base.toolkit.record_ops import raw
from wakeline.base.toolkit.records import f8, u1, u4
from wakeline.stream.counts import Counts
from wakeline.stream.log.eta import is_eta
from wakeline.stream.log.mmsi import is_aid, is_aircraft, is_beacon
from wakeline.stream.log.records import TEXTS, Identity, Mark, Motion, Particulars, RowKind

logger = logging.getLogger(__name__)


# Kinds of message besides those that the log has too. From an archive, a position may carry particulars.
class MessageKind(Code):
    STATIC = 16
    BASE_STATION = 17
    RESCUE_AIRCRAFT = 19
    LISTED = 20  # a row of a separate table of particulars, which are joined to the positions
    UNUSED = 253  # `checked` drops these two
    BAD_MMSI = 254


KIND_OF_TYPE = {
    **dict.fromkeys((1, 2, 3, 18, 19, 27), RowKind.POSITION),
    **{
        4: MessageKind.BASE_STATION,
        5: MessageKind.STATIC,
        9: MessageKind.RESCUE_AIRCRAFT,
        12: RowKind.REMARK,
        14: RowKind.REMARK,
        21: RowKind.AID,
        24: MessageKind.STATIC,
        28: RowKind.AID,
    },
}
LAST_TYPE = max(KIND_OF_TYPE)

REORDER_S = 3.0  # how long a report waits for earlier ones that are still on their way
UNNAMED_RECEIVERS = 1 << 31  # while files are read, each stands for the receivers that it does not name
NO_SECOND = 60
DOUBTFUL_SECONDS = 61, 62, 63  # in place of a fix's UTC second: manual input, dead reckoning, inoperative
_LONGEST_M, _WIDEST_M = 500, 125  # nothing afloat is larger; a gateway may fill an unknown size with ones
_DEEPEST_M = 30.0
_MOST_WARNINGS = 100
_IS_FIXED_AID = np.isin(
    np.arange(256), (1, 2, 3, *range(5, 20))
)  # reference points, racons, structures, lights, beacons


class Message(Mark, Identity, Particulars, Motion):
    kind: u1
    time: f8  # seconds since 1970, UTC; NaN if unknown, like every float here
    mmsi: u4
    status: u1 = NO_STATUS
    coarse: u1  # as in a `Report`
    doubtful: bool
    no_fix: bool  # a position report without a position, which is kept as a STATIC one
    second: u1 = NO_SECOND  # of the UTC minute, as the fix itself states it
    receiver: u4  # a digest of its name, below UNNAMED_RECEIVERS; 0 if it is not named


MESSAGE = Message.dtype


def blank_messages(count: int) -> Table:
    """Position messages in which everything is unknown."""
    blank = Message.table(1)
    for name in ("time", "lat", "lon", "sog", "cog", "heading"):
        blank[name] = np.nan
    return take(blank, np.zeros(count, np.intp))


@dataclass
class Chunk:
    feed: str  # each live source is a feed; all the files of one command are one
    messages: Table
    live: bool = False
    quiet: bool = False  # nothing earlier is on its way: the feed has paused, or its times are those of arrival
    ended: bool = False
    arrival: float = np.nan  # by the wall clock
    untimed: bool = False  # its times are those of arrival
    stopping: bool = False  # the process is about to, though the feed goes on
    number: int = 0  # of the feed in the log, if its name does not settle that
    receipt: Callable[[], None] | None = None  # tells the source that its messages are stored

    @property
    def is_final(self) -> bool:
        return self.ended or self.stopping


@dataclass
class Tally(Counts):
    read: Counter[str] = field(default_factory=Counter)  # lines or rows, by feed
    parts: int = 0  # of those, the ones that give no message of their own: a time, or a fragment before the last
    warnings: set[str] = field(default_factory=set)
    muted: bool = False  # it is of a second look at the same data
    cause: str | None = None  # why nothing could be read, if it comes to that

    def drop(self, source: str, reason: str, count: int = 1) -> None:
        """Lines or rows that are dropped as they are read."""
        self.read[source] += count
        self.dropped[reason] += count

    def warn(self, warning: str) -> None:
        """Once."""
        if warning not in self.warnings and not self.muted and len(self.warnings) < _MOST_WARNINGS:
            self.warnings.add(warning)
            logger.warning("%s", warning)

    def warn_of_encoding(self, source: str) -> None:
        self.warn(f"{source} has text that is not UTF-8, so some letters are lost; give --encoding, such as cp1252")

    def move_to(self, other: "Tally") -> None:
        """What a reader has counted."""
        other.read.update(self.read)
        other.dropped.update(self.dropped)
        other.parts, self.parts = other.parts + self.parts, 0
        self.read.clear()
        self.dropped.clear()

    def add_file(self, other: "Tally") -> None:
        self.read["files"] += other.read.total()
        self.dropped.update(other.dropped)
        self.parts += other.parts

    def __str__(self) -> str:
        return f"read {self.read.total():,}, {self.losses()}"


@compiled
def _is_imo(number: int) -> bool:
    total = 0
    for weight in range(2, 8):
        total += weight * (number // 10 ** (weight - 1) % 10)
    return 1_000_000 <= number < 10_000_000 and total % 10 == number % 10


@kernel
def _judge(messages: Table) -> None:
    for message in messages:
        if message.kind == RowKind.POSITION:
            if is_beacon(message.mmsi):
                message.kind = RowKind.BEACON
            elif is_aircraft(message.mmsi):
                message.kind = MessageKind.RESCUE_AIRCRAFT
            elif is_aid(message.mmsi):
                message.kind = RowKind.AID
        if message.kind == RowKind.AID:
            message.off_position &= not _IS_FIXED_AID[message.aid_type]  # some always have the flag set
            message.ship_type, message.second = 0, NO_SECOND  # its position may be an old one, and tells of no clock
        if not 0 <= message.sog < (1022.5 if message.kind == MessageKind.RESCUE_AIRCRAFT else 102.25):
            message.sog = np.nan
        if not 0 <= message.cog < 359.95:
            message.cog = np.nan
        if not 0 <= message.heading < 360:
            message.heading = np.nan
        # Exactly 0, 0 is what a receiver without a fix sends.
        if not (abs(message.lat) <= 90 and abs(message.lon) <= 180) or (message.lat == 0 and message.lon == 0):
            message.lat = message.lon = np.nan
            if message.kind == RowKind.POSITION:
                message.kind, message.no_fix = MessageKind.STATIC, True
        if message.length > _LONGEST_M:
            message.length = 0
        if message.width > _WIDEST_M:
            message.width = 0
        if message.imo and not _is_imo(message.imo):
            message.imo = 0
        if not 0 < message.draught <= _DEEPEST_M:
            message.draught = 0
        if not is_eta(message.eta):
            message.eta = 0
        if not (message.length and message.bow <= message.length and message.port <= message.width):
            message.bow = message.port = 0
        if message.mmsi == 0:
            message.kind = MessageKind.BAD_MMSI


def checked(messages: Table, tally: Tally) -> Table:
    """Tells vessels from other stations, makes "not available" values unknown, and drops what is of no use."""
    kinds = messages["kind"]
    positions = kinds == RowKind.POSITION
    _judge(raw(messages))
    tally.dropped["unused message type"] += int(np.count_nonzero(kinds == MessageKind.UNUSED))
    tally.dropped["no MMSI"] += int(np.count_nonzero(kinds == MessageKind.BAD_MMSI))
    tally.dropped["no position"] += int(np.count_nonzero(positions & (kinds == MessageKind.STATIC)))
    return only(messages, kinds < MessageKind.UNUSED)


def informative(messages: Table) -> Table:
    """Without those that tell only that a vessel has no fix."""
    wanted = ~messages["no_fix"]
    wanted[~wanted] = messages["name"][~wanted] != b""
    return only(messages, wanted)


def are_urgent(messages: Table) -> Table:
    """Which are never held back, or dropped for their times."""
    return (messages["kind"] == RowKind.BEACON) | (messages["kind"] == RowKind.MAYDAY)


def for_engine(messages: Table, tally: Tally) -> Table:
    """Which messages the picture takes. Those of base stations and aircraft are counted as dropped."""
    wanted = np.isin(messages["kind"], (RowKind.POSITION, MessageKind.STATIC, RowKind.BEACON, RowKind.AID, *TEXTS))
    tally.dropped["not a vessel"] += int(np.count_nonzero(~wanted))
    return wanted
