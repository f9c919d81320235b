"""A vessel that falls silent where it should be heard."""

from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f4, u1
from wakeline.models.ship_types import FISHING, GROUP_OF, PLEASURE
from wakeline.stream.alerts.episodes import evidence_getter, note_finding
from wakeline.stream.alerts.kinds import INFO, WARNING, Event, Kind
from wakeline.stream.alerts.phrases import Wording, measured
from wakeline.stream.behaviours.waters import is_ship
from wakeline.stream.core.behaviour import Behaviour, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import WITNESS_M, Coverage, Reception, Report

KIND = Kind(code=8, hold_s=0.0, stands=True)
_WITNESSES = 3
_LEAST_MINUTES_HEARD = 4  # of its last ten
_MOST_LOST_SHARE, _MOST_PATCHY_SHARE = 0.2, 0.5
_CROWD = 20  # so many witnesses outweigh the weak transmitters of a marina
_EDGE_MARGIN = 3.0  # with witnesses on one side only, a silent ship this much farther off may mark a dead area
_WITNESS_NEAR_M = 3000.0
_ONWARD_WITNESS_M = 8000.0  # for a ship, whose aerial is high, if reception goes on past where it should be


class Silent(Record):
    duration_s: f4
    witnesses: u1
    ahead: bool  # they are around where it should be, not where it was last heard


_evidence = evidence_getter(Silent)


@compiled
def _others_were_lost(coverage: Coverage) -> bool:
    """So it is a receiver that has failed, or reception that comes and goes."""
    many_lost = coverage.lost > _MOST_LOST_SHARE * coverage.witnesses
    patchy = coverage.witnesses < _CROWD and coverage.patchy > _MOST_PATCHY_SHARE * (coverage.witnesses + 1)
    return many_lost or patchy


@compiled
def _would_be_heard(track: Track, reception: Reception) -> bool:
    """Where it should be by now: among ships that are heard, or where several have lately been."""
    ahead = reception.ahead
    if min(ahead.lost_m, ahead.quiet_m) < ahead.witness_m * (1.0 if ahead.all_round else _EDGE_MARGIN):
        return False
    near_m = _ONWARD_WITNESS_M if ahead.onward and is_ship(track) else _WITNESS_NEAR_M
    if ahead.witnesses >= _WITNESSES and (ahead.all_round or ahead.witness_m <= near_m):
        return True
    watched = max(ahead.witnesses, reception.behind.witnesses) >= _WITNESSES
    return watched and reception.passers >= _WITNESSES and not (ahead.lost or reception.behind.lost)


@compiled
def reception_is_good(track: Track, reception: Reception) -> bool:
    if reception.minutes_heard < _LEAST_MINUTES_HEARD or not reception.receiver_up:
        return False
    others_lost = _others_were_lost(reception.behind) or _others_were_lost(reception.ahead)
    return not others_lost and _would_be_heard(track, reception)


@compiled
def _on_silence(context: Context, track: Track, state: None, silence: Report) -> None:
    reception, group = silence.reception, GROUP_OF[track.ship_type]
    if group == PLEASURE or not reception_is_good(track, reception):
        return
    # Launches and ferries switch off as they come alongside.
    severity = WARNING if is_ship(track) or group == FISHING else INFO
    if note_finding(context, track, KIND, severity, track.time, 0):
        seen = _evidence(context)
        seen.duration_s, seen.ahead = context.run.now - track.time, reception.ahead.witnesses >= _WITNESSES
        seen.witnesses = reception.ahead.witnesses if seen.ahead else reception.behind.witnesses


def _words(event: Event, seen: Silent, setting: Setting) -> Wording:
    place = "where it should be" if seen.ahead else "its last position"
    lasted = measured("silence", seen.duration_s, "s", event.time, "a report every few seconds")
    speed = measured("speed when last heard", event.sog, "kn", event.fix_time)
    heard = measured("heard throughout", seen.witnesses, "vessels", event.time)
    reach = measured(f"their greatest range from {place}", WITNESS_M, "m", event.time)
    return Wording(
        f"fell silent at {speed['seen']} and has not been heard for {lasted['seen']}, while "
        f"{'at least ' * (seen.witnesses == 255)}{heard['seen']} within {reach['seen']} of {place} have been",
        [lasted, speed, heard, reach],
    )


BEHAVIOUR = Behaviour(
    "gone-dark",
    KIND,
    "A vessel over 5 kn that was heard steadily is silent for 30 minutes, while three nearby are heard throughout, "
    "and ships are heard where it should be. Not if others fell silent with it. A note for small craft other than "
    "fishing vessels, and nothing for pleasure craft",
    words=_words,
    evidence=Silent,
    on_silence=_on_silence,
)
