"""Made-up voyages for the demo: a drift, a meeting, a stop on a cable, a port call, a near grounding and a beacon."""

import json
from collections.abc import Sequence

import numpy as np

from wakeline.base.geometry import KNOT, METRES_PER_DEGREE
from wakeline.base.seamanship import NavStatus
from wakeline.base.toolkit.arrays import Table
from wakeline.producers.messages import blank_messages
from wakeline.stream.log.mmsi import BEACON_ACTIVE

Waypoint = tuple[float, float, float]  # minutes from the start, latitude, longitude

_EVERY_S = 20
_CABLE = [[-73.79, 40.588], [-73.77, 40.53], [-73.70, 40.47], [-73.55, 40.42]]
ZONES = json.dumps(
    {"type": "Feature", "properties": {"name": "Demo cable"}, "geometry": {"type": "LineString", "coordinates": _CABLE}}
).encode()
_UP_THE_CHANNEL = [
    *((0, 40.47, -73.86), (35, 40.522, -73.99), (45, 40.545, -74.02), (65, 40.606, -74.045)),
    *((82, 40.65, -74.047), (97, 40.672, -74.03), (107, 40.679, -74.0205), (117, 40.6815, -74.0175)),
]


def _sailed(start: float, waypoints: Sequence[Waypoint], name: str, ship_type: int, length: int) -> Table:
    minutes, lats, lons = np.array(waypoints).T
    seconds = np.arange(minutes[0] * 60, minutes[-1] * 60, _EVERY_S)
    messages, blur = blank_messages(len(seconds)), np.hanning(15) / np.hanning(15).sum()  # ships turn and stop slowly
    lat, lon = (
        np.convolve(np.pad(np.interp(seconds, minutes * 60, axis), 7, "reflect", reflect_type="odd"), blur, "valid")
        for axis in (lats, lons)
    )
    north, east = np.gradient(lat), np.gradient(lon) * np.cos(np.radians(lat))
    messages["time"], messages["lat"], messages["lon"] = start + seconds, lat, lon
    messages["sog"] = np.hypot(north, east) * METRES_PER_DEGREE / _EVERY_S / KNOT
    last_under_way = np.maximum.accumulate(np.where(messages["sog"] > 0.1, np.arange(len(seconds)), 0))
    messages["cog"] = messages["heading"] = (np.degrees(np.arctan2(east, north)).round() % 360)[last_under_way]
    messages["name"], messages["ship_type"], messages["status"] = name, ship_type, 0
    messages["length"], messages["width"] = length, length // 6
    return messages


def ships(midnight: float) -> list[Table]:
    together = [(60, 40.43, -73.80), (170, 40.43, -73.74)]
    abeam = [(minute, lat + 0.0005, lon) for minute, lat, lon in together]
    from_south = [(0, 40.33, -73.93), (45, 40.423, -73.825), *together, (215, 40.36, -73.62)]
    from_north = [(15, 40.48, -73.88), (48, 40.437, -73.82), *abeam, (215, 40.47, -73.64)]
    over_cable = [(0, 40.47, -73.55), (50, 40.497, -73.722), (58, 40.5, -73.735), (110, 40.5, -73.735)]
    back = [(480 - minute, lat, lon) for minute, lat, lon in reversed(_UP_THE_CHANNEL)]
    caller = _sailed(midnight + 7 * 3600, _UP_THE_CHANNEL + back, "ADDED CALLER", 70, 160)
    caller["status"][caller["sog"] < 0.1] = NavStatus.MOORED
    # It loses way, is set across its heading for 50 minutes, and goes on.
    adrift = [(0, 40.2, -73.9), (60, 40.38, -73.9), (110, 40.38, -73.865), (125, 40.36, -73.83), (230, 40.08, -73.7)]
    drifter = _sailed(midnight + 4 * 3600, adrift, "ADDED DRIFT", 70, 180)
    drifter["heading"][: 110 * 60 // _EVERY_S] = 0
    # It stands on for the New Jersey shore, and is brought round with three minutes to spare.
    blind = [(0, 40.28, -73.72), (61, 40.28, -73.968), (65, 40.269, -73.972), (125, 40.1, -73.86)]
    return [
        drifter,
        _sailed(midnight + 19 * 3600, from_south, "ADDED MEETING ONE", 80, 240),
        _sailed(midnight + 19 * 3600, from_north, "ADDED MEETING TWO", 80, 180),
        _sailed(
            midnight + 12 * 3600,
            [*over_cable, (120, 40.497, -73.75), (135, 40.46, -73.77), (270, 40.08, -73.8)],
            "ADDED STOP",
            70,
            190,
        ),
        caller,
        _sailed(midnight + 9 * 3600, blind, "ADDED LANDFALL", 80, 200),
    ]


def beacon(end: float) -> Table:
    """It drifts for the last quarter of an hour."""
    messages = _sailed(end - 900, [(0, 40.53, -73.9), (15, 40.532, -73.894)], "", 0, 0)[::3]
    messages["status"], messages["heading"] = BEACON_ACTIVE, np.nan
    return messages
