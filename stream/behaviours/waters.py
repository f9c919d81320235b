"""What several behaviours ask of a vessel, and of the water that it is in."""

from wakeline.models.chart import marks
from wakeline.models.chart.marks import is_marked
from wakeline.models.ship_types import FISHING, GROUP_OF, is_large, works_alongside
from wakeline.stream.compiled import compiled
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import NO_STATUS

SLOW_KN = 2.0
_SHIP_M = 50


@compiled
def is_ship(track: Track) -> bool:
    """Too big to stop short or slide sideways on purpose. Only class A sends a status."""
    if works_alongside(track.ship_type) or GROUP_OF[track.ship_type] == FISHING:
        return False
    return bool(track.length >= _SHIP_M if track.length else track.status != NO_STATUS or is_large(track.ship_type, 0))


@compiled
def others_stop_here(context: Context, track: Track) -> bool:
    mark = marks.SHIPS_STOP if is_large(track.ship_type, track.length) else marks.BOATS_STOP
    return is_marked(context.chart, mark, track.lat, track.lon)


@compiled
def is_open_water(context: Context, track: Track) -> bool:
    """Well-known waters in which nobody stops: no berth, anchorage, lock or pilot station."""
    mark = marks.SHIPS_PASS if is_large(track.ship_type, track.length) else marks.BOATS_PASS
    return is_marked(context.chart, mark, track.lat, track.lon) and not others_stop_here(context, track)
