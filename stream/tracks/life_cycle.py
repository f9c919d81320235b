"""A contact and its tracks: they start, take fixes, rest and end."""

import numpy as np

from wakeline.base.geometry import KNOT, bearing, length_of, offset
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import wiper
from wakeline.base.vessel_classes import size_of
from wakeline.models.chart.marks import VISITED, is_marked
from wakeline.stream.alerts.endings import next_review
from wakeline.stream.alerts.judging import judge
from wakeline.stream.alerts.kinds import MOTION
from wakeline.stream.core import hooks
from wakeline.stream.core.context import Context, Fix
from wakeline.stream.core.state import MAX_TRACKS_PER_MMSI, Contact, Doubt, Track, has_episode
from wakeline.stream.log.copying import copy_motion, merge_identity, merge_particulars
from wakeline.stream.log.records import MAX_GAP_S, Report
from wakeline.stream.tracks.checking import check_course, count_leaps, is_erratic
from wakeline.stream.tracks.company import note_company
from wakeline.stream.tracks.drifting import note_drifting
from wakeline.stream.tracks.leaps import CONFIRM_WITHIN_S
from wakeline.stream.tracks.lying import note_lying
from wakeline.stream.tracks.segments import end_run
from wakeline.stream.tracks.sizing import note_size
from wakeline.stream.tracks.steps import give_sighting, make_steps
from wakeline.stream.tracks.summaries import count_fix, give_summary
from wakeline.stream.tracks.voyages import note_voyage
from wakeline.stream.tracks.wake import note_wake
from wakeline.stream.zones.locating import touch_zones

SPLIT_AFTER_S = 6 * 3600.0
QUIET_AFTER_S = 2 * 3600.0
_GIVE_UP_AFTER_S = 7 * 86400.0
_LEAST_BEARING_M = 5.0
_wipe_voyage = wiper([Track.span(name) for name in ("voyage", "waiting", "mistimed")])
_wipe_track = wiper([range(Contact.dtype.itemsize, Track.dtype.itemsize)])


@compiled
def begin_track(track: Track, report: Report) -> None:
    _wipe_track(track)
    track.track = int(report.time) * MAX_TRACKS_PER_MMSI + track.slot
    track.start, track.start_lat, track.start_lon = report.time, report.lat, report.lon
    track.made_good = np.nan


@compiled
def begin_contact(track: Track, report: Report, slot: int) -> None:
    """Keeps only what lasts: the row's open episodes and activities, and its voyage."""
    hooks.reset_contact(track)
    if not track.in_gap:  # or what is found would depend on whether something else had kept the row
        _wipe_voyage(track)
        if not has_episode(track, MOTION):
            hooks.reset_motion(track)
    track.mmsi, track.slot, track.first_time, track.time = report.mmsi, slot, report.time, report.time
    track.feed, track.known = report.feed, report.known
    copy_motion(track, report)
    begin_track(track, report)


@compiled
def hear(track: Track, report: Report) -> None:
    track.time, track.known, track.feed, track.status = report.time, report.known, report.feed, report.status
    track.reports += 1
    track.fixes += 1
    track.doubtful, track.craft, track.quiet = report.doubtful, report.craft, False
    track.measured = not (report.coarse or np.isnan(report.sog) or np.isnan(report.cog))
    if not report.coarse:
        track.fine_time = report.time
    if not np.isnan(report.lat):
        copy_motion(track, report)
    merge_particulars(track, report)
    merge_identity(track, report)
    track.size = track.size or size_of(track.ship_type, track.length)


@compiled
def finish_track(context: Context, track: Track) -> None:
    if track.doubt == Doubt.BELIEVED and not (track.resting or track.beacon):
        end_run(context, track)
        judge(context, track)
        give_summary(context, track)


@compiled
def _derive_motion(track: Track, before: Fix, east: float, north: float) -> float:
    """Fills in a missing speed or course. Gives the speed that the positions imply."""
    moved_m, seconds = length_of(east, north), track.time - before.time
    seen_sog = moved_m / seconds / KNOT if seconds > 0 else np.nan
    if np.isnan(track.sog):
        track.sog = seen_sog if seconds >= 1 else before.sog
    if np.isnan(track.cog):
        track.cog = bearing(east, north) if moved_m >= _LEAST_BEARING_M else before.cog
    return seen_sog


@compiled
def take_fix(context: Context, track: Track, report: Report) -> None:
    run, leg, before = context.run, context.leg, context.leg.before
    before.time = track.time
    copy_motion(before, track)
    east, north = offset(track.lat, track.lon, report.lat, report.lon)
    leg.joined = track.fixes > 0 and report.time - track.time <= MAX_GAP_S
    hear(track, report)
    leg.seen_sog = _derive_motion(track, before, east, north)
    check_course(track, leg, east, north)
    count_leaps(track, leg)
    note_size(context.sea, track, leg)
    track.outside = run.learned and not is_marked(context.chart, VISITED, track.lat, track.lon)
    track.close_pass |= report.close_pass
    if not leg.joined:
        hooks.reset_after_gap(track)
    leg.touched = touch_zones(context.zones, track.ship_type, before, track, track.fixes > 1, context.touched)
    note_lying(context.sea, track, leg, report)
    note_company(track, report)
    note_drifting(track, leg)
    if not (report.doubtful or is_erratic(track)):
        note_voyage(context.sea, track, leg)
        note_wake(track)
    if not track.resting:
        if not leg.joined:
            end_run(context, track)
        track.running = True
        count_fix(track, before, length_of(east, north) if track.reports > 1 else 0.0)
        make_steps(context, track, report)
    hooks.on_fix(context, track, report)
    judge(context, track)
    if not track.resting and track.stopped_since and track.time - track.stopped_since >= SPLIT_AFTER_S:
        finish_track(context, track)
        track.resting, track.score = True, 0
    give_sighting(run, context.steps, track)


@compiled
def expiry(track: Track) -> float:
    if track.lost:
        return max(track.known, track.heard) + _GIVE_UP_AFTER_S
    return track.known + (SPLIT_AFTER_S if track.doubt == Doubt.BELIEVED else CONFIRM_WITHIN_S)


@compiled
def next_due(track: Track) -> float:
    silence_s = MAX_GAP_S if track.running else np.inf if track.quiet else QUIET_AFTER_S
    return min(track.known + silence_s, expiry(track), next_review(track))
