"""The engine's loop: gives each report to its track, and each tick to the tracks whose time has come."""

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled, kernel, pinned
from wakeline.base.toolkit.record_ops import prefetcher
from wakeline.base.toolkit.references import by_reference
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.episodes import clear_lapsed, is_lapse
from wakeline.stream.core import fleet as fleets
from wakeline.stream.core import hooks
from wakeline.stream.core.association import ANY, MISTIMING, REACHING, eldest, latest, next_track, note_rival
from wakeline.stream.core.context import COARSE, CROWDED, DISPLACED, LATE, MISTIMED, WILD, Context
from wakeline.stream.core.fleet import NONE, Fleet, following
from wakeline.stream.core.state import MAX_TRACKS_PER_MMSI, Track
from wakeline.stream.log.feeds import share_tracks
from wakeline.stream.log.mmsi import is_placeholder
from wakeline.stream.log.records import BEACON, END, INTERFERENCE, POSITION, SILENCE, TICK, Report
from wakeline.stream.tracks import life_cycle as tracks
from wakeline.stream.tracks.segments import end_run
from wakeline.stream.tracks.steps import MAX_GAP_S
from wakeline.stream.tracks.summaries import has_moved_off

ROOM = 512  # more rows of any output than one report can fill
_REPORTS_AHEAD = 3
_prefetch_report = prefetcher([range(Report.dtype.itemsize)])


@compiled
def _lacks_room(context: Context) -> bool:
    run = context.run
    return bool(
        run.steps + ROOM > len(context.steps)
        or run.minutes + ROOM > len(context.minutes)
        or max(run.segments, run.tracks, run.events, run.activities) + ROOM > len(context.events)
    )


@compiled
def _free_slot(fleet: Fleet, report: Report) -> int:
    taken, row = 0, following(fleet, report.mmsi, NONE)
    while row != NONE:
        if not (fleet.tracks[row].lost and share_tracks(fleet.tracks[row].feed, report.feed)):
            taken |= 1 << fleet.tracks[row].slot
        row = following(fleet, report.mmsi, row)
    slot = 0
    while taken >> slot & 1:
        slot += 1
    return slot


@compiled
def _close(context: Context, fleet: Fleet, row: int, cause: int) -> None:
    """The row outlasts its watch while an episode stands or an activity is open, as when a vessel is still dark."""
    track: Track = fleet.tracks[row]
    if track.lost and is_lapse(cause):
        cause = kinds.VESSEL_LOST
    if not track.lost:
        context.run.dropped[WILD] += not track.confirmed
        tracks.finish_track(context, track)
    clear_lapsed(context, track, np.inf, cause)
    if cause == kinds.VESSEL_LOST or cause == kinds.FEED_LOST:
        hooks.on_give_up(context, track, None)
    if track.open_episodes or (track.open_activities and cause != kinds.FEED_ENDED):
        track.lost = track.quiet = True
        _reschedule(fleet, row)
    else:
        fleets.remove(fleet, row)


@compiled
def _row_for(fleet: Fleet, report: Report, slot: int) -> int:
    """That of a lost vessel with this MMSI, for its episodes, or else a new one."""
    best, best_slot, row = NONE, MAX_TRACKS_PER_MMSI, next_track(fleet, report.mmsi, report.feed, NONE)
    while row != NONE:
        track: Track = fleet.tracks[row]
        if track.lost and best_slot != slot and (track.slot == slot or track.slot < best_slot):
            best, best_slot = row, track.slot
        row = next_track(fleet, report.mmsi, report.feed, row)
    return fleets.add(fleet, report.mmsi) if best == NONE else best


@compiled
def _open(context: Context, fleet: Fleet, report: Report) -> int:
    left, slot = latest(fleet, report, ANY), _free_slot(fleet, report)
    if slot == MAX_TRACKS_PER_MMSI:
        context.run.dropped[CROWDED] += 1
        return NONE
    row = _row_for(fleet, report, slot)
    track = fleet.tracks[row]
    tracks.begin_watch(track, report, slot)
    track.feed, track.confirmed = report.feed, left == NONE or is_placeholder(report.mmsi)
    if left != NONE:
        hooks.on_split(context, track, fleet.tracks[left])
    return row


@compiled
def _is_only_mistimed(context: Context, fleet: Fleet, report: Report) -> bool:
    """While the vessel's own track is heard, such a fix is dropped. After that, a new track takes over from it."""
    row = latest(fleet, report, MISTIMING)
    if row != NONE and report.known - fleet.tracks[row].known > MAX_GAP_S:
        _close(context, fleet, row, kinds.LAPSED)
        return False
    return row != NONE


@compiled
def _set_aside(context: Context, fleet: Fleet, report: Report) -> int:
    """A displaced fix joins no track. One that its first false fixes began is given up, as a wild fix is."""
    context.run.dropped[DISPLACED] += 1
    home, row = eldest(fleet, report), latest(fleet, report, REACHING)
    if row != NONE and row != home and report.time - fleet.tracks[row].first_time <= tracks.CONFIRM_WITHIN_S:
        fleet.tracks[row].confirmed = False
        _close(context, fleet, row, kinds.LAPSED)
    if home != NONE:
        fleet.tracks[home].displaced_time = report.time
    return home


@compiled
def _take_position(context: Context, fleet: Fleet, report: Report, coming: Track) -> int:
    row = latest(fleet, report, REACHING)
    if row == NONE and _is_only_mistimed(context, fleet, report):
        context.run.dropped[MISTIMED] += 1
        return NONE
    # Too long ago to go on from; or so far ahead of the feed's clock that its time must have been wrong.
    if (
        row != NONE
        and max(report.time - fleet.tracks[row].time, fleet.tracks[row].time - report.known) >= tracks.SPLIT_AFTER_S
    ):
        _close(context, fleet, row, kinds.LAPSED)
        row = NONE
    if row == NONE:
        row = _open(context, fleet, report)
        if row == NONE:
            return NONE
    elif report.time <= fleet.tracks[row].time:
        context.run.dropped[LATE] += 1
        return NONE
    elif report.coarse and report.time - fleet.tracks[row].fine_time <= MAX_GAP_S:
        context.run.dropped[COARSE] += 1
        return NONE
    elif fleet.tracks[row].resting and has_moved_off(fleet.tracks[row], report):
        tracks.begin_track(fleet.tracks[row], report)
    else:
        fleet.tracks[row].confirmed = True
    note_rival(context.leg, fleet, row, report)
    fleets.prefetch_past(coming)
    tracks.take_fix(context, fleet.tracks[row], report)
    fleets.prefetch_behaviours(coming)
    return row


@compiled
def _take_beacon(context: Context, fleet: Fleet, report: Report) -> int:
    row = latest(fleet, report, ANY)
    if row == NONE:
        row = _open(context, fleet, report)
    track = fleet.tracks[row]
    track.beacon = True
    if report.time >= track.time:
        tracks.hear(track, report)
        hooks.on_beacon(context, track, report)
    return row


@compiled
def _reschedule(fleet: Fleet, row: int) -> None:
    entry, track = fleet.entries[row], fleet.tracks[row]
    entry.due, entry.feed, entry.lost, entry.changed = tracks.next_due(track), track.feed, track.lost, True


@compiled
def _fall_quiet(context: Context, fleet: Fleet, track: Track) -> None:
    track.quiet, moved_on, row = True, False, next_track(fleet, track.mmsi, track.feed, NONE)
    while row != NONE:
        moved_on |= fleet.tracks[row].confirmed and fleet.tracks[row].time > track.time
        row = next_track(fleet, track.mmsi, track.feed, row)
    if moved_on:  # the vessel is heard, on another track
        hooks.on_give_up(context, track, None)
    elif track.confirmed and not track.beacon:
        hooks.on_quiet(context, track, None)


@compiled
def _tick(context: Context, fleet: Fleet, tick: Report) -> bool:
    """False if it ran out of room, and must be given again."""
    now, cause = tick.time, kinds.CONTACT_LOST if tick.doubtful else kinds.LAPSED
    if tick.kind == END:
        now, cause = np.inf, kinds.FEED_LOST if tick.doubtful else kinds.FEED_ENDED
    for row in range(fleet.rows.used):
        entry = fleet.entries[row]
        if entry.open and entry.due <= now and entry.feed == tick.feed:
            if _lacks_room(context):
                return False
            track = fleet.tracks[row]
            if not track.quiet and track.known + tracks.QUIET_AFTER_S < tick.time:
                _fall_quiet(context, fleet, track)
            if tracks.expiry(track) < now:
                _close(context, fleet, row, cause)
                continue
            if track.running and track.known + MAX_GAP_S < now:
                end_run(context, track)
            clear_lapsed(context, track, now, cause)
            _reschedule(fleet, row)
    return True


@pinned
@kernel
def advance(whole_context: Context, whole_fleet: Fleet, reports: Table, rows: Table, start: int) -> int:
    """Takes those rows of the reports. Gives where it stopped: the end, unless the outputs or the fleet are full."""
    context: Context = by_reference(whole_context)
    fleet: Fleet = by_reference(whole_fleet)
    for index in range(start, len(rows)):
        report, row = reports[rows[index]], NONE
        context.run.row, context.run.now = rows[index], report.known
        if _lacks_room(context) or fleets.is_full(fleet):
            return index
        _prefetch_report(reports[rows[min(index + _REPORTS_AHEAD, len(rows) - 1)]])
        coming = fleet.tracks[max(0, following(fleet, reports[rows[min(index + 1, len(rows) - 1)]].mmsi, NONE))]
        fleets.prefetch_watch(coming)
        if report.kind == POSITION and report.displaced:
            row = _set_aside(context, fleet, report)
        elif report.kind == POSITION:
            row = _take_position(context, fleet, report, coming)
        elif report.kind == BEACON:
            row = _take_beacon(context, fleet, report)
        elif report.kind == SILENCE:
            row = latest(fleet, report, ANY)
            if row != NONE:
                hooks.on_silence(context, fleet.tracks[row], report)
        elif report.kind == INTERFERENCE:
            row = eldest(fleet, report)
            if row != NONE:
                hooks.on_interference(context, fleet.tracks[row], report)
        elif (report.kind == TICK or report.kind == END) and not _tick(context, fleet, report):
            return index
        if row != NONE:
            _reschedule(fleet, row)
    return len(rows)


@kernel
def schedule_all(fleet: Fleet) -> None:
    for row in range(fleet.rows.used):
        _reschedule(fleet, row)
        fleet.entries[row].changed = False
