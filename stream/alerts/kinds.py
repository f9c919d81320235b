"""What compiled code knows of a kind of alert, of an episode, and of a change to one."""

from typing import Annotated, NamedTuple

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.records import Record, f4, f8, i8, u1, u4, u8
from wakeline.stream.log.records import Identity, Motion, Particulars

SEVERITIES = ("info", "warning", "critical")
INFO, WARNING, CRITICAL = range(len(SEVERITIES))
RAISED, UPDATED, CLEARED = range(3)
# Why an episode is cleared. The last two are a lapse and an end while the feed is not heard.
LAPSED, OUTGROWN, VESSEL_LOST, FEED_ENDED, CONTACT_LOST, FEED_LOST = range(6)
# Kinds that share a story tell of one event, and so make one episode. Any other kind is a story by itself.
ALONE, MOTION, IDENTITY = 0, 64, 65
FIRST_KIND_REASON = 128  # a track's reason is a learned one below this, or this plus a kind's code
ID_BYTES = 10
EVIDENCE_BYTES = 512


class Kind(NamedTuple):
    code: int  # under 64. Stored state holds it, so it is never changed or used again
    story: int = ALONE
    hold_s: float = 1800.0  # how long its episode outlasts the last finding
    stands: bool = False  # however long the next fix takes, the hold starts only at one that does not repeat it
    learned: bool = False  # it says that something is odd, and a kind that can name the oddity is news after it
    most_rank: float = np.inf  # of what it adds to its track's score
    lifted: bool = True  # by a grade, for a vessel on the watch list
    of_area: bool = False  # it is told under one vessel, but is not that vessel's alone
    most_open: int = 8  # episodes of its story that one vessel can have


class Episode(Record):
    id: Annotated[Table, "u1", ID_BYTES]
    story: u1
    subject: u4  # the other vessel, or the zone's rule; 0 if there is none
    track: i8  # in which it was raised
    since: f8
    until: f8
    standing: bool
    standing_hold_s: f4
    events: u4
    told: f8  # the time of the last of them
    related: u8  # a bit for the code of each kind found
    kind: u1
    severity: u1


class Event(Identity, Particulars, Motion):
    row: i8  # of the batch, which brought it about
    mmsi: u4
    slot: u1
    craft: u1
    time: f8
    fix_time: f8  # of its position and motion
    change: u1
    cause: u1
    episode: Episode
    score: f4
    outside: bool
    evidence: Annotated[Table, "u1", EVIDENCE_BYTES]  # a record of the kind's own class
