"""A vessel that is heard again after a silence, far from where it was forecast to be."""

from wakeline.base.geometry import bearing, length_of, offset
from wakeline.base.seamanship import STEAMING_KN
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f4, f8
from wakeline.base.vessel_classes import Size
from wakeline.models.routes.forecasting import begin, look_ahead
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.findings import evidence_getter, find
from wakeline.stream.alerts.kinds import Event, Kind, Severity
from wakeline.stream.alerts.paths import path_point
from wakeline.stream.alerts.phrases import Wording, measured
from wakeline.stream.core.behaviour import Behaviour, Reset, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import SILENT_AFTER_S, Report
from wakeline.stream.tracks.reception import reception_is_good

KIND = Kind(code=29, gravity=21, story=kinds.MOTION)
_RADII = 1.5  # by judgement: one vessel in ten lies outside the radius itself


class Unheard(Record):
    in_hearing: bool


class Astray(Record):
    since: f8
    from_lat: f8
    from_lon: f8
    lat: f8  # of the forecast
    lon: f8
    radius_m: f4


_evidence = evidence_getter(Astray)


@compiled
def _on_silence(context: Context, track: Track, state: Unheard, silence: Report) -> None:
    state.in_hearing = reception_is_good(context.chart, track, silence)


@compiled
def _on_fix(context: Context, track: Track, state: Unheard, report: Report) -> None:
    before, work, in_hearing = context.leg.before, context.forecaster, state.in_hearing
    seconds, outset, state.in_hearing = track.time - before.time, work.outset, False
    if seconds >= SILENT_AFTER_S and before.sog > STEAMING_KN and before.cog >= 0:
        outset.mmsi, outset.large, outset.past_s, outset.own_row = track.mmsi, track.size == Size.LARGE, 0, -1
        outset.lat, outset.lon, outset.sog, outset.cog = before.lat, before.lon, before.sog, before.cog
        begin(context.routes, context.sea, work, seconds)
        lat, lon, _, radius_m = look_ahead(context.routes, work, seconds)
        east, north = offset(lat, lon, track.lat, track.lon)
        if length_of(east, north) > _RADII * radius_m:
            found = find(context, KIND, Severity.WARNING, before.time)
            found.glaring, seen = in_hearing, _evidence(found)
            seen.since, seen.from_lat, seen.from_lon = before.time, before.lat, before.lon
            seen.lat, seen.lon, seen.radius_m = lat, lon, radius_m


def _words(event: Event, seen: Astray, setting: Setting) -> Wording:
    east, north = offset(seen.lat, seen.lon, event.lat, event.lon)
    radius = measured("radius of the forecast", seen.radius_m, "m", event.fix_time)
    away = measured("distance from it", length_of(east, north), "m", event.fix_time, f"under {radius['seen']}")
    side = measured("bearing from it", bearing(east, north), "°T", event.fix_time)
    lasted = measured("time unheard", event.fix_time - seen.since, "s", event.fix_time)
    path = [path_point(seen.since, seen.from_lat, seen.from_lon)]
    return Wording(
        f"is heard again after {lasted['seen']}, {away['seen']} from where it should be; nine in ten are within "
        f"{radius['seen']}",
        [away, side, radius, lasted],
        {"forecast": [*path, path_point(event.fix_time, seen.lat, seen.lon, seen.radius_m)]},
    )


BEHAVIOUR = Behaviour(
    "reappeared",
    KIND,
    "A ship that made over 5 kn is silent for 30 minutes to 6 hours, and is then over 1.5 times the forecast's radius "
    "from its forecast position",
    words=_words,
    evidence=Astray,
    state=Unheard,
    reset=Reset.WITH_CONTACT,
    on_fix=_on_fix,
    on_signal=_on_silence,
)
