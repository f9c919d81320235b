"""The engine's loop: gives each report to its track, and each tick to the tracks whose time has come."""

import numpy as np

from wakeline.models.ship_types import is_large
from wakeline.stream.alerts.episodes import clear_lapsed
from wakeline.stream.behaviours.signals import note_jump, watch_beacon, watch_conflict, watch_silence
from wakeline.stream.compiled import compiled, kernel, pinned
from wakeline.stream.core import fleet as fleets
from wakeline.stream.core.context import COARSE, CROWDED, LATE, WILD, Context, copy_particulars
from wakeline.stream.core.fleet import NONE, Fleet, following
from wakeline.stream.core.state import MAX_TRACKS_PER_MMSI, MAX_ZONES
from wakeline.stream.geometry import KNOT, distance
from wakeline.stream.log.mmsi import is_placeholder
from wakeline.stream.log.records import BEACON, END, POSITION, SILENCE, TICK, Row, Table
from wakeline.stream.tracks import life_cycle as tracks
from wakeline.stream.tracks.segments import end_run, is_on_trail
from wakeline.stream.tracks.steps import MAX_GAP_S
from wakeline.stream.tracks.summaries import has_moved_off

ROOM = 2 * MAX_ZONES  # more rows of any output than one report can fill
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
def _could_reach(track: Row, report: Row) -> bool:
    knots = _SHIP_KN if is_large(track.ship_type, track.length) else _BOAT_KN
    if track.measured and 1.5 * track.sog > knots:
        knots = 1.5 * track.sog
    if 1.5 * report.sog > knots:
        knots = 1.5 * report.sog
    reach_m = _POSITION_SLACK_M + knots * KNOT * (abs(report.time - track.time) + _CLOCK_SLACK_S)
    return bool(distance(track.lat, track.lon, report.lat, report.lon) <= reach_m)


@compiled
def _is_better(track: Row, best: Row) -> bool:
    return bool((track.confirmed, track.time, track.slot) > (best.confirmed, best.time, best.slot))


@compiled
def _latest(fleet: Fleet, report: Row, reachable_only: bool, besides: int) -> int:
    best, row = NONE, following(fleet, report.mmsi, NONE)
    while row != NONE:
        track = fleet.tracks[row]
        fits = row != besides and (not reachable_only or _could_reach(track, report))
        if fits and (best == NONE or _is_better(track, fleet.tracks[best])):
            best = row
        row = following(fleet, report.mmsi, row)
    return best


@compiled
def _free_slot(fleet: Fleet, report: Row) -> int:
    taken, row = 0, following(fleet, report.mmsi, NONE)
    while row != NONE:
        taken |= 1 << fleet.tracks[row].slot
        row = following(fleet, report.mmsi, row)
    slot = 0
    while taken >> slot & 1:
        slot += 1
    return slot


@compiled
def _close(context: Context, fleet: Fleet, row: int) -> None:
    context.run.dropped[WILD] += not fleet.tracks[row].confirmed
    tracks.finish(context, fleet.tracks[row])
    fleets.remove(fleet, row)


@compiled
def _open(context: Context, fleet: Fleet, report: Row) -> int:
    left, slot = _latest(fleet, report, False, NONE), _free_slot(fleet, report)
    if slot == MAX_TRACKS_PER_MMSI:
        context.run.dropped[CROWDED] += 1
        return NONE
    # A relay that is minutes behind, and stamps its own time, shows the vessel where it has already been.
    if left != NONE and fleet.tracks[left].sog > 1 and is_on_trail(fleet.tracks[left], report.lat, report.lon):
        context.run.dropped[LATE] += 1
        return NONE
    row = fleets.add(fleet, report.mmsi)
    fleets.wipe(fleet, row)
    track = fleet.tracks[row]
    tracks.begin(track, report, slot)
    track.confirmed = left == NONE or is_placeholder(report.mmsi)
    if left != NONE:
        note_jump(track, fleet.tracks[left])
    return row


@compiled
def _wake(context: Context, fleet: Fleet, row: int, report: Row) -> None:
    """A resting vessel has moved. It stays in whatever zones it was in."""
    track, kept = fleet.tracks[row], context.spare
    slot, kept.zones_digest = track.slot, track.zones_digest
    copy_particulars(kept, track)
    for word in range(len(track.inside)):
        kept.inside[word] = track.inside[word]
    fleets.wipe(fleet, row)
    tracks.begin(track, report, slot)
    copy_particulars(track, kept)
    track.confirmed, track.zones_digest = True, kept.zones_digest
    for word in range(len(track.inside)):
        track.inside[word] = kept.inside[word]


@compiled
def _take_position(context: Context, fleet: Fleet, report: Row) -> int:
    row = _latest(fleet, report, True, NONE)
    # Too long ago to go on from; or so far ahead of the feed's clock that its time must have been wrong.
    if (
        row != NONE
        and max(report.time - fleet.tracks[row].time, fleet.tracks[row].time - report.known) >= tracks.SPLIT_AFTER_S
    ):
        _close(context, fleet, row)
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
        _wake(context, fleet, row, report)
    else:
        fleet.tracks[row].confirmed = True
    track, other = fleet.tracks[row], _latest(fleet, report, False, row)
    contested = other != NONE and fleet.tracks[other].track < track.track and fleet.tracks[other].time >= track.time
    if contested:
        track.jump_time = 0
    tracks.take_fix(context, track, report)
    if contested:
        watch_conflict(context, track, fleet.tracks[other])
    return row


@compiled
def _take_beacon(context: Context, fleet: Fleet, report: Row) -> int:
    row = _latest(fleet, report, False, NONE)
    if row == NONE:
        row = _open(context, fleet, report)
    track = fleet.tracks[row]
    track.beacon = True
    if report.time >= track.time:
        tracks.hear(track, report)
        watch_beacon(context, track)
    return row


@compiled
def _reschedule(fleet: Fleet, row: int) -> None:
    entry, track = fleet.entries[row], fleet.tracks[row]
    entry.due, entry.feed, entry.changed = tracks.next_due(track), track.feed, True


@compiled
def _tick(context: Context, fleet: Fleet, tick: Row) -> bool:
    """False if it ran out of room, and must be given again."""
    now = np.inf if tick.kind == END else tick.time
    for row in range(fleets.used_rows(fleet)):
        entry = fleet.entries[row]
        if entry.open and entry.due < now and entry.feed == tick.feed:
            if _lacks_room(context):
                return False
            track = fleet.tracks[row]
            if tracks.expiry(track) < now:
                _close(context, fleet, row)
                continue
            if track.running and track.known + MAX_GAP_S < now:
                end_run(context, track)
            clear_lapsed(context.run, context.events, track, now)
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
                watch_silence(context, fleet.tracks[row], report)
        elif (report.kind == TICK or report.kind == END) and not _tick(context, fleet, report):
            return index
        if row != NONE:
            _reschedule(fleet, row)
    return len(reports)


@kernel
def schedule_all(fleet: Fleet) -> None:
    for row in range(fleets.used_rows(fleet)):
        _reschedule(fleet, row)
        fleet.entries[row].changed = False
