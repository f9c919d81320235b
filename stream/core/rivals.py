"""Gives every fix a track. One that is in doubt goes on a marked rival, and evidence decides which track is true."""

from wakeline.base.geometry import great_circle
from wakeline.base.toolkit.compiled import compiled
from wakeline.stream.alerts.kinds import Ending
from wakeline.stream.core.association import Among, latest
from wakeline.stream.core.context import Context, DropReason
from wakeline.stream.core.fleet import NONE, Fleet
from wakeline.stream.core.rows import end_contact, open_row
from wakeline.stream.core.state import Doubt, Track
from wakeline.stream.log.copying import copy_motion
from wakeline.stream.log.mmsi import is_placeholder
from wakeline.stream.log.records import MAX_GAP_S, STALE, Report, RowKind
from wakeline.stream.output import Rival
from wakeline.stream.tracks import life_cycle as tracks
from wakeline.stream.tracks.leaps import has_just_leapt
from wakeline.stream.tracks.summaries import has_moved_off


@compiled
def rival_row(context: Context, fleet: Fleet, report: Report, doubt: int) -> int:
    row = latest(fleet, report, Among.DISPLACED if doubt == Doubt.DISPLACED else Among.MISTIMED)
    return open_row(context, fleet, report, doubt) if row == NONE else row


@compiled
def _displaced_row(context: Context, fleet: Fleet, report: Report) -> int:
    """Its first false fixes came before the evidence did, and may have begun a track."""
    row = latest(fleet, report, Among.REACHING)
    if row != NONE and has_just_leapt(fleet.tracks[row], report.time):
        fleet.tracks[row].doubt, fleet.tracks[row].running = Doubt.DISPLACED, False
        return row
    return rival_row(context, fleet, report, Doubt.DISPLACED)


@compiled
def _new_row(context: Context, fleet: Fleet, report: Report) -> int:
    """For a fix that no track could have reached."""
    row = latest(fleet, report, Among.MISTIMING)
    if row != NONE:
        fleet.tracks[row].mistimed = report.known
        if report.known - fleet.tracks[row].known <= MAX_GAP_S:
            return rival_row(context, fleet, report, Doubt.MISTIMED)
        # The other times go on alone, so it is the clock that has changed.
        if 0 < report.time - fleet.tracks[row].time < tracks.SPLIT_AFTER_S:
            return row
        end_contact(context, fleet, row, Ending.LAPSED)
    before = latest(fleet, report, Among.TRUSTED)
    if before == NONE or is_placeholder(report.mmsi):
        return open_row(context, fleet, report, Doubt.BELIEVED)
    if report.coarse == STALE:
        return rival_row(context, fleet, report, Doubt.MISTIMED)
    other: Track = fleet.tracks[before]
    fixes, doubtful, seconds = other.fixes, other.doubtful, report.time - other.time
    metres = great_circle(other.lat, other.lon, report.lat, report.lon)
    mistimed, row = other.mistimed, open_row(context, fleet, report, Doubt.WILD)
    fleet.tracks[row].mistimed = mistimed
    left = fleet.tracks[row].left
    left.fixes, left.doubtful, left.distance_m, left.duration_s = fixes, doubtful, metres, seconds
    return row


@compiled
def row_for_fix(context: Context, fleet: Fleet, report: Report) -> int:
    """NONE only if its track has a later or a finer fix already."""
    if report.displaced:
        return _displaced_row(context, fleet, report)
    row = latest(fleet, report, Among.REACHING)
    if row == NONE:
        return _new_row(context, fleet, report)
    track: Track = fleet.tracks[row]
    # Too long ago to go on from; or so far ahead of the feed's clock that its time must have been wrong.
    if max(report.time - track.time, track.time - report.known) >= tracks.SPLIT_AFTER_S:
        end_contact(context, fleet, row, Ending.LAPSED)
        return _new_row(context, fleet, report)
    if report.time <= track.time or (report.coarse and report.time - track.fine_time <= MAX_GAP_S):
        context.run.dropped[DropReason.LATE if report.time <= track.time else DropReason.COARSE] += 1
        return NONE
    if track.resting and has_moved_off(track, report):
        tracks.begin_track(track, report)
    track.doubt = Doubt.BELIEVED
    return row


@compiled
def row_for_word(context: Context, fleet: Fleet, report: Report) -> int:
    """For a beacon's report, a text, or a report with no position."""
    row = latest(fleet, report, Among.ANY)
    return (
        open_row(context, fleet, report, Doubt.BELIEVED if report.kind == RowKind.BEACON else Doubt.DISPLACED)
        if row == NONE
        else row
    )


@compiled
def give_rival(context: Context, track: Track, is_second: bool) -> None:
    if track.doubt or is_second:
        fix: Rival = context.rivals[context.run.rivals]
        context.run.rivals += 1
        fix.mmsi, fix.track, fix.row, fix.doubt = track.mmsi, track.track, context.run.row, track.doubt or Doubt.SECOND
        fix.time = track.time
        copy_motion(fix, track)
