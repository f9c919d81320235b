"""A ship whose positions run over land."""

from wakeline.base.geometry import wrapped
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f4, f8
from wakeline.models.chart import marks
from wakeline.models.chart.marks import is_marked
from wakeline.models.ship_types import is_large, works_alongside
from wakeline.stream.alerts.episodes import evidence_getter, note_finding
from wakeline.stream.alerts.kinds import INFO, WARNING, Event, Kind
from wakeline.stream.alerts.phrases import Wording, measured
from wakeline.stream.behaviours.waters import SLOW_KN, is_trusted
from wakeline.stream.core.behaviour import Behaviour, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import Report

KIND = Kind(code=14)
_LEAST_S = 120.0
# Training cannot have seen every canal and river, but few let a ship hold one course at sea speed for long.
_SEA_KN, _STEADY_DEGREES, _STEADY_S = 10.0, 10.0, 600.0


class Inland(Record):
    since: f8
    steady_since: f8
    cog: f4


class SailedInland(Record):
    duration_s: f4


_evidence = evidence_getter(SailedInland)


@compiled
def _on_fix(context: Context, track: Track, state: Inland, report: Report) -> None:
    # Small craft and tows go up creeks that neither the shoreline nor training knows of.
    seagoing = is_large(track.ship_type, track.length) and not works_alongside(track.ship_type)
    if not (
        seagoing
        and is_trusted(report)
        and track.sog > SLOW_KN
        and is_marked(context.chart, marks.LAND, track.lat, track.lon)
    ):
        state.since = 0
        return
    if not (state.since and track.sog >= _SEA_KN and abs(wrapped(track.cog - state.cog)) <= _STEADY_DEGREES):
        state.since, state.steady_since, state.cog = state.since or track.time, track.time, track.cog
    severity = WARNING if track.time - state.steady_since >= _STEADY_S else INFO
    if track.time - state.since >= _LEAST_S and note_finding(context, track, KIND, severity, state.since, 0):
        _evidence(context).duration_s = track.time - state.since


def _words(event: Event, seen: SailedInland, setting: Setting) -> Wording:
    lasted = measured("time inland", seen.duration_s, "s", event.fix_time, "on water")
    return Wording(f"has by its own reports been sailing for {lasted['seen']} where the chart shows land", [lasted])


BEHAVIOUR = Behaviour(
    "over-land",
    KIND,
    "A ship of 80 m or more reports two minutes under way well inland, where training saw no vessel. A note, "
    "since it may be a canal, until it has held its course at 10 kn for 10 minutes",
    words=_words,
    evidence=SailedInland,
    state=Inland,
    on_fix=_on_fix,
)
