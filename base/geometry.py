"""Distances and angles on a locally flat Earth. Longitudes and angles wrap."""

import math

import numpy as np

from wakeline.base.toolkit.compiled import compiled

METRES_PER_DEGREE = 111_195.0
KNOT = 1852 / 3600  # in metres a second


@compiled
def wrapped(degrees: float) -> float:
    """The same angle, from -180 up to 180."""
    return degrees if -180 <= degrees < 180 else degrees - 360 * np.floor((degrees + 180) / 360)


@compiled
def compass(degrees: float) -> float:
    return degrees if 0 <= degrees < 360 else degrees - 360 * np.floor(degrees / 360)


@compiled
def offset(from_lat: float, from_lon: float, to_lat: float, to_lon: float) -> tuple[float, float]:
    """Metres east and north."""
    east = wrapped(to_lon - from_lon) * math.cos(math.radians((from_lat + to_lat) / 2))
    return east * METRES_PER_DEGREE, (to_lat - from_lat) * METRES_PER_DEGREE


@compiled
def moved(lat: float, lon: float, east: float, north: float) -> tuple[float, float]:
    """The place so many metres away."""
    across = east / METRES_PER_DEGREE / max(0.01, math.cos(math.radians(lat)))
    return max(-90.0, min(90.0, lat + north / METRES_PER_DEGREE)), wrapped(lon + across)


@compiled
def length_of(east: float, north: float) -> float:
    return math.sqrt(east * east + north * north)


@compiled
def distance(from_lat: float, from_lon: float, to_lat: float, to_lon: float) -> float:
    east, north = offset(from_lat, from_lon, to_lat, to_lon)
    return length_of(east, north)


@compiled
def great_circle(from_lat: float, from_lon: float, to_lat: float, to_lon: float) -> float:
    """Metres. Slower than `distance`, which is some percent out across an ocean."""
    north, east = math.sin(math.radians(to_lat - from_lat) / 2), math.sin(math.radians(to_lon - from_lon) / 2)
    squared = north * north + east * east * math.cos(math.radians(from_lat)) * math.cos(math.radians(to_lat))
    return 2 * math.degrees(math.asin(min(1.0, math.sqrt(squared)))) * METRES_PER_DEGREE


@compiled
def bearing(east: float, north: float) -> float:
    return compass(math.degrees(math.atan2(east, north)))


@compiled
def velocity(sog: float, cog: float) -> tuple[float, float]:
    """Metres a second east and north; none if either is unknown."""
    if not sog > 0 or np.isnan(cog):
        return 0.0, 0.0
    return sog * KNOT * math.sin(math.radians(cog)), sog * KNOT * math.cos(math.radians(cog))


@compiled
def closest_approach(east: float, north: float, east_speed: float, north_speed: float) -> tuple[float, float]:
    """Seconds until, and metres at, the closest approach of something with this relative position and velocity."""
    squared = east_speed * east_speed + north_speed * north_speed
    seconds = -(east * east_speed + north * north_speed) / squared if squared > 1e-6 else 0.0
    return seconds, length_of(east + east_speed * seconds, north + north_speed * seconds)
