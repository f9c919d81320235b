"""What is remembered of a vessel, besides each behaviour's own state. All are raw values, and start at zero."""

from typing import Annotated

from wakeline.models.arrays import Table
from wakeline.models.detector.cues import HABITS
from wakeline.models.detector.surprise import FAMILIES, SPANS
from wakeline.models.network.variables import MOTION_COUNT
from wakeline.models.records import Record, f4, f8, i1, i4, i8, u1, u4
from wakeline.stream.alerts.kinds import Episode
from wakeline.stream.log.records import Motion, Particulars

MAX_TRACKS_PER_MMSI = 16
MAX_EPISODES = 64
TRAIL_POINTS = 80
ANGLE_POINTS = 16
MEMORY_MINUTES = 60
LAG_MINUTES = 10


class Episodes(Record):
    open_episodes: i1
    episodes: Annotated[Table, Episode, MAX_EPISODES]  # in the order in which they were raised


class Watch(Particulars, Motion, Episodes):
    """The vessel and its last fix. A watch goes on from one track to the next, until the vessel is lost."""

    mmsi: u4
    slot: u1  # among the transmitters that share the MMSI
    feed: u4
    confirmed: bool  # false while it is one fix that no known track could have reached
    beacon: bool
    time: f8
    known: f8
    fine_time: f8  # of the last fix that was not a long-range one
    status: u1
    measured: bool  # speed and course were reported, not derived
    outside: bool  # of the model's area
    doubtful: bool  # the last fix marked its own position so
    displaced_time: f8  # of the last fix that was set aside for interference
    first_time: f8
    fixes: u4
    lost: bool  # silent for so long that the row only keeps its standing episodes, for when it is heard again


class Steps(Record):
    running: bool  # steps and the trail go on from the last fix
    step_time: f8
    shown_time: f8
    step: Annotated[Table, "<f4", MOTION_COUNT]


class Trail(Record):
    trail: Annotated[Table, "<i4", TRAIL_POINTS, 2]
    angles: Annotated[Table, "<f4", ANGLE_POINTS]
    trail_start: f8
    points: i4
    segment_start: i4
    scored_m: f8
    anomalous_m: f8


class Habits(Record):
    easts: Annotated[Table, "<f4", MEMORY_MINUTES]
    norths: Annotated[Table, "<f4", MEMORY_MINUTES]
    speeds: Annotated[Table, "<f4", MEMORY_MINUTES]
    turns: Annotated[Table, "<f4", MEMORY_MINUTES]
    recent_turning: Annotated[Table, "<f4", LAG_MINUTES]
    recent_noise: Annotated[Table, "<f4", LAG_MINUTES]
    habits: Annotated[Table, "<f4", HABITS]
    minutes: i4
    noise_count: i4
    minute_time: f8
    odd_since: f8
    minute_cog: f4
    slack: f4
    noise: f4
    noise_sum: f4
    habit_weight: f4
    past_weight: f4
    past_speed: f4
    past_squares: f4
    past_turning: f4
    past_noise: f4
    past_east: f4
    past_north: f4
    close_pass: bool
    evidence: Annotated[Table, "<f4", SPANS, len(FAMILIES)]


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


class Track(Steps, Trail, Habits, Rank, Totals, Watch):
    """All that follows the watch's own fields is of one track, in the papers' sense."""

    track: i8
    reports: u4
    resting: bool  # its track ended after a long stop, and the next starts when it moves
