"""A ship whose positions run over land."""

from wakeline.models.chart import marks
from wakeline.models.chart.marks import is_marked
from wakeline.models.records import Record, f4, f8
from wakeline.models.ship_types import is_large, works_alongside
from wakeline.stream.alerts.episodes import evidence_getter, note_finding
from wakeline.stream.alerts.kinds import WARNING, Event, Kind
from wakeline.stream.alerts.phrases import Wording, measured
from wakeline.stream.behaviours.waters import SLOW_KN, is_trusted
from wakeline.stream.compiled import compiled
from wakeline.stream.core.behaviour import Behaviour, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import Report

KIND = Kind(code=14)
_LEAST_S = 120.0


class Inland(Record):
    since: f8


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
    elif not state.since:
        state.since = track.time
    elif track.time - state.since >= _LEAST_S and note_finding(context, track, KIND, WARNING, state.since, 0):
        _evidence(context).duration_s = track.time - state.since


def _words(event: Event, seen: SailedInland, setting: Setting) -> Wording:
    lasted = measured("time inland", seen.duration_s, "s", event.fix_time, "on water")
    return Wording(f"reports that it has been sailing over land for {lasted['seen']}", [lasted])


BEHAVIOUR = Behaviour(
    "over-land",
    KIND,
    "A ship of 80 m or more reports two minutes under way well inland, where training saw no vessel",
    words=_words,
    evidence=SailedInland,
    state=Inland,
    on_fix=_on_fix,
)
