"""What several behaviours ask of a vessel, and of the water that it is in."""

import numpy as np

from wakeline.base.toolkit.compiled import compiled
from wakeline.models.chart import marks
from wakeline.models.chart.marks import is_marked
from wakeline.models.ship_types import CARGO, FISHING, GROUP_OF, PASSENGER, TANKER, is_large, works_alongside
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import NO_STATUS, SHIP, Report

SLOW_KN = 2.0
_SHIP_M = 50


@compiled
def is_trusted(report: Report) -> bool:
    """It is of a vessel, whose position comes from a working sensor."""
    return bool(report.craft == SHIP and not report.doubtful)


@compiled
def is_ship(track: Track) -> bool:
    """Too big to stop short or slide sideways on purpose. Lengths are often in feet, so it takes a second sign."""
    group = GROUP_OF[track.ship_type]
    if works_alongside(track.ship_type) or group == FISHING or 0 < track.length < _SHIP_M:
        return False
    if track.length:
        return bool(PASSENGER <= group <= TANKER or not np.isnan(track.heading))
    # Only class A sends a status.
    return bool(CARGO <= group <= TANKER or (track.ship_type == 0 and track.status != NO_STATUS))


@compiled
def others_stop_here(context: Context, track: Track) -> bool:
    mark = marks.SHIPS_STOP if is_large(track.ship_type, track.length) else marks.BOATS_STOP
    return is_marked(context.chart, mark, track.lat, track.lon)


@compiled
def is_open_water(context: Context, track: Track) -> bool:
    """Well-known waters in which few stop: no berth, anchorage, lock or pilot station."""
    mark = marks.SHIPS_PASS if is_large(track.ship_type, track.length) else marks.BOATS_PASS
    known = is_marked(context.chart, mark, track.lat, track.lon) or is_marked(
        context.chart, marks.ONE_WAY, track.lat, track.lon
    )
    return known and not others_stop_here(context, track)
