"""Which of an MMSI's tracks a fix belongs to, and what the others say of it."""

from wakeline.base.codes import Code
from wakeline.base.seamanship import STOPPED_KN
from wakeline.base.toolkit.compiled import compiled
from wakeline.stream.alerts import kinds
from wakeline.stream.core.context import Context, Leg
from wakeline.stream.core.fleet import NONE, Fleet, following
from wakeline.stream.core.state import Doubt, Track, has_episode
from wakeline.stream.log.copying import copy_motion
from wakeline.stream.log.feeds import share_tracks
from wakeline.stream.log.records import ESTABLISHED_FIXES, Craft, Report
from wakeline.stream.tracks.reach import FASTEST_FLIGHT_KN, could_reach, is_mistimed, top_speed
from wakeline.stream.tracks.segments import is_on_trail
from wakeline.stream.tracks.wake import is_in_wake


# Which tracks `latest` chooses among: all, those believed, those that could have reached the fix, and those that
# would have at another time. The last two are those with one doubt.
class Among(Code):
    ANY = 0
    TRUSTED = 1
    REACHING = 2
    MISTIMING = 3
    MISTIMED = 4
    DISPLACED = 5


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
    return could_reach(track, report, FASTEST_FLIGHT_KN if report.craft == Craft.AIRCRAFT else knots)


@compiled
def _explains_by_timing(track: Track, report: Report) -> bool:
    """A relay that stamps its own time, or a wrong clock, shows a vessel where it has been or is yet to be."""
    if is_mistimed(track, report) or (track.sog > STOPPED_KN and is_on_trail(track, report.lat, report.lon)):
        return True
    return is_in_wake(track, report.lat, report.lon)


@compiled
def _fits(track: Track, report: Report, among: int) -> bool:
    if among == Among.REACHING:
        return track.doubt <= Doubt.WILD and _reaches(track, report)
    if among == Among.MISTIMED or among == Among.DISPLACED:
        return track.doubt == (Doubt.MISTIMED if among == Among.MISTIMED else Doubt.DISPLACED)
    return among == Among.ANY or (
        track.doubt == Doubt.BELIEVED and (among == Among.TRUSTED or _explains_by_timing(track, report))
    )


@compiled
def likelihood(track: Track) -> tuple[bool, float, int]:
    """Orders the tracks of one MMSI."""
    return track.doubt == Doubt.BELIEVED, track.time, int(track.slot)


@compiled
def is_better(track: Track, best: Track) -> bool:
    return likelihood(track) > likelihood(best)


@compiled
def latest(fleet: Fleet, report: Report, among: int) -> int:
    """One that is believed, if there is any."""
    best, row = NONE, next_track(fleet, report.mmsi, report.feed, NONE)
    while row != NONE:
        track: Track = fleet.tracks[row]
        if not track.lost and _fits(track, report, among) and (best == NONE or is_better(track, fleet.tracks[best])):
            best = row
        row = next_track(fleet, report.mmsi, report.feed, row)
    return best


@compiled
def _is_elder(track: Track, other: Track) -> bool:
    return bool((track.born, track.slot) < (other.born, other.slot))


@compiled
def next_likelier(fleet: Fleet, mmsi: int, than: tuple[bool, float, int]) -> int:
    """The least likely of the MMSI's rows that are likelier than that."""
    best, row = NONE, following(fleet, mmsi, NONE)
    while row != NONE:
        track: Track = fleet.tracks[row]
        if likelihood(track) > than and (best == NONE or is_better(fleet.tracks[best], track)):
            best = row
        row = following(fleet, mmsi, row)
    return best


@compiled
def eldest(fleet: Fleet, mmsi: int, feed: int) -> int:
    """The row for what concerns the MMSI itself: the one that has such an alert already, or else the first made."""
    best, row = NONE, next_track(fleet, mmsi, feed, NONE)
    while row != NONE:
        if has_episode(fleet.tracks[row], kinds.IDENTITY):
            return row
        if best == NONE or _is_elder(fleet.tracks[row], fleet.tracks[best]):
            best = row
        row = next_track(fleet, mmsi, feed, row)
    return best


@compiled
def note_keepers(context: Context, fleet: Fleet, own_row: int) -> int:
    """Gives the vessel's likeliest track. Never another that is lost: whether its row is kept depends on its alerts."""
    run, track = context.run, fleet.tracks[own_row]
    run.keeper = run.eldest = likeliest = own_row
    row = next_track(fleet, track.mmsi, track.feed, NONE)
    while row != NONE:
        other: Track = fleet.tracks[row]
        if row != own_row:
            run.eldest = NONE
            if not (track.separate or other.separate):
                if _is_elder(other, fleet.tracks[run.keeper]) and not track.open_episodes:
                    run.keeper = row
                if other.doubt == Doubt.BELIEVED and not other.lost and is_better(other, fleet.tracks[likeliest]):
                    likeliest = row
        row = next_track(fleet, track.mmsi, track.feed, row)
    if run.eldest == NONE:
        run.eldest = eldest(fleet, track.mmsi, track.feed)
    return likeliest


@compiled
def note_rival(leg: Leg, fleet: Fleet, own_row: int, report: Report) -> None:
    """Called before the track takes the fix. When it and an older one both go on, it is a second transmitter's."""
    track: Track = fleet.tracks[own_row]
    rival, row = NONE, next_track(fleet, report.mmsi, report.feed, NONE)
    while row != NONE:
        other: Track = fleet.tracks[row]
        if row != own_row and not other.lost and other.doubt == Doubt.BELIEVED:
            heard_between = (other.first_time, other.slot) < (track.first_time, track.slot) and other.time >= track.time
            if heard_between and (rival == NONE or is_better(other, fleet.tracks[rival])):
                rival = row
        row = next_track(fleet, report.mmsi, report.feed, row)
    leg.rival_fixes = 0
    if rival != NONE:
        other = fleet.tracks[rival]
        copy_motion(leg.rival, other)
        leg.rival.time, leg.rival_fixes = other.time, other.fixes
        leg.rival_apart = not (_reaches(other, report) or _explains_by_timing(other, report))
        established = min(track.fixes + 1, other.fixes) >= ESTABLISHED_FIXES
        if leg.rival_apart and established and not (report.interfered or track.separate or other.separate):
            (track if _is_elder(other, track) else other).separate = True
