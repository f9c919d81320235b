"""The engine's loop: gives each report to its track, and each tick to the tracks whose time has come."""

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled, kernel, pinned
from wakeline.base.toolkit.record_ops import copy_record, prefetcher
from wakeline.base.toolkit.references import by_reference
from wakeline.stream.alerts.endings import is_lapse, start_holds
from wakeline.stream.alerts.judging import judge
from wakeline.stream.alerts.kinds import Ending
from wakeline.stream.core import fleet as fleets
from wakeline.stream.core import hooks
from wakeline.stream.core.association import Among, eldest, latest, likelihood, next_likelier, note_keepers, note_rival
from wakeline.stream.core.context import Context, DropReason
from wakeline.stream.core.fleet import NONE, Fleet, following
from wakeline.stream.core.rivals import give_rival, row_for_fix, row_for_word
from wakeline.stream.core.rows import end_contact, fall_quiet, open_row, reschedule, settle
from wakeline.stream.core.state import Doubt, Track
from wakeline.stream.log.mmsi import is_aid
from wakeline.stream.log.records import MAX_GAP_S, Report, RowKind
from wakeline.stream.tracks import life_cycle as tracks
from wakeline.stream.tracks.outsets import give_outset, is_forecast_due
from wakeline.stream.tracks.segments import end_run

ROOM = 512  # more rows of any output than one report can fill
_REPORTS_AHEAD = 3
_prefetch_report = prefetcher([range(Report.dtype.itemsize)])


@compiled
def _lacks_room(context: Context) -> bool:
    run = context.run
    return bool(
        run.steps + ROOM > len(context.steps)
        or run.minutes + ROOM > len(context.minutes)
        or max(run.segments, run.tracks, run.events, run.activities, run.rivals, run.outsets) + ROOM
        > len(context.events)
    )


@compiled
def _settle_all(context: Context, fleet: Fleet, row: int, likeliest: int) -> None:
    keeper, first = context.run.keeper, context.run.eldest
    judge(context, fleet.tracks[likeliest])
    settle(context, fleet, keeper, likeliest, Ending.LAPSED)
    if first != keeper:
        settle(context, fleet, first, likeliest, Ending.LAPSED)
    if row != keeper and row != first:
        reschedule(fleet, row)


@compiled
def _is_call(report: Report) -> bool:
    return report.kind == RowKind.MAYDAY or report.kind == RowKind.CANCELLATION


@compiled
def _take_word(context: Context, fleet: Fleet, report: Report, coming: Track) -> None:
    run, is_fix = context.run, report.kind == RowKind.POSITION
    row = row_for_fix(context, fleet, report) if is_fix else row_for_word(context, fleet, report)
    if row == NONE:
        return
    track: Track = fleet.tracks[row]
    if report.kind == RowKind.BEACON and report.time < track.time:
        run.dropped[DropReason.LATE] += 1
        return
    placed = is_fix and track.doubt == Doubt.BELIEVED
    if placed:
        note_rival(context.leg, fleet, row, report)
    likeliest = note_keepers(context, fleet, row)
    run.in_doubt = not (placed or report.kind == RowKind.BEACON or _is_call(report))
    start_holds(fleet.tracks[run.keeper], run.now, placed)
    fleets.prefetch_past(coming)
    if placed:
        tracks.take_fix(context, track, report)
        likeliest = row
    elif not _is_call(report) and (report.kind != RowKind.UNPLACED or track.doubt):
        track.beacon = report.kind == RowKind.BEACON
        tracks.hear(track, report)
    fleets.prefetch_behaviours(coming)
    if is_fix:
        give_rival(context, track, track.separate and row != run.eldest and not fleet.tracks[run.eldest].lost)
    hooks.on_word(context, fleet.tracks[likeliest], report)
    _settle_all(context, fleet, row, likeliest)


@compiled
def _row_for_aid(context: Context, fleet: Fleet, report: Report) -> int:
    """It has one only once it has been off position. One with a ship's MMSI has none, lest it take over her track."""
    if not is_aid(report.mmsi):
        context.run.dropped[DropReason.FALSE_AID] += report.off_position
        return NONE
    row = latest(fleet, report, Among.ANY)
    if row == NONE and (report.off_position or following(fleet, report.mmsi, NONE) != NONE):
        row = open_row(context, fleet, report, Doubt.BELIEVED)
    if row == NONE or report.time < fleet.tracks[row].time:
        context.run.dropped[DropReason.LATE] += row != NONE
        return NONE
    fleet.tracks[row].beacon = True
    tracks.hear(fleet.tracks[row], report)
    start_holds(fleet.tracks[row], context.run.now, False)
    return row


@compiled
def _take_signal(context: Context, fleet: Fleet, signal: Report) -> None:
    if signal.kind == RowKind.INTERFERENCE:
        row = eldest(fleet, signal.mmsi, signal.feed)
        row = open_row(context, fleet, signal, Doubt.DISPLACED) if row == NONE else row
    elif signal.kind == RowKind.AID:
        row = _row_for_aid(context, fleet, signal)
    else:
        row = latest(fleet, signal, Among.REACHING) if signal.kind == RowKind.APPROACH else NONE
        row = latest(fleet, signal, Among.ANY) if row == NONE else row
    if row != NONE:
        note_keepers(context, fleet, row)
        hooks.on_signal(context, fleet.tracks[row], signal)
        _settle_all(context, fleet, row, row)


@compiled
def _tick_row(context: Context, fleet: Fleet, row: int, tick: Report, now: float) -> None:
    track, cause = fleet.tracks[row], Ending.CONTACT_LOST if tick.doubtful else Ending.LAPSED
    if tick.kind == RowKind.END:
        cause = Ending.FEED_LOST if tick.doubtful else Ending.FEED_ENDED
    if not track.quiet and track.known + tracks.QUIET_AFTER_S < tick.time:
        fall_quiet(context, fleet, track)
    if tracks.expiry(track) < now:
        end_contact(context, fleet, row, Ending.VESSEL_LOST if track.lost and is_lapse(cause) else cause)
        return
    likeliest = note_keepers(context, fleet, row)
    if track.running and track.known + MAX_GAP_S < now:
        end_run(context, track)
        judge(context, track)
        reschedule(fleet, context.run.keeper)
    settle(context, fleet, row, likeliest, cause)


@compiled
def _is_due(fleet: Fleet, row: int, feed: int, now: float) -> bool:
    entry = fleet.entries[row]
    return bool(entry.open and entry.due <= now and entry.feed == feed)


@compiled
def _give_outsets(context: Context, fleet: Fleet, tick: Report) -> bool:
    """At the first tick of each interval. False if it ran out of room."""
    run = context.run
    issued = tick.time // run.forecast_interval * run.forecast_interval
    for row in range(fleet.rows.used if run.forecast_interval < np.inf and issued != run.forecast_issued else 0):
        if _is_due(fleet, row, tick.feed, np.inf) and is_forecast_due(fleet.tracks[row], issued):
            if _lacks_room(context):
                return False
            give_outset(context, fleet.tracks[row], issued)
    run.forecast_issued = issued
    return True


@compiled
def _tick(context: Context, fleet: Fleet, tick: Report) -> bool:
    """False if it ran out of room, and must be given again."""
    now = np.inf if tick.kind == RowKind.END else tick.time
    for first in range(fleet.rows.used):
        if _is_due(fleet, first, tick.feed, now):
            # A vessel's likeliest track goes last, so that it still gives the position when the others end.
            mmsi = fleet.tracks[first].mmsi
            row = next_likelier(fleet, mmsi, (False, -np.inf, 0))
            while row != NONE:
                reached = likelihood(fleet.tracks[row])
                if _is_due(fleet, row, tick.feed, now):
                    if _lacks_room(context):
                        return False
                    _tick_row(context, fleet, row, tick, now)
                row = next_likelier(fleet, mmsi, reached)
    return True


@pinned
@kernel
def advance(whole_context: Context, whole_fleet: Fleet, reports: Table, rows: Table, start: int) -> int:
    """Takes those rows of the reports. Gives where it stopped: the end, unless the outputs or the fleet are full."""
    context: Context = by_reference(whole_context)
    fleet: Fleet = by_reference(whole_fleet)
    for index in range(start, len(rows)):
        report = reports[rows[index]]
        context.run.row, context.run.now, context.run.in_doubt = rows[index], report.known, False
        if _lacks_room(context) or fleets.is_full(fleet):
            return index
        _prefetch_report(reports[rows[min(index + _REPORTS_AHEAD, len(rows) - 1)]])
        coming = fleet.tracks[max(0, following(fleet, reports[rows[min(index + 1, len(rows) - 1)]].mmsi, NONE))]
        fleets.prefetch_contact(coming)
        copy_record(context.report, report)
        if (
            report.kind == RowKind.POSITION
            or report.kind == RowKind.BEACON
            or report.kind == RowKind.UNPLACED
            or _is_call(report)
        ):
            _take_word(context, fleet, report, coming)
        elif report.kind == RowKind.REMARK:  # it is for the console
            continue
        elif report.kind != RowKind.TICK and report.kind != RowKind.END:
            _take_signal(context, fleet, report)
        elif not (_give_outsets(context, fleet, report) and _tick(context, fleet, report)):
            return index
    return len(rows)


@kernel
def schedule_all(fleet: Fleet) -> None:
    for row in range(fleet.rows.used):
        reschedule(fleet, row)
        fleet.entries[row].changed = False
