"""Whether a vessel meets the conditions of a zone's rules, here and now."""

import math

import numpy as np

from wakeline.base.geometry import wrapped
from wakeline.base.seamanship import UNDER_WAY_KN
from wakeline.base.toolkit.compiled import compiled
from wakeline.models.sea.shore import nearest_shore
from wakeline.models.sea.surroundings import Sea
from wakeline.stream.core.state import Track
from wakeline.stream.log.mmsi import country_digits
from wakeline.stream.zones.records import UNKNOWN_STATUS, Hours, Zone

_J2000 = 946_728_000.0
_SUNSET_DEGREES = -0.833  # of its centre, when its upper edge is seen on the horizon


@compiled
def is_daytime(time: float, lat: float, lon: float) -> bool:
    """By the Astronomical Almanac's low-precision formulae for the sun."""
    days = (time - _J2000) / 86400
    anomaly, tilt = math.radians(357.529 + 0.98560028 * days), math.radians(23.439)
    longitude = math.radians(280.459 + 0.98564736 * days + 1.915 * math.sin(anomaly) + 0.02 * math.sin(2 * anomaly))
    ascension = math.atan2(math.cos(tilt) * math.sin(longitude), math.cos(longitude))
    declination, north = math.asin(math.sin(tilt) * math.sin(longitude)), math.radians(lat)
    hour_angle = math.radians(280.461 + 360.98564737 * days + lon) - ascension
    height = math.sin(north) * math.sin(declination) + math.cos(north) * math.cos(declination) * math.cos(hour_angle)
    return height > math.sin(math.radians(_SUNSET_DEGREES))


@compiled
def _is_its_vessel(zone: Zone, track: Track) -> bool:
    """One that gives no length meets no limit on it."""
    is_limited, digits = zone.min_length > 0 or zone.max_length < np.inf, country_digits(track.mmsi)
    fits = not is_limited or (track.length > 0 and zone.min_length <= track.length <= zone.max_length)
    return bool(fits and zone.flags[digits >> 3] >> (digits & 7) & 1)


@compiled
def _has_activity(zone: Zone, track: Track) -> bool:
    moves = not zone.under_way or (zone.under_way > 0) == (track.sog > UNDER_WAY_KN)
    heads = np.isnan(zone.towards) or (track.sog > UNDER_WAY_KN and abs(wrapped(track.cog - zone.towards)) < 90)
    return bool(moves and heads and zone.statuses >> min(track.status, UNKNOWN_STATUS) & 1)


@compiled
def _is_its_hour(zone: Zone, track: Track) -> bool:
    if zone.hours == Hours.BY_CLOCK:
        return bool((track.time / 60 - zone.from_minute) % 1440 < zone.minutes)
    return not zone.hours or (zone.hours == Hours.BY_DAY) == is_daytime(track.time, track.lat, track.lon)


@compiled
def qualifies(sea: Sea, zone: Zone, track: Track) -> bool:
    if not zone.conditional:
        return True
    if not (_is_its_vessel(zone, track) and _has_activity(zone, track) and _is_its_hour(zone, track)):
        return False
    return zone.within_shore_m == np.inf or nearest_shore(sea.shore, track.lat, track.lon)[0] <= zone.within_shore_m
