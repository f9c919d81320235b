"""What compiled code knows of a kind of alert, of an episode, and of a change to one."""

from typing import Annotated, NamedTuple

import numpy as np

from wakeline.models.arrays import Table
from wakeline.models.records import Record, f4, f8, i8, u1, u4, u8
from wakeline.stream.log.records import Motion, Particulars

SEVERITIES = ("info", "warning", "critical")
INFO, WARNING, CRITICAL = range(len(SEVERITIES))
RAISED, UPDATED, CLEARED = range(3)
# Findings of one story make one episode, however many kinds of them a vessel shows.
MOTION, ENCOUNTER, SILENCE, IDENTITY, SHIP_TYPE, ZONE, DISTRESS = range(STORIES := 7)
FIRST_KIND_REASON = 128  # a track's reason is a learned one below this, or this plus a kind's code
EVIDENCE_BYTES = 512


class Kind(NamedTuple):
    code: int  # under 64. Stored state holds it, so it is never changed or used again
    story: int
    hold_s: float = 1800.0  # how long its episode outlasts the last finding
    learned: bool = False  # it says that something is odd, and a kind that can name the oddity is news after it
    most_rank: float = np.inf  # of what it adds to its track's score


class Episode(Record):
    until: f8  # 0 while it is not open
    since: f8
    number: u4
    subject: u4  # the other vessel, or the zone's rule
    related: u8  # a bit for each kind's code
    kind: u1
    severity: u1


class Event(Particulars, Motion):
    row: i8  # of the batch, which brought it about
    mmsi: u4
    track: i8
    time: f8
    change: u1
    number: u4
    episode: Episode
    score: f4
    outside: bool
    evidence: Annotated[Table, "u1", EVIDENCE_BYTES]  # a record of the kind's own class
