"""What compiled code knows of a kind of alert, of a finding, of an episode, and of a change to one."""

from typing import Annotated, NamedTuple

from wakeline.base.codes import Code
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.records import Record, f4, f8, i8, u1, u2, u4, u8
from wakeline.stream.log.records import Identity, Motion, Particulars

SEVERITIES = ("info", "warning", "critical")


class Severity(Code):
    INFO = 0
    WARNING = 1
    CRITICAL = 2


class EpisodeChange(Code):
    RAISED = 0
    UPDATED = 1
    CLEARED = 2


# Why an episode is raised or updated. MORE asks nothing new of an officer who has seen the episode.
NEWS = ("found", "worse", "more", "not-heard", "heard")


class News(Code):
    FOUND = 0
    WORSE = 1
    MORE = 2
    NOT_HEARD = 3
    HEARD = 4


# Why it, or the finding that named it, has ended. CONTACT_LOST and FEED_LOST come while the feed is not heard.
class Ending(Code):
    LAPSED = 8
    OUTGROWN = 9
    VESSEL_LOST = 10
    FEED_ENDED = 11
    CONTACT_LOST = 12
    FEED_LOST = 13
    UNHEARD = 14
    CROWDED_OUT = 15
    RESUMED = 16
    CANCELLED = 17


# Kinds that share a story tell of one event, and so make one episode. Any other kind is a story by itself.
ALONE, MOTION, IDENTITY = 0, 64, 65
MOST_KINDS = MOST_EXCUSES = 64
FIRST_KIND_REASON = 128  # a track's reason is a learned one below this, or this plus a kind's code
ID_BYTES = 10
EVIDENCE_BYTES = 512
_MOST_IN_STORY = 16


class Kind(NamedTuple):
    code: int  # under MOST_KINDS. Stored state holds it, so it is never changed or used again
    gravity: int  # of findings of one severity, the one with the most names the episode, and is the last to go
    story: int = ALONE
    hold_s: float = 1800.0  # how long a finding outlasts the last time that it was made
    stands: bool = False  # through any silence: the hold starts only at a fix that does not repeat it
    spoken: bool = False  # any word from the vessel bears on it, wherever that puts her
    learned: bool = False  # it says that something is odd, and not what
    follows: bool = False  # a greater measure is only more of the same
    by_size: bool = False  # it is critical only for a large vessel
    ranks: bool = True  # it adds to its track's score
    lifted: bool = True  # by a grade, for a vessel on the watch list
    of_pair: bool = False  # its subject is the other vessel, which is the report's `nearest`
    of_area: bool = False  # it is told under one vessel, but is not that vessel's alone


class Found(Record):
    """What a behaviour has just found, on its way to be judged."""

    kind: u1
    gravity: u1
    severity: u1  # if nothing excuses it
    subject: u4  # the other vessel, or the zone's rule; 0 if there is none
    since: f8
    stands: bool
    sustains: bool  # it only keeps an earlier finding going, and has no evidence
    resumes: bool  # it says that the vessel is on passage again, which ends its story
    cancels: bool  # it says that the vessel has taken back what it reported
    glaring: bool  # its evidence outweighs those excuses that ask about this
    grave: bool  # it would matter anywhere
    everyday: bool  # ships do the like on every passage
    measure: f8  # how bad it is
    step: f8  # so much more than was told is news; 0 if nothing is
    patience_s: f4  # and waits so long after the last telling
    ground: u1  # the excuse's ground that is being tried
    routine: u2  # the number of the one that excuses it, from 1
    evidence: Annotated[Table, "u1", EVIDENCE_BYTES]  # a record of the kind's own class


class _Filed(Record):
    """A story and subject have one episode for their notes, and one for what is graver."""

    story: u1
    subject: u4
    severity: u1
    kind: u1


class Finding(_Filed):
    found: f8  # when it was last made or sustained
    until: f8
    standing: bool
    excused: u8  # a bit for the code of each excuse that holds
    worst: f8  # measure
    worst_time: f8
    told: f8
    told_worst: f8


class Episode(_Filed):
    """It has the kind of its gravest finding, and the highest severity that any has had."""

    id: Annotated[Table, "u1", ID_BYTES]
    track: i8  # in which it was raised
    since: f8
    events: u4
    related: u8  # a bit for the code of each kind found
    unheard: bool  # its last event said so
    silences: u1  # that it has told of


class Event(Identity, Particulars, Motion):
    row: i8  # of the batch, which brought it about
    mmsi: u4
    slot: u1
    craft: u1
    size: u1
    time: f8
    fix_time: f8  # of its position and motion
    heard: f8
    in_doubt: bool  # the report that brought it about has no position that is believed
    change: u1
    cause: u1
    episode: Episode
    finding: Finding  # that it tells of
    standing: Annotated[Table, "u1", _MOST_IN_STORY]  # the kinds of all its findings, gravest first
    findings: u1
    excused: u8
    routine: u2
    score: f4
    outside: bool
    evidence: Annotated[Table, "u1", EVIDENCE_BYTES]
