"""Two transmitters that take turns under one MMSI."""

from wakeline.models.records import Record, f4
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.episodes import evidence_getter, note_finding
from wakeline.stream.alerts.kinds import WARNING, Event, Kind
from wakeline.stream.alerts.phrases import Wording, distance_text, observed
from wakeline.stream.behaviours.position_jump import ESTABLISHED_FIXES
from wakeline.stream.compiled import compiled
from wakeline.stream.core.behaviour import Behaviour, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.geometry import distance
from wakeline.stream.log.mmsi import is_placeholder
from wakeline.stream.log.records import Report

KIND = Kind(code=10, story=kinds.IDENTITY, hold_s=3 * 3600.0)


class Rival(Record):
    distance_m: f4
    lat: f4
    lon: f4


_evidence = evidence_getter(Rival)


@compiled
def _on_fix(context: Context, track: Track, state: None, report: Report) -> None:
    rival = context.leg.rival
    shared = min(track.fixes, context.leg.rival_fixes) >= ESTABLISHED_FIXES and not is_placeholder(track.mmsi)
    if shared and note_finding(context, track, KIND, WARNING, track.first_time, 0):
        seen = _evidence(context)
        seen.distance_m, seen.lat, seen.lon = distance(rival.lat, rival.lon, track.lat, track.lon), rival.lat, rival.lon


def _words(event: Event, seen: Rival, setting: Setting) -> Wording:
    evidence = observed("the other transmitter", f"{seen.lat:.3f}, {seen.lon:.3f}", "one vessel to an MMSI")
    return Wording(f"shares its MMSI with another transmitter {distance_text(seen.distance_m)} away", [evidence])


BEHAVIOUR = Behaviour(
    "identity-conflict",
    KIND,
    "Two transmitters take turns under one MMSI. Factory-default MMSIs raise neither this nor a jump",
    words=_words,
    evidence=Rival,
    on_fix=_on_fix,
)
