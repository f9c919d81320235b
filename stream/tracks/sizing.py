"""Tells a ship from a boat by its conduct, until it gives its length."""

import numpy as np

from wakeline.base.geometry import wrapped
from wakeline.base.seamanship import NO_STATUS, STEAMING_KN
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.vessel_classes import Size, size_of
from wakeline.models.sea.surroundings import OFFSHORE_M, Sea, surroundings
from wakeline.stream.core.context import Leg
from wakeline.stream.core.state import Track
from wakeline.stream.tracks.scatter import SHORT_LEG_S

# Off California, of the vessels that held a speed for half an hour, these were large: 9 in 10 of those with a status
# and a heading; as many of those at 10 to 24 kn offshore, and 2 in 3 of the slower; and nearly all beyond 60 NM.
_STEADY_SHARE, _BRISK_KN, _PLANING_KN, _OCEAN_M = 0.15, 10.0, 25.0, 60 * 1852.0
_WORKING_UP_KN = 0.4  # from one fix to the next: a ship takes an hour to reach her speed
_SHIPLIKE_S, _MOST_CREDIT_S = 1200.0, 3 * 3600.0
# By judgement: twice what a handy coaster can do.
_NIMBLE_KN_A_MINUTE, _NIMBLE_DEGREES_A_MINUTE, _NIMBLE_S = 5.0, 90.0, 20.0


@compiled
def _credit(sea: Sea, track: Track, leg: Leg) -> float:
    """For each second of steady steaming."""
    is_usual = abs(track.sog - track.voyage.knots) <= _STEADY_SHARE * track.voyage.knots
    works_up = track.sog >= _BRISK_KN and abs(track.sog - leg.before.sog) <= _WORKING_UP_KN
    if not (is_usual or works_up) or track.sog > _PLANING_KN:
        return 0.0
    shore_m = surroundings(sea, track.lat, track.lon).shore_m
    equipped = track.status != NO_STATUS and not np.isnan(track.heading)
    return (1.0 * equipped + (shore_m > _OCEAN_M)) + (shore_m > OFFSHORE_M) * (1.0 if track.sog >= _BRISK_KN else 0.15)


@compiled
def _is_nimble(track: Track, leg: Leg, seconds: float) -> bool:
    """Losing speed is no sign, since a ship that strikes something does that too."""
    minutes, gain = max(seconds, _NIMBLE_S) / 60, track.sog - leg.before.sog
    sprang = gain > _NIMBLE_KN_A_MINUTE * max(1.0, minutes) and leg.before.sog + gain / 4 < leg.seen_sog < track.sog
    spun = abs(wrapped(track.cog - leg.before.cog)) > _NIMBLE_DEGREES_A_MINUTE * minutes
    return bool(seconds <= SHORT_LEG_S and track.measured and (sprang or (spun and leg.before.sog > STEAMING_KN)))


@compiled
def note_size(sea: Sea, track: Track, leg: Leg) -> None:
    """A type is not gainsaid, except that a "cargo ship" may be a supply boat."""
    voyage, track.size = track.voyage, size_of(track.ship_type, track.length)
    if track.length or track.size == Size.SMALL:
        return
    seconds = track.time - leg.before.time
    if track.sog > STEAMING_KN and not track.leaps >= 1 and not track.course_doubted:
        if _is_nimble(track, leg, seconds):
            voyage.shiplike_s = max(-_MOST_CREDIT_S, voyage.shiplike_s - _SHIPLIKE_S / 2)
        elif voyage.shiplike_s < _MOST_CREDIT_S and leg.seen_sog > STEAMING_KN:
            voyage.shiplike_s += min(seconds, _SHIPLIKE_S / 2) * _credit(sea, track, leg)
    if abs(voyage.shiplike_s) >= _SHIPLIKE_S:
        track.size = Size.LARGE if voyage.shiplike_s > 0 else Size.SMALL
