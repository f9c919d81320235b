"""A track's life: it starts, takes fixes, rests and ends."""

import numpy as np

from wakeline.models.places import grid as places
from wakeline.models.places.grid import is_marked
from wakeline.stream.alerts.episodes import clear_lapsed, end_episode
from wakeline.stream.alerts.kinds import GONE_DARK, TOPICS
from wakeline.stream.behaviours.encounters import watch_collision, watch_rendezvous
from wakeline.stream.behaviours.motion import watch_drift, watch_land, watch_loitering, watch_sudden_stop
from wakeline.stream.behaviours.signals import watch_jump
from wakeline.stream.behaviours.zones import watch_zones
from wakeline.stream.compiled import compiled
from wakeline.stream.core.context import Context, copy_motion, merge_particulars
from wakeline.stream.core.state import MAX_TRACKS_PER_MMSI
from wakeline.stream.geometry import KNOT, bearing, length_of, offset
from wakeline.stream.log.records import Row
from wakeline.stream.tracks.habits import note_noise
from wakeline.stream.tracks.segments import end_run
from wakeline.stream.tracks.steps import MAX_GAP_S, give_sighting, make_steps
from wakeline.stream.tracks.summaries import count_fix, give_summary

SPLIT_AFTER_S = 6 * 3600.0
CONFIRM_WITHIN_S = 1800.0
_LEAST_BEARING_M = 5.0


@compiled
def begin(track: Row, report: Row, slot: int) -> None:
    """On a wiped row."""
    track.mmsi, track.slot, track.track = report.mmsi, slot, int(report.time) * MAX_TRACKS_PER_MMSI + slot
    track.start, track.start_lat, track.start_lon = report.time, report.lat, report.lon
    track.time = report.time
    copy_motion(track, report)


@compiled
def hear(track: Row, report: Row) -> None:
    track.time, track.known, track.feed, track.status = report.time, report.known, report.feed, report.status
    track.reports += 1
    if not report.coarse:
        track.fine_time = report.time
    if not np.isnan(report.lat):
        copy_motion(track, report)
    merge_particulars(track, report)


@compiled
def finish(context: Context, track: Row) -> None:
    if track.confirmed and not (track.resting or track.beacon):
        end_run(context, track)
        give_summary(context, track)
    clear_lapsed(context.run, context.events, track, np.inf)


@compiled
def _derive_motion(track: Row, before: Row, east: float, north: float) -> float:
    """Fills in a missing speed or course. Gives the speed that the positions imply."""
    moved_m, seconds = length_of(east, north), track.time - before.time
    seen_sog = moved_m / seconds / KNOT if seconds > 0 else np.nan
    if np.isnan(track.sog):
        track.sog = seen_sog if seconds >= 1 else before.sog
    if np.isnan(track.cog):
        track.cog = bearing(east, north) if moved_m >= _LEAST_BEARING_M else before.cog
    return seen_sog


@compiled
def take_fix(context: Context, track: Row, report: Row) -> None:
    run, before = context.run, context.last_fix
    before.time, was_measured = track.time, track.measured
    copy_motion(before, track)
    east, north = offset(track.lat, track.lon, report.lat, report.lon)
    follows = track.reports > 0 and report.time - track.time <= MAX_GAP_S
    track.measured = not (report.coarse or np.isnan(report.sog) or np.isnan(report.cog))
    if follows and was_measured and track.measured:
        note_noise(track, report, east, north)
    hear(track, report)
    seen_sog = _derive_motion(track, before, east, north)
    track.outside = run.learned and not is_marked(context.places, places.VISITED, track.lat, track.lon)
    if not track.resting and track.confirmed:
        end_episode(context, track, GONE_DARK)
        if not follows:
            end_run(context, track)
            track.drift_since = track.halt_time = track.slow_since = track.partner = track.threat = 0
        track.running = True
        count_fix(track, before, length_of(east, north))
        watch_collision(context, track, report)
        make_steps(context, track, before, follows, report)
        watch_jump(context, track)
        watch_drift(context, track)
        watch_sudden_stop(context, track, seen_sog)
        watch_loitering(context, track)
        watch_land(context, track)
        watch_rendezvous(context, track, report.nearest)
        watch_zones(context, track, before.sog)
        if track.stopped_since and track.time - track.stopped_since >= SPLIT_AFTER_S:
            finish(context, track)
            track.resting = True
    if track.confirmed:
        give_sighting(run, context.steps, track)


@compiled
def expiry(track: Row) -> float:
    return track.known + (SPLIT_AFTER_S if track.confirmed else CONFIRM_WITHIN_S)


@compiled
def next_due(track: Row) -> float:
    due = track.known + MAX_GAP_S if track.running else expiry(track)
    for topic in range(TOPICS):
        if track.until[topic]:
            due = min(due, track.until[topic])
    return due
