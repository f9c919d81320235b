"""The engine's loop: gives each report to its track, and each tick to the tracks whose time has come."""

import numpy as np

from wakeline.models.ship_types import is_large
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.episodes import clear_lapsed
from wakeline.stream.compiled import compiled, kernel, pinned
from wakeline.stream.core import fleet as fleets
from wakeline.stream.core import hooks
from wakeline.stream.core.context import COARSE, CROWDED, LATE, WILD, Context, Leg
from wakeline.stream.core.fleet import NONE, Fleet, following
from wakeline.stream.core.state import MAX_TRACKS_PER_MMSI, Track
from wakeline.stream.geometry import KNOT, distance
from wakeline.stream.log.copying import copy_motion
from wakeline.stream.log.mmsi import is_placeholder
from wakeline.stream.log.records import BEACON, END, POSITION, SILENCE, TICK, Report, Table
from wakeline.stream.tracks import life_cycle as tracks
from wakeline.stream.tracks.segments import end_run, is_on_trail
from wakeline.stream.tracks.steps import MAX_GAP_S
from wakeline.stream.tracks.summaries import has_moved_off

ROOM = 512  # more rows of any output than one report can fill
_POSITION_SLACK_M, _CLOCK_SLACK_S = 500.0, 30.0
_SHIP_KN, _BOAT_KN = 32.0, 55.0


@compiled
def _lacks_room(context: Context) -> bool:
    run = context.run
    return bool(
        run.steps + ROOM > len(context.steps)
        or run.minutes + ROOM > len(context.minutes)
        or max(run.segments, run.tracks, run.events) + ROOM > len(context.events)
    )


@compiled
def _could_reach(track: Track, report: Report) -> bool:
    knots = _SHIP_KN if is_large(track.ship_type, track.length) else _BOAT_KN
    if track.measured and 1.5 * track.sog > knots:
        knots = 1.5 * track.sog
    if 1.5 * report.sog > knots:
        knots = 1.5 * report.sog
    reach_m = _POSITION_SLACK_M + knots * KNOT * (abs(report.time - track.time) + _CLOCK_SLACK_S)
    return bool(distance(track.lat, track.lon, report.lat, report.lon) <= reach_m)


@compiled
def _is_better(track: Track, best: Track) -> bool:
    return bool((track.confirmed, track.time, track.slot) > (best.confirmed, best.time, best.slot))


@compiled
def _latest(fleet: Fleet, report: Report, reachable_only: bool, besides: int) -> int:
    best, row = NONE, following(fleet, report.mmsi, NONE)
    while row != NONE:
        track = fleet.tracks[row]
        fits = row != besides and not track.lost and (not reachable_only or _could_reach(track, report))
        if fits and (best == NONE or _is_better(track, fleet.tracks[best])):
            best = row
        row = following(fleet, report.mmsi, row)
    return best


@compiled
def _free_slot(fleet: Fleet, report: Report) -> int:
    taken, row = 0, following(fleet, report.mmsi, NONE)
    while row != NONE:
        if not fleet.tracks[row].lost:
            taken |= 1 << fleet.tracks[row].slot
        row = following(fleet, report.mmsi, row)
    slot = 0
    while taken >> slot & 1:
        slot += 1
    return slot


@compiled
def _close(context: Context, fleet: Fleet, row: int, feed_ended: bool) -> None:
    """The row outlasts its watch while an episode stands, such as that of a vessel that is still dark."""
    track: Track = fleet.tracks[row]
    cause = kinds.FEED_ENDED if feed_ended else kinds.VESSEL_LOST if track.lost else kinds.LAPSED
    if not track.lost:
        context.run.dropped[WILD] += not track.confirmed
        tracks.finish_track(context, track)
    clear_lapsed(context, track, np.inf, cause)
    if track.open_episodes:
        track.lost = True
        _reschedule(fleet, row)
    else:
        fleets.remove(fleet, row)


@compiled
def _row_for(fleet: Fleet, report: Report, slot: int) -> int:
    """That of a lost vessel with this MMSI, for its episodes, or else a new one."""
    best, best_slot, row = NONE, MAX_TRACKS_PER_MMSI, following(fleet, report.mmsi, NONE)
    while row != NONE:
        track: Track = fleet.tracks[row]
        if track.lost and best_slot != slot and (track.slot == slot or track.slot < best_slot):
            best, best_slot = row, track.slot
        row = following(fleet, report.mmsi, row)
    return fleets.add(fleet, report.mmsi) if best == NONE else best


@compiled
def _open(context: Context, fleet: Fleet, report: Report) -> int:
    left, slot = _latest(fleet, report, False, NONE), _free_slot(fleet, report)
    if slot == MAX_TRACKS_PER_MMSI:
        context.run.dropped[CROWDED] += 1
        return NONE
    # A relay that is minutes behind, and stamps its own time, shows the vessel where it has already been.
    if left != NONE and fleet.tracks[left].sog > 1 and is_on_trail(fleet.tracks[left], report.lat, report.lon):
        context.run.dropped[LATE] += 1
        return NONE
    row = _row_for(fleet, report, slot)
    track = fleet.tracks[row]
    tracks.begin_watch(track, report, slot)
    track.confirmed = left == NONE or is_placeholder(report.mmsi)
    if left != NONE:
        hooks.on_split(context, track, fleet.tracks[left])
    return row


@compiled
def _note_rival(leg: Leg, fleet: Fleet, row: int, report: Report) -> None:
    track, other = fleet.tracks[row], _latest(fleet, report, False, row)
    leg.rival_fixes = 0
    if other != NONE and fleet.tracks[other].first_time < track.first_time and fleet.tracks[other].time >= track.time:
        copy_motion(leg.rival, fleet.tracks[other])
        leg.rival.time, leg.rival_fixes = fleet.tracks[other].time, fleet.tracks[other].fixes


@compiled
def _take_position(context: Context, fleet: Fleet, report: Report) -> int:
    row = _latest(fleet, report, True, NONE)
    # Too long ago to go on from; or so far ahead of the feed's clock that its time must have been wrong.
    if (
        row != NONE
        and max(report.time - fleet.tracks[row].time, fleet.tracks[row].time - report.known) >= tracks.SPLIT_AFTER_S
    ):
        _close(context, fleet, row, False)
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
    _note_rival(context.leg, fleet, row, report)
    tracks.take_fix(context, fleet.tracks[row], report)
    return row


@compiled
def _take_beacon(context: Context, fleet: Fleet, report: Report) -> int:
    row = _latest(fleet, report, False, NONE)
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
def _tick(context: Context, fleet: Fleet, tick: Report) -> bool:
    """False if it ran out of room, and must be given again."""
    now = np.inf if tick.kind == END else tick.time
    for row in range(fleet.rows.used):
        entry = fleet.entries[row]
        if entry.open and entry.due <= now and entry.feed == tick.feed:
            if _lacks_room(context):
                return False
            track = fleet.tracks[row]
            if tracks.expiry(track) < now:
                _close(context, fleet, row, tick.kind == END)
                continue
            if track.running and track.known + MAX_GAP_S < now:
                end_run(context, track)
            clear_lapsed(context, track, now, kinds.LAPSED)
            _reschedule(fleet, row)
    return True


@pinned
@kernel
def advance(context: Context, fleet: Fleet, reports: Table, start: int) -> int:
    """Gives the row at which it stopped: the end, unless the outputs or the fleet need more room."""
    for index in range(start, len(reports)):
        report, row = reports[index], NONE
        context.run.row, context.run.now = index, report.known
        if _lacks_room(context) or fleets.is_full(fleet):
            return index
        if report.kind == POSITION:
            row = _take_position(context, fleet, report)
        elif report.kind == BEACON:
            row = _take_beacon(context, fleet, report)
        elif report.kind == SILENCE:
            row = _latest(fleet, report, False, NONE)
            if row != NONE:
                hooks.on_silence(context, fleet.tracks[row], report)
        elif (report.kind == TICK or report.kind == END) and not _tick(context, fleet, report):
            return index
        if row != NONE:
            _reschedule(fleet, row)
    return len(reports)


@kernel
def schedule_all(fleet: Fleet) -> None:
    for row in range(fleet.rows.used):
        _reschedule(fleet, row)
        fleet.entries[row].changed = False
