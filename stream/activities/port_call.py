"""A stay in a port, from its first berth to its last, however often the vessel shifts between them."""

from typing import Any

from wakeline.base.geometry import distance
from wakeline.base.seamanship import CROWD, NavStatus
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import f8, u2
from wakeline.base.vessel_classes import DUTY_OF, Size, is_large
from wakeline.models.chart import marks
from wakeline.models.chart.marks import is_marked
from wakeline.models.chart.sites import site_at, site_name
from wakeline.models.sea.port_names import place_at
from wakeline.models.sea.ports import NO_PORT, port_at
from wakeline.models.sea.shore import nearest_shore
from wakeline.models.sea.surroundings import OFFSHORE_M, surroundings
from wakeline.stream.core.activity import Activity, closer, switch
from wakeline.stream.core.behaviour import Setting
from wakeline.stream.core.conduct import ActivitySpan, Rest
from wakeline.stream.core.context import Context, ExcusedActivity
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import Report

_CODE = 0
_LEFT_M, _AWAY_S = 3000.0, 6 * 3600.0
_PIER_M, _CROWDED_PIER_M = 1000.0, 2000.0  # from the shoreline, which lacks piers and much made land


class PortCall(ActivitySpan):
    arrival_seen: bool
    site: u2
    berths: u2
    berth_since: f8
    berth_lat: f8
    berth_lon: f8


_set_open = switch(_CODE, PortCall)


@compiled
def _has_left(context: Context, track: Track, call: PortCall) -> bool:
    if track.lying.how == Rest.AT_BERTH and track.lying.since == call.berth_since:
        return False
    if track.time - call.end > _AWAY_S:
        return True
    if distance(call.berth_lat, call.berth_lon, track.lat, track.lon) <= _LEFT_M:
        return False
    # A ship may shift for miles within one port. A boat that goes so far has gone out.
    port = port_at(context.sea.ports, call.lat, call.lon, 1.0)
    shifting = track.size == Size.LARGE and port != NO_PORT
    return not (shifting and port == port_at(context.sea.ports, track.lat, track.lon, 1.0))


@compiled
def _is_at_known_berth(context: Context, track: Track) -> bool:
    return bool(track.status == NavStatus.MOORED or is_marked(context.chart, marks.BERTH, track.lat, track.lon))


@compiled
def _is_in_port(context: Context, track: Track, report: Report) -> bool:
    """A tow also lies fast when it is pushed onto a bank to wait, and a supply ship when it holds its position.

    Far out, one that is moored lies at a buoy, a platform or another ship.
    """
    listed = port_at(context.sea.ports, track.lat, track.lon, 1.0) != NO_PORT
    if not listed and surroundings(context.sea, track.lat, track.lon).shore_m > OFFSHORE_M:
        return False
    if _is_at_known_berth(context, track):
        return True
    return bool(report.close_count >= CROWD or (listed and (report.close_count or not DUTY_OF[track.ship_type])))


@compiled
def _is_beyond_piers(context: Context, track: Track, report: Report) -> bool:
    """A boat that lies fast out there is beside a ship at anchor, or a platform."""
    if track.size == Size.LARGE or _is_at_known_berth(context, track):
        return False
    among_boats = report.close_count >= CROWD and not is_large(report.nearest.ship_type, report.nearest.length)
    shore_m = nearest_shore(context.sea.shore, track.lying.lat, track.lying.lon)[0]
    return shore_m > (_CROWDED_PIER_M if among_boats else _PIER_M)


@compiled
def _on_fix(context: Context, track: Track, call: PortCall, report: Report) -> None:
    lying = track.lying
    if call.open and _has_left(context, track, call):
        _set_open(context, track, call, False)
    if lying.how != Rest.AT_BERTH:
        return
    if not call.open:
        if not _is_in_port(context, track, report):
            return
        if _is_beyond_piers(context, track, report):
            context.run.unrecorded[ExcusedActivity.CALL_BEYOND_PIERS] += call.berth_since != lying.since
            call.berth_since = lying.since
            return
        call.start, call.lat, call.lon, call.arrival_seen = lying.since, lying.lat, lying.lon, lying.arrival_seen
        call.berths, call.berth_since = 0, 0
        call.site = site_at(context.chart, marks.BERTH, call.lat, call.lon)
    if call.berth_since != lying.since:
        call.berths += 1
        call.berth_since, call.berth_lat, call.berth_lon = lying.since, lying.lat, lying.lon
    call.end = track.time
    _set_open(context, track, call, True)


def _details(call: PortCall, setting: Setting) -> dict[str, Any]:
    facts = {
        "site": site_name("berth", call.site),
        "berths": None if call.open else call.berths,
        "start_seen": call.arrival_seen,
    }
    return place_at(call.lat, call.lon) | facts


ACTIVITY = Activity("port-call", _CODE, PortCall, _details, _on_fix, closer(_set_open), state=PortCall)
