"""A row's life in the fleet: it is opened for a track, falls quiet, is kept while anything stands, and is closed."""

from wakeline.base.toolkit.compiled import compiled
from wakeline.stream.alerts.endings import is_lapse, review
from wakeline.stream.alerts.kinds import Ending
from wakeline.stream.core import fleet as fleets
from wakeline.stream.core import hooks
from wakeline.stream.core.association import is_better, next_track, note_keepers
from wakeline.stream.core.context import Context, EngineLimit
from wakeline.stream.core.fleet import NONE, Fleet, following
from wakeline.stream.core.state import MAX_TRACKS_PER_MMSI, Doubt, Track, episode_of
from wakeline.stream.log.mmsi import is_placeholder
from wakeline.stream.log.records import ESTABLISHED_FIXES, MAX_GAP_S, Report
from wakeline.stream.tracks import life_cycle as tracks


@compiled
def reschedule(fleet: Fleet, row: int) -> None:
    entry, track = fleet.entries[row], fleet.tracks[row]
    entry.due, entry.feed, entry.lost, entry.changed = tracks.next_due(track), track.feed, track.lost, True


@compiled
def settle(context: Context, fleet: Fleet, row: int, likeliest: int, cause: int) -> None:
    """After anything has happened to a row. One that is lost is kept only while an episode or an activity is open."""
    track: Track = fleet.tracks[row]
    review(context, track, fleet.tracks[likeliest], cause)
    if track.lost and not (track.open_episodes or (track.open_activities and cause != Ending.FEED_ENDED)):
        fleets.remove(fleet, row)
    else:
        reschedule(fleet, row)


@compiled
def end_contact(context: Context, fleet: Fleet, row: int, cause: int) -> None:
    track: Track = fleet.tracks[row]
    likeliest = note_keepers(context, fleet, row)
    if not track.lost:
        tracks.finish_track(context, track)
        reschedule(fleet, context.run.keeper)
    if not (is_lapse(cause) or cause == Ending.FEED_ENDED):
        hooks.on_give_up(context, track, None)
    track.lost = track.quiet = True
    settle(context, fleet, row, likeliest, cause)


@compiled
def _importance(track: Track) -> tuple[int, bool, bool, float, int]:
    gravest = -1
    for index in range(track.open_episodes):
        gravest = max(gravest, episode_of(track, index).severity)
    return gravest, track.doubt == Doubt.BELIEVED, track.fixes >= ESTABLISHED_FIXES, track.known, track.slot


@compiled
def _free_slot(context: Context, fleet: Fleet, mmsi: int) -> int:
    """At the limit, the least important track gives up its own."""
    taken, least, row = 0, NONE, following(fleet, mmsi, NONE)
    while row != NONE:
        taken |= 1 << fleet.tracks[row].slot
        if least == NONE or _importance(fleet.tracks[row]) < _importance(fleet.tracks[least]):
            least = row
        row = following(fleet, mmsi, row)
    for slot in range(MAX_TRACKS_PER_MMSI):
        if not taken >> slot & 1:
            return slot
    context.run.cut[EngineLimit.TRACKS] += 1
    end_contact(context, fleet, least, Ending.CROWDED_OUT)
    return fleet.tracks[least].slot


@compiled
def _lost_row(fleet: Fleet, report: Report) -> int:
    """The one that was heard last."""
    best, row = NONE, next_track(fleet, report.mmsi, report.feed, NONE)
    while row != NONE:
        if fleet.tracks[row].lost and (best == NONE or is_better(fleet.tracks[row], fleet.tracks[best])):
            best = row
        row = next_track(fleet, report.mmsi, report.feed, row)
    return best


@compiled
def open_row(context: Context, fleet: Fleet, report: Report, doubt: int) -> int:
    """A track that may be the vessel's own takes the row of a lost one, for its episodes and activities."""
    row = _lost_row(fleet, report) if doubt <= Doubt.WILD else NONE
    if row == NONE:
        slot = _free_slot(context, fleet, report.mmsi)
        row = fleets.add(fleet, report.mmsi)
        track = fleet.tracks[row]
        track.slot, track.born, track.separate = slot, report.known, is_placeholder(report.mmsi)
    track = fleet.tracks[row]
    tracks.begin_contact(track, report, track.slot)
    track.doubt = doubt
    return row


@compiled
def fall_quiet(context: Context, fleet: Fleet, track: Track) -> None:
    track.quiet, moved_on, row = True, False, next_track(fleet, track.mmsi, track.feed, NONE)
    while row != NONE:
        other: Track = fleet.tracks[row]
        moved_on |= other.doubt != Doubt.WILD and (other.first_time > track.time or other.time > track.time + MAX_GAP_S)
        row = next_track(fleet, track.mmsi, track.feed, row)
    if moved_on:  # the vessel is heard, on another track
        hooks.on_give_up(context, track, None)
    elif track.doubt == Doubt.BELIEVED and not track.beacon:
        hooks.on_quiet(context, track, None)
