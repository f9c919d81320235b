"""A ship whose positions run over land."""

from wakeline.base.geometry import wrapped
from wakeline.base.seamanship import UNDER_WAY_KN
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f4, f8
from wakeline.models.chart import marks
from wakeline.models.chart.marks import is_marked
from wakeline.stream.alerts.findings import evidence_getter, find
from wakeline.stream.alerts.kinds import Event, Kind, Severity
from wakeline.stream.alerts.phrases import Wording, measured
from wakeline.stream.core.behaviour import Behaviour, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import Report

KIND = Kind(code=14, gravity=28)
_INLAND_S = 120.0  # by judgement: longer than a poor fix wanders
# By judgement. Training cannot have seen every canal and river, but few let a ship hold her course at sea speed.
_SEA_KN, _STRAIGHT_ON_DEGREES, _STRAIGHT_ON_S = 10.0, 10.0, 600.0


class Inland(Record):
    since: f8
    steady_since: f8
    cog: f4


class SailedInland(Record):
    duration_s: f4


_evidence = evidence_getter(SailedInland)


@compiled
def _on_fix(context: Context, track: Track, state: Inland, report: Report) -> None:
    if not (track.sog > UNDER_WAY_KN and is_marked(context.chart, marks.LAND, track.lat, track.lon)):
        state.since = 0
        return
    if not (state.since and track.sog >= _SEA_KN and abs(wrapped(track.cog - state.cog)) <= _STRAIGHT_ON_DEGREES):
        state.since, state.steady_since, state.cog = state.since or track.time, track.time, track.cog
    if track.time - state.since >= _INLAND_S:
        found = find(context, KIND, Severity.WARNING, state.since)
        found.glaring = track.time - state.steady_since >= _STRAIGHT_ON_S
        _evidence(found).duration_s = track.time - state.since


def _words(event: Event, seen: SailedInland, setting: Setting) -> Wording:
    lasted = measured("time inland", seen.duration_s, "s", event.fix_time, "on water")
    return Wording(f"has by its own reports been sailing for {lasted['seen']} where the chart shows land", [lasted])


BEHAVIOUR = Behaviour(
    "over-land",
    KIND,
    "A ship is under way well inland for two minutes, where training saw no vessel. A note until it holds its course "
    "at 10 kn for 10 minutes, since it may be in a canal",
    words=_words,
    evidence=SailedInland,
    state=Inland,
    on_fix=_on_fix,
)
