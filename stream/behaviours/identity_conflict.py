"""Two transmitters that take turns under one MMSI."""

from wakeline.base.geometry import great_circle
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f4, f8
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.findings import evidence_getter, find
from wakeline.stream.alerts.kinds import Event, Kind, Severity
from wakeline.stream.alerts.phrases import Wording, measured
from wakeline.stream.core.behaviour import Behaviour, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import ESTABLISHED_FIXES, Report

KIND = Kind(code=10, gravity=37, story=kinds.IDENTITY, hold_s=6 * 3600.0)
_LEAST_APART_M = 3704.0  # chosen on the US traffic, in which nearer ones were one ship's faulty fixes


class Other(Record):
    distance_m: f4
    time: f8
    lat: f8
    lon: f8


_evidence = evidence_getter(Other)


@compiled
def _on_fix(context: Context, track: Track, state: None, report: Report) -> None:
    leg, rival = context.leg, context.leg.rival
    if min(track.fixes, leg.rival_fixes) >= ESTABLISHED_FIXES and leg.rival_apart:
        apart_m = great_circle(rival.lat, rival.lon, track.lat, track.lon)
        if apart_m >= _LEAST_APART_M:
            found = find(context, KIND, Severity.WARNING, track.first_time)
            found.measure, seen = apart_m, _evidence(found)
            seen.distance_m, seen.time, seen.lat, seen.lon = apart_m, rival.time, rival.lat, rival.lon


def _words(event: Event, seen: Other, setting: Setting) -> Wording:
    apart = measured("distance between the two", seen.distance_m, "m", event.fix_time, "one vessel to an MMSI")
    place = [
        measured("latitude of the other", seen.lat, "°N", seen.time),
        measured("longitude of the other", seen.lon, "°E", seen.time),
    ]
    return Wording(f"shares its MMSI with another transmitter {apart['seen']} away", [apart, *place])


BEHAVIOUR = Behaviour(
    "identity-conflict",
    KIND,
    "Two or more transmitters use one MMSI, on separate tracks at least 2 NM apart",
    words=_words,
    evidence=Other,
    on_fix=_on_fix,
)
