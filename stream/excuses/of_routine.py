"""The ground for an excuse that officers have given themselves."""

from typing import Any

from wakeline.base.toolkit.compiled import compiled
from wakeline.stream.alerts.grading import is_lifted, sized
from wakeline.stream.alerts.kinds import Found, Severity
from wakeline.stream.behaviours import zone
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.excuses.of_vessel import is_pair
from wakeline.stream.routines.matching import NO_ROUTINE, routine_for

_ZONE = zone.KIND.code


@compiled
def _routine_of(context: Context, vessel: Any) -> int:
    case = context.case
    case.mmsi, case.ship_type, case.length = vessel.mmsi, vessel.ship_type, vessel.length
    return routine_for(context.routines, case)


@compiled
def is_routine(context: Context, track: Track, found: Found) -> bool:
    """Never of what would be critical, as a listed vessel's warning would."""
    if not len(context.routines.terms) or sized(track, found) == Severity.CRITICAL or is_lifted(context, track, found):
        return False
    case = context.case
    case.kind, case.zone_rule = found.kind, found.subject if found.kind == _ZONE else 0
    case.time, case.lat, case.lon = context.run.now, track.lat, track.lon
    number = _routine_of(context, track)
    if number == NO_ROUTINE and is_pair(found):
        number = _routine_of(context, context.report.nearest)
    found.routine = number + 1
    return number != NO_ROUTINE
