"""A visit to one of the user's zones, from the first fix inside to the last, or over the leg that passed through.

If that leg is a silence, the visit is inferred.
"""

from typing import Annotated, Any

from wakeline.base.geometry import wrapped
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, u1
from wakeline.stream.core.activity import Activity, switch
from wakeline.stream.core.behaviour import Setting
from wakeline.stream.core.conduct import ActivitySpan
from wakeline.stream.core.context import Context, EngineLimit, is_inferred
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import Report
from wakeline.stream.zones.locating import entry_share
from wakeline.stream.zones.records import Touch, Zone

_CODE = 5
MAX_VISITS = 8
_MOST_ENTERED = 48  # at one fix, so that its events fit in the room that is kept for them


class Visit(ActivitySpan):
    severity: u1  # its zone's
    inferred: bool


class Visits(Record):
    visits: Annotated[Table, Visit, MAX_VISITS]


_set_open = switch(_CODE, Visit)


@compiled
def _is_inside(context: Context, zone_id: int) -> bool:
    inside = False
    for at in range(context.leg.touched):
        touch: Touch = context.touched[at]
        inside |= touch.inside and context.zones.zones[touch.zone].id == zone_id
    return inside


@compiled
def _is_visiting(state: Visits, zone_id: int) -> bool:
    found = False
    for at in range(MAX_VISITS):
        found |= state.visits[at].open and state.visits[at].subject == zone_id
    return found


@compiled
def _enter(context: Context, track: Track, state: Visits, zone: Zone, touch: Touch) -> None:
    """At the limit, the visit to the least grave zone is closed or not opened."""
    visit: Visit = state.visits[0]
    inside, before = touch.inside, context.leg.before
    for at in range(MAX_VISITS):
        if (state.visits[at].open, state.visits[at].severity) < (visit.open, visit.severity):
            visit = state.visits[at]
    context.run.cut[EngineLimit.VISITS] += visit.open
    if not visit.open or visit.severity < zone.severity:
        _set_open(context, track, visit, False)
        visit.subject, visit.end, visit.lat, visit.lon = zone.id, track.time, track.lat, track.lon
        visit.start, visit.severity = track.time if inside else before.time, zone.severity
        visit.inferred = is_inferred(context.leg, touch)
        if not inside:
            share = entry_share(context.zones, zone, before, track)
            visit.lat = before.lat + (track.lat - before.lat) * share
            visit.lon = wrapped(before.lon + (track.lon - before.lon) * share)
        _set_open(context, track, visit, True)
        _set_open(context, track, visit, inside)


@compiled
def _on_fix(context: Context, track: Track, state: Visits, report: Report) -> None:
    for at in range(MAX_VISITS if track.open_activities else 0):
        visit: Visit = state.visits[at]
        if visit.open and _is_inside(context, visit.subject):
            visit.end = track.time
        elif visit.open:
            _set_open(context, track, visit, False)
    last_event = context.run.activities + 2 * _MOST_ENTERED
    for at in range(context.leg.touched):
        touch: Touch = context.touched[at]
        zone: Zone = context.zones.zones[touch.zone]
        if (touch.inside or not touch.was_inside) and not zone.everywhere and not _is_visiting(state, zone.id):
            if context.run.activities < last_event:
                _enter(context, track, state, zone, touch)
            else:
                context.run.cut[EngineLimit.VISITS] += 1


@compiled
def _on_give_up(context: Context, track: Track, state: Visits, nothing: None) -> None:
    for at in range(MAX_VISITS):
        _set_open(context, track, state.visits[at], False)


def _details(visit: Visit, setting: Setting) -> dict[str, Any]:
    return {"place": setting.policy.zones.name_of_id.get(visit.subject), "inferred": visit.inferred}


ACTIVITY = Activity("zone-visit", _CODE, Visit, _details, _on_fix, _on_give_up, state=Visits)
