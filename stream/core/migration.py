"""Opens a track's state of version 1. Fields are taken by name, and those that it lacks start at zero."""

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.records import restored
from wakeline.stream.alerts.cloud_events import digest
from wakeline.stream.alerts.episodes import story_of
from wakeline.stream.alerts.kinds import FIRST_KIND_REASON, Episode
from wakeline.stream.behaviours import gone_dark, loitering, zone
from wakeline.stream.behaviours.registry import BY_CODE
from wakeline.stream.core.hooks import TrackRow
from wakeline.stream.zones import Zones

# Each entry is a type, a shape if it has one, and the names that follow each other with them.
_LAYOUT = """
u4 mmsi feed reports; i8 track; u1 slot; ? confirmed resting beacon; S48 name; u1 ship_type; u2 length width;
f8 time known fine_time lat lon; f4 sog cog heading; u1 status; ? measured outside running; f8 step_time shown_time;
(7,)f4 step; (80,2)i4 trail; (16,)f4 angles; f8 trail_start; i4 points segment_start; f8 scored_m anomalous_m;
(60,)f4 easts norths speeds turns; (10,)f4 recent_turning recent_noise; (6,)f4 habits; i4 minutes noise_count;
f8 minute_time odd_since; f4 minute_cog slack noise noise_sum habit_weight;
f4 past_weight past_speed past_squares past_turning past_noise past_east past_north; ? close_pass; (2,6)f4 evidence;
f4 score peak; f8 peak_time; u1 reason;
f8 start start_lat start_lon length_m probability speed_sum speed_squares local_sum;
u4 steps scored_steps outside_steps close_steps stopped_steps stops way_minutes;
f4 top_speed way_speed way_turning longest_stop_s; f8 stopped_since stopped_lat stopped_lon main_stop_lat main_stop_lon;
f8 drift_since drift_lat drift_lon land_since slow_since meeting_since threat_since;
f8 fast_time halt_time halt_lat halt_lon jump_time; f4 fast_sog fast_seen_sog jump_m jump_s;
u4 partner threat zones_digest; (8,)u4 inside speeding;
(7,)f8 until since; (7,)u4 episode subject related; (7,)u1 alert_kind severity; u4 events
"""
VERSION_1 = np.dtype([(name, kind) for kind, *names in map(str.split, _LAYOUT.split(";")) for name in names])
RENAMED = {
    "drift_since": "drift.since",
    "drift_lat": "drift.lat",
    "drift_lon": "drift.lon",
    "land_since": "over_land.since",
    "slow_since": "loitering.since",
    "partner": "company.partner",
    "meeting_since": "company.since",
    "threat": "collision_risk.other",
    "threat_since": "collision_risk.since",
    "jump_time": "position_jump.time",
    "jump_m": "position_jump.distance_m",
    "jump_s": "position_jump.duration_s",
}
_FIRST_KIND_REASON = 13
_ZONE_RULES = 3


def _zone_subject(old: Table, subject: int, zones: Zones) -> tuple[int, bool]:
    """Today's subject, and whether the vessel is still in breach. A zone was known by its place in the file."""
    index, rule = divmod(subject, _ZONE_RULES)
    found = zones.index.zones[zones.index.zones["number"] == index]
    if not len(found):
        return 0, False
    inside = int(old["inside"][index // 32]) >> index % 32 & 1
    return int(found["id"][0]) + rule, bool(inside) and rule == zone.ENTRY


def _carry_episodes(old: Table, new: Table, episodes: Table, zones: Zones) -> None:
    for episode, place in zip(episodes, np.flatnonzero(old["until"]), strict=False):
        behaviour, subject = BY_CODE[old["alert_kind"][place]], int(old["subject"][place])
        kind = behaviour.kind
        standing = kind == gone_dark.KIND or (kind == loitering.KIND and old["slow_since"] > 0)
        if kind == zone.KIND:
            subject, standing = _zone_subject(old, subject, zones)
        elif not behaviour.names_other:
            subject = 0
        for name in ("since", "until", "related", "severity"):
            episode[name] = old[name][place]
        episode["id"] = list(digest(old["mmsi"], old["track"], old["episode"][place], float(old["since"][place])))
        episode["story"], episode["subject"], episode["kind"] = story_of(kind), subject, kind.code
        episode["track"], episode["events"] = old["track"], old["events"]
        if standing:
            episode["standing"], episode["standing_hold_s"], episode["until"] = True, kind.hold_s, old["known"]
        new["open_episodes"] += 1


def from_version_1(row: bytes, zones: Zones) -> tuple[Table, Table]:
    """A table of one row, and its episodes."""
    stored = np.frombuffer(row, VERSION_1)
    table = restored(stored, TrackRow, RENAMED)
    old, new = stored[0], table[0]
    new["fixes"], new["first_time"] = old["reports"], old["start"]
    company = new["company"]
    company["latest"], company["lat"], company["lon"] = old["time"], old["lat"], old["lon"]
    if old["reason"] >= _FIRST_KIND_REASON:
        new["reason"] = old["reason"] - _FIRST_KIND_REASON + FIRST_KIND_REASON
    episodes = Episode.table(len(old["until"]))
    _carry_episodes(old, new, episodes, zones)
    return table, episodes
