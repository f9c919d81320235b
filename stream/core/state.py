"""Everything remembered about a track, as one row of raw values. Changing it means a new version and a migration."""

import numpy as np

from wakeline.models.detector.cues import HABITS
from wakeline.models.detector.surprise import FAMILIES, SPANS
from wakeline.models.network.variables import MOTION_COUNT
from wakeline.stream.alerts.kinds import TOPICS
from wakeline.stream.log.records import MOTION, PARTICULARS

STATE_VERSION = 1
MAX_TRACKS_PER_MMSI = 16
MAX_ZONES = 256
TRAIL_POINTS = 80
ANGLE_POINTS = 16
MEMORY_MINUTES = 60
LAG_MINUTES = 10


def _fields(dtype: str, names: str) -> list[tuple[str, str]]:
    return [(name, dtype) for name in names.split()]


_IDENTITY = [
    *_fields("<u4", "mmsi feed reports"),
    ("track", "<i8"),
    ("slot", "u1"),  # among the tracks that share the MMSI
    ("confirmed", "?"),  # false while it is one fix that no known track could have reached
    ("resting", "?"),  # its track ended after a long stop, and the next starts when it moves
    ("beacon", "?"),
    *PARTICULARS,
]
_LAST_FIX = [
    *_fields("<f8", "time known fine_time"),
    *MOTION,
    ("status", "u1"),
    ("measured", "?"),  # speed and course were reported, not derived
    ("outside", "?"),
]
_STEPS = [
    ("running", "?"),  # steps and the trail go on from the last fix
    *_fields("<f8", "step_time shown_time"),
    ("step", "<f4", (MOTION_COUNT,)),
]
_SEGMENTS = [
    ("trail", "<i4", (TRAIL_POINTS, 2)),
    ("angles", "<f4", (ANGLE_POINTS,)),
    ("trail_start", "<f8"),
    *_fields("<i4", "points segment_start"),
    *_fields("<f8", "scored_m anomalous_m"),
]
_MINUTES = [
    *((name, "<f4", (MEMORY_MINUTES,)) for name in ("easts", "norths", "speeds", "turns")),
    *((name, "<f4", (LAG_MINUTES,)) for name in ("recent_turning", "recent_noise")),
    ("habits", "<f4", (HABITS,)),
    *_fields("<i4", "minutes noise_count"),
    *_fields("<f8", "minute_time odd_since"),
    *_fields("<f4", "minute_cog slack noise noise_sum habit_weight"),
    *_fields("<f4", "past_weight past_speed past_squares past_turning past_noise past_east past_north"),
    ("close_pass", "?"),
    ("evidence", "<f4", (SPANS, len(FAMILIES))),
    *_fields("<f4", "score peak"),
    ("peak_time", "<f8"),
    ("reason", "u1"),
]
_SUMMARY = [
    *_fields("<f8", "start start_lat start_lon length_m probability speed_sum speed_squares local_sum"),
    *_fields("<u4", "steps scored_steps outside_steps close_steps stopped_steps stops way_minutes"),
    *_fields("<f4", "top_speed way_speed way_turning longest_stop_s"),
    *_fields("<f8", "stopped_since stopped_lat stopped_lon main_stop_lat main_stop_lon"),
]
_BEHAVIOURS = [
    *_fields("<f8", "drift_since drift_lat drift_lon land_since slow_since meeting_since threat_since"),
    *_fields("<f8", "fast_time halt_time halt_lat halt_lon jump_time"),
    *_fields("<f4", "fast_sog fast_seen_sog jump_m jump_s"),
    *_fields("<u4", "partner threat zones_digest"),
    *((name, "<u4", (MAX_ZONES // 32,)) for name in ("inside", "speeding")),
]
_EPISODES = [
    *((name, "<f8", (TOPICS,)) for name in ("until", "since")),  # `until` is 0 while no episode is open
    *((name, "<u4", (TOPICS,)) for name in ("episode", "subject", "related")),
    *((name, "u1", (TOPICS,)) for name in ("alert_kind", "severity")),
    ("events", "<u4"),
]
TRACK_STATE = np.dtype([*_IDENTITY, *_LAST_FIX, *_STEPS, *_SEGMENTS, *_MINUTES, *_SUMMARY, *_BEHAVIOURS, *_EPISODES])
