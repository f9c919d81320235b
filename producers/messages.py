"""What every reader gives: decoded messages, in chunks, and a count of what was dropped."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from wakeline.stream.records import MOTION, NO_STATUS, PARTICULARS, Table

POSITION = 0  # of a vessel; from an archive it may carry the vessel's particulars too
STATIC = 1
BEACON = 2  # status 14 means that it is active; it may have no position
BASE_STATION = 3
AID = 4
AIRCRAFT = 5

REORDER_S = 3.0  # how long a report waits for earlier ones that are still on their way

MESSAGE = np.dtype(
    [
        ("kind", "u1"),
        ("time", "<f8"),  # seconds since 1970, UTC; NaN if unknown, like every float here
        ("mmsi", "<u4"),
        *MOTION,
        ("status", "u1"),
        ("coarse", "?"),  # message type 27
        *PARTICULARS,
    ]
)


def blank_messages(count: int) -> Table:
    """Position messages in which everything is unknown."""
    messages = np.zeros(count, MESSAGE)
    for name in ("time", "lat", "lon", "sog", "cog", "heading"):
        messages[name] = np.nan
    messages["status"] = NO_STATUS
    return messages


@dataclass
class Chunk:
    feed: str  # each live source is a feed; all the files of one command are one
    messages: Table
    live: bool = False
    quiet: bool = False  # nothing has arrived for REORDER_S, so nothing earlier is on its way
    ended: bool = False


@dataclass
class Tally:
    read: Counter[str] = field(default_factory=Counter)  # lines or rows, by feed
    dropped: Counter[str] = field(default_factory=Counter)  # by reason

    def __str__(self) -> str:
        dropped = +self.dropped
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in sorted(dropped.items()))
        return f"read {self.read.total():,}, dropped {dropped.total():,}" + (f" ({reasons})" if reasons else "")
