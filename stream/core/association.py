"""Which of an MMSI's tracks a fix belongs to, and what the others say of it."""

from wakeline.base.toolkit.compiled import compiled
from wakeline.stream.alerts import kinds
from wakeline.stream.core.context import Leg
from wakeline.stream.core.fleet import NONE, Fleet, following
from wakeline.stream.core.state import Track, episode_of
from wakeline.stream.log.copying import copy_motion
from wakeline.stream.log.feeds import share_tracks
from wakeline.stream.log.records import AIRCRAFT, Report
from wakeline.stream.tracks.reach import FASTEST_FLIGHT_KN, could_reach, is_mistimed, top_speed
from wakeline.stream.tracks.segments import is_on_trail

ANY, REACHING, MISTIMING = range(3)  # which tracks `latest` chooses among


@compiled
def next_track(fleet: Fleet, mmsi: int, feed: int, row: int) -> int:
    """As `following`, among the tracks that this feed's reports can join."""
    row = following(fleet, mmsi, row)
    while row != NONE and not share_tracks(fleet.tracks[row].feed, feed):
        row = following(fleet, mmsi, row)
    return row


@compiled
def _reaches(track: Track, report: Report) -> bool:
    knots = top_speed(track, track.sog if track.measured else 0.0, report.sog)
    return could_reach(track, report, FASTEST_FLIGHT_KN if report.craft == AIRCRAFT else knots)


@compiled
def _explains_by_timing(track: Track, report: Report) -> bool:
    """A relay that stamps its own time, or a wrong clock, shows a vessel where it has been or is yet to be."""
    on_trail = track.sog > 1 and is_on_trail(track, report.lat, report.lon)
    return track.confirmed and (on_trail or is_mistimed(track, report))


@compiled
def latest(fleet: Fleet, report: Report, among: int) -> int:
    """A confirmed track, if there is one."""
    best, row = NONE, next_track(fleet, report.mmsi, report.feed, NONE)
    while row != NONE:
        track: Track = fleet.tracks[row]
        fits = not track.lost and (
            among == ANY or (_reaches(track, report) if among == REACHING else _explains_by_timing(track, report))
        )
        if fits and (best == NONE or _is_better(track, fleet.tracks[best])):
            best = row
        row = next_track(fleet, report.mmsi, report.feed, row)
    return best


@compiled
def _is_better(track: Track, best: Track) -> bool:
    return bool((track.confirmed, track.time, track.slot) > (best.confirmed, best.time, best.slot))


@compiled
def eldest(fleet: Fleet, report: Report) -> int:
    best, row = NONE, next_track(fleet, report.mmsi, report.feed, NONE)
    while row != NONE:
        track: Track = fleet.tracks[row]
        if track.confirmed and not track.lost and (best == NONE or _is_elder(track, fleet.tracks[best])):
            best = row
        row = next_track(fleet, report.mmsi, report.feed, row)
    return best


@compiled
def _is_elder(track: Track, other: Track) -> bool:
    return bool((track.first_time, track.slot) < (other.first_time, other.slot))


@compiled
def _has_identity_alert(track: Track) -> bool:
    found = False
    for index in range(track.open_episodes):
        found |= episode_of(track, index).story == kinds.IDENTITY
    return found


@compiled
def note_rival(leg: Leg, fleet: Fleet, own_row: int, report: Report) -> None:
    """Called before the track takes the fix."""
    track: Track = fleet.tracks[own_row]
    rival, row, leg.told_elsewhere = NONE, next_track(fleet, report.mmsi, report.feed, NONE), False
    while row != NONE:
        other: Track = fleet.tracks[row]
        if row != own_row and not other.lost:
            leg.told_elsewhere |= _has_identity_alert(other)
            heard_between = _is_elder(other, track) and other.time >= track.time
            if heard_between and (rival == NONE or _is_better(other, fleet.tracks[rival])):
                rival = row
        row = next_track(fleet, report.mmsi, report.feed, row)
    leg.rival_fixes = 0
    if rival != NONE:
        other = fleet.tracks[rival]
        copy_motion(leg.rival, other)
        leg.rival.time, leg.rival_fixes = other.time, other.fixes
        leg.rival_apart = not (_reaches(other, report) or _explains_by_timing(other, report))
