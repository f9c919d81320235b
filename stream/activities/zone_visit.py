"""A visit to one of the user's zones, from the first fix inside to the last, or over the leg that passed through."""

from typing import Any

from wakeline.base.toolkit.compiled import compiled
from wakeline.stream.core.activity import Activity, switch
from wakeline.stream.core.behaviour import Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.doing import MAX_VISITS, Spell
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import Report
from wakeline.stream.zones.records import Touch

_CODE = 5
_set_open = switch(_CODE, Spell)


@compiled
def _is_inside(context: Context, zone_id: int) -> bool:
    inside = False
    for at in range(context.leg.touched):
        touch: Touch = context.touched[at]
        inside |= touch.inside and context.zones.zones[touch.zone].id == zone_id
    return inside


@compiled
def visit_to(track: Track, zone_id: int) -> int:
    """Its place among the track's visits, or MAX_VISITS."""
    at = 0
    while at < MAX_VISITS and not (track.visits[at].open and track.visits[at].subject == zone_id):
        at += 1
    return at


@compiled
def _enter(context: Context, track: Track, zone_id: int, inside: bool) -> None:
    for at in range(MAX_VISITS):
        visit: Spell = track.visits[at]
        if not visit.open:
            visit.subject, visit.end, visit.lat, visit.lon = zone_id, track.time, track.lat, track.lon
            visit.start = track.time if inside else context.leg.before.time
            _set_open(context, track, visit, True)
            _set_open(context, track, visit, inside)
            return


@compiled
def _on_fix(context: Context, track: Track, state: None, report: Report) -> None:
    for at in range(MAX_VISITS if track.open_activities else 0):
        visit: Spell = track.visits[at]
        if visit.open and _is_inside(context, visit.subject):
            visit.end = track.time
        elif visit.open:
            _set_open(context, track, visit, False)
    for at in range(context.leg.touched):
        touch: Touch = context.touched[at]
        zone_id = context.zones.zones[touch.zone].id
        if (touch.inside or not touch.was_inside) and visit_to(track, zone_id) == MAX_VISITS:
            _enter(context, track, zone_id, touch.inside)


@compiled
def _on_give_up(context: Context, track: Track, state: None, nothing: None) -> None:
    for at in range(MAX_VISITS):
        _set_open(context, track, track.visits[at], False)


def _details(visit: Spell, setting: Setting) -> dict[str, Any]:
    return {"place": setting.policy.zones.name_of_id.get(visit.subject)}


ACTIVITY = Activity("zone-visit", _CODE, Spell, _details, _on_fix, _on_give_up)
