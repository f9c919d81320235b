"""What is remembered of a vessel, besides each behaviour's own state. All are raw values, and start at zero."""

from typing import Annotated

from wakeline.base.codes import Code
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import pointer_to
from wakeline.base.toolkit.records import Record, f4, f8, i1, i4, i8, u1, u2, u4, u8
from wakeline.models.detector.observing import Memory
from wakeline.models.detector.verdict import Oddness
from wakeline.stream.alerts.kinds import Episode, Finding
from wakeline.stream.core.conduct import Conduct, Drifting
from wakeline.stream.log.records import Identity, Motion, Particulars

MAX_TRACKS_PER_MMSI = 16
MAX_FINDINGS = 64  # and so episodes
TRAIL_POINTS = 80
ANGLE_POINTS = 16
SAMPLES = 32
PEAK_MINUTES = 30
# Why a track's fixes are a rival's. The last is for output: a second transmitter's track is believed.
DOUBTS = ("", "wild fix", "mistimed fix", "displaced fix", "second transmitter")


class Doubt(Code):
    BELIEVED = 0
    WILD = 1
    MISTIMED = 2
    DISPLACED = 3
    SECOND = 4


class EpisodeList(Record):
    """Few vessels have any, so it lies apart from the row, in memory that is not taken until it is used."""

    findings: Annotated[Table, Finding, MAX_FINDINGS]
    episodes: Annotated[Table, Episode, MAX_FINDINGS]  # in the order in which they were raised


class Episodes(Record):
    episodes_at: u8  # the address of its list, which the fleet gives it
    open_findings: i1
    open_episodes: i1


_list_at = pointer_to(EpisodeList)


@compiled
def episode_of(track: Episodes, index: int) -> Episode:
    return _list_at(track.episodes_at).episodes[index]


@compiled
def finding_of(track: Episodes, index: int) -> Finding:
    return _list_at(track.episodes_at).findings[index]


class Lasting(Conduct, Episodes):
    """What is kept of a vessel that is lost. The eldest of its rival tracks keeps the episodes of all."""

    born: f8  # when the row was made
    heard: f8  # when any track that it keeps for last was
    mistimed: f8  # when a fix of its was last found to be out of time
    separate: bool  # it is a vessel by itself, which shares its MMSI with another


class Left(Record):
    """The track that could not have reached this one's first fix."""

    fixes: u4  # 0 if there was none
    doubtful: bool
    distance_m: f4
    duration_s: f4


class Excused(Record):
    """A finding that has been counted."""

    kind: u1
    subject: u4
    time: f8


class Contact(Identity, Particulars, Motion, Lasting):
    """The vessel and its last fix. A contact goes on from one track to the next, until the vessel is lost."""

    mmsi: u4
    slot: u1  # among the transmitters that share the MMSI
    feed: u4
    doubt: u1  # behaviours run only while it is BELIEVED
    left: Left
    beacon: bool
    time: f8
    known: f8
    fine_time: f8  # of the last fix that was not a long-range one
    status: u1
    measured: bool  # speed and course were reported, not derived
    outside: bool  # of the model's area
    doubtful: bool  # the last fix marked its own position so
    first_time: f8
    fixes: u4
    craft: u1
    size: u1  # as it says, or else by its conduct
    leaps: f4  # of its reported speed, lately
    drift: Drifting
    excused: Annotated[Table, Excused, 4]
    forecast: f8  # when its last outset was issued
    quiet: bool  # it has been silent for QUIET_AFTER_S
    lost: bool  # silent for so long that the row is kept only for its standing episodes and open activities


class Steps(Record):
    running: bool  # steps and the trail go on from the last fix
    step_time: f8
    shown_time: f8


class Trail(Record):
    trail: Annotated[Table, "<i4", TRAIL_POINTS, 2]
    angles: Annotated[Table, "<f4", ANGLE_POINTS]
    trail_start: f8
    points: i4
    segment_start: i4
    scored_m: f8
    anomalous_m: f8
    stretch_remoteness: f4  # over the last 20 minutes or so of segments
    tadfm_peak: f4


class Sample(Record):
    time: f8
    sog: f4
    cog: f4
    turned: f4  # degrees to starboard since the track began
    derived: bool  # from positions, and not reported


class Scatter(Record):
    to_port: u2  # a bit for each of the last straight legs
    to_starboard: u2
    clean_legs: u1  # on end, until there have been enough
    since: f8


class Samples(Record):
    scatter: Scatter
    samples: Annotated[Table, Sample, SAMPLES]  # a ring, some two minutes apart
    newest_sample: u1
    turned: f8
    course_noise: f4  # degrees by which its reported course has lately differed from that made good
    course_doubted: bool  # the last fix's, so that `cog` is from its positions
    made_good: f4  # the course, over the last leg; NaN if that was too short or too long to tell
    speed_doubted: bool  # the last fix's, so that `believed_sog` is the one to go by
    believed_sog: f4
    distrusted: bool  # its position is known to be false, or it is no vessel


class Minutes(Record):
    memory: Memory
    oddness: Oddness
    way_time: f8  # when it was last under way
    by_starter: bool  # the model has not seen vessels of its size here
    close_pass: bool  # at any fix since the last minute
    minute_bits: Annotated[Table, "<f4", PEAK_MINUTES]  # a ring
    judged_minutes: u4
    dbn_peak_bits: f4


class Rank(Record):
    score: f4  # the detector's, now
    peak: f4
    learned_peak: f4  # leaving out the rules
    peak_time: f8
    reason: u1


class Totals(Record):
    start: f8
    start_lat: f8
    start_lon: f8
    length_m: f8
    probability: f8
    speed_sum: f8
    speed_squares: f8
    local_sum: f8
    steps: u4
    scored_steps: u4
    outside_steps: u4
    close_steps: u4
    stopped_steps: u4
    stops: u4
    way_minutes: u4
    top_speed: f4
    way_speed: f4
    way_turning: f4
    longest_stop_s: f4
    stopped_since: f8
    stopped_lat: f8
    stopped_lon: f8
    main_stop_lat: f8
    main_stop_lon: f8


class Track(Steps, Trail, Samples, Minutes, Rank, Totals, Contact):
    """All that follows the contact's own fields is of one track, in the papers' sense."""

    track: i8
    reports: u4
    resting: bool  # its track ended after a long stop, and the next starts when it moves


@compiled
def has_episode(track: Track, story: int) -> bool:
    found = False
    for index in range(track.open_episodes):
        found |= episode_of(track, index).story == story
    return found
