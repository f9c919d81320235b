"""Whether a silent vessel would have been heard, by how others around it have been, and usually are."""

from wakeline.base.geometry import moved, offset
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.vessel_classes import Size, is_ship
from wakeline.models.chart.marks import WELL_HEARD, Chart, is_marked
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import Coverage, Reception, Report

# All were chosen on a day in Houston, parts of which were made to fall silent.
WITNESSES = 3
_LEAST_MINUTES_HEARD = 4  # of its last ten
_MOST_LOST_SHARE, _MOST_PATCHY_SHARE = 0.2, 0.5
_MANY_WITNESSES = 20  # so many witnesses outweigh the weak transmitters of a marina
_EDGE_MARGIN = 3.0  # with witnesses on one side only, a silent ship this much farther off may mark a dead area
_WITNESS_NEAR_M = 3000.0
_ONWARD_WITNESS_M = 8000.0  # for a ship, whose aerial is high, if reception goes on past where it should be


@compiled
def _others_were_lost(coverage: Coverage) -> bool:
    """So it is a receiver that has failed, or reception that comes and goes."""
    many_lost = coverage.lost > _MOST_LOST_SHARE * coverage.witnesses
    patchy = coverage.witnesses < _MANY_WITNESSES and coverage.patchy > _MOST_PATCHY_SHARE * (coverage.witnesses + 1)
    return many_lost or patchy


@compiled
def _would_be_heard(track: Track, reception: Reception) -> bool:
    """Where it should be by now: among ships that are heard, or where several have lately been."""
    ahead = reception.ahead
    if min(ahead.lost_m, ahead.quiet_m) < ahead.witness_m * (1.0 if ahead.all_round else _EDGE_MARGIN):
        return False
    near_m = _ONWARD_WITNESS_M if ahead.onward and is_ship(track) else _WITNESS_NEAR_M
    if ahead.witnesses >= WITNESSES and (ahead.all_round or ahead.witness_m <= near_m):
        return True
    witnessed = max(ahead.witnesses, reception.behind.witnesses) >= WITNESSES
    return witnessed and reception.passers >= WITNESSES and not (ahead.lost or reception.behind.lost)


@compiled
def is_usually_heard(chart: Chart, track: Track, silence: Report) -> bool:
    """Training heard ships well all along its way, and no other is missing there. A boat's aerial is lower."""
    east, north = offset(track.lat, track.lon, silence.lat, silence.lon)
    for share in (0.0, 0.5, 1.0):
        lat, lon = moved(track.lat, track.lon, share * east, share * north)
        if not is_marked(chart, WELL_HEARD, lat, lon):
            return False
    ahead, behind = silence.reception.ahead, silence.reception.behind
    others_lost = ahead.lost or behind.lost or ahead.vanished or behind.vanished
    return track.size == Size.LARGE and silence.reception.was_steady and not others_lost


@compiled
def reception_is_good(chart: Chart, track: Track, silence: Report) -> bool:
    reception = silence.reception
    if reception.minutes_heard < _LEAST_MINUTES_HEARD or not reception.receiver_up:
        return False
    others_lost = _others_were_lost(reception.behind) or _others_were_lost(reception.ahead)
    return (not others_lost and _would_be_heard(track, reception)) or is_usually_heard(chart, track, silence)
