"""Whether a vessel slows as one does that is coming to its port."""

from wakeline.base.geometry import KNOT, moved, velocity
from wakeline.base.toolkit.compiled import compiled
from wakeline.models.sea.shore import shore_along
from wakeline.models.sea.surroundings import Sea, surroundings
from wakeline.stream.core.conduct import Passing, Voyage
from wakeline.stream.core.state import Track
from wakeline.stream.tracks.voyages import passage_course

# These were chosen on ocean voyages, and on ships that waited off the US on 1 January 2020.
_GRADUAL_KN_A_MINUTE = 0.8
ROADS_REACHES, _ASTERN_M = 2.5, 9000.0
_LANDFALL_M, _LAND_AHEAD_M, _FAN_DEGREES = 50 * 1852.0, 70 * 1852.0, 20.0


@compiled
def is_gradual(before: Passing, after: Passing | Track) -> bool:
    return bool(before.sog - after.sog <= _GRADUAL_KN_A_MINUTE * (after.time - before.time) / 60)


@compiled
def _has_land_ahead(sea: Sea, course: float, lat: float, lon: float) -> bool:
    hits = 0
    for side in (-1, 0, 1):
        east, north = velocity(1.0, course + side * _FAN_DEGREES)
        hits += shore_along(sea.shore, lat, lon, east, north, _LAND_AHEAD_M) < _LAND_AHEAD_M - 1
    return hits > 1


@compiled
def is_arriving(sea: Sea, voyage: Voyage, lat: float, lon: float) -> bool:
    """It is closing a port, and is in its roads or making for its coast. One on passage has open water ahead."""
    course, around = passage_course(voyage), surroundings(sea, lat, lon)
    reaches, port_m, (east, north) = around.port_reaches, around.port_m, velocity(_ASTERN_M / KNOT, course)
    astern_lat, astern_lon = moved(lat, lon, -east, -north)
    astern = surroundings(sea, astern_lat, astern_lon)
    if reaches <= ROADS_REACHES and reaches < astern.port_reaches:
        return True
    return bool(port_m <= _LANDFALL_M and port_m < astern.port_m and _has_land_ahead(sea, course, lat, lon))
