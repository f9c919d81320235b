"""The forecast that an alert carries, for a map to draw."""

from typing import Any

import numpy as np

from wakeline.base.geometry import moved, velocity
from wakeline.base.text import iso_time
from wakeline.base.vessel_classes import Size
from wakeline.models.routes.forecasting import forecast
from wakeline.models.routes.guides import Outset
from wakeline.models.routes.points import Routes
from wakeline.stream.alerts.kinds import Event

_AHEAD_S = 1800.0 * np.arange(7)


def path_point(time: float, lat: float, lon: float, radius_m: float = 0) -> dict[str, Any]:
    return {"time": iso_time(round(time)), "lat": round(lat, 5), "lon": round(lon, 5), "radius_m": round(radius_m)}


def straight_line(time: float, lat: float, lon: float, knots: float, course: float, seconds: float) -> list[Any]:
    east, north = velocity(knots * seconds, course)
    return [path_point(time, lat, lon), path_point(time + seconds, *moved(lat, lon, east, north))]


def straight_path(event: Event, knots: float, course: float, seconds: float) -> dict[str, Any]:
    return {"forecast": straight_line(event.fix_time, event.lat, event.lon, knots, course, seconds)}


def likely_path(event: Event, routes: Routes) -> dict[str, Any]:
    """From its last fix to where it should be now, and on for three hours."""
    if np.isnan(event.sog + event.cog):
        return {}
    outset = Outset.table(1)
    outset[["mmsi", "lat", "lon", "sog", "cog"]] = event.mmsi, event.lat, event.lon, event.sog, event.cog
    outset["time"], outset["issued"], outset["large"] = event.fix_time, event.time, event.size == Size.LARGE
    places = forecast(routes, outset, _AHEAD_S).places[0][["lat", "lon", "radius_m"]].tolist()
    ahead = (path_point(event.time + seconds, *place) for seconds, place in zip(_AHEAD_S, places, strict=True))
    return {"forecast": [path_point(event.fix_time, event.lat, event.lon), *ahead]}
