"""From the classifier's log odds to a level that alerts are raised by. The engine and calibration both come here."""

import numpy as np

from wakeline.base.codes import Code
from wakeline.base.seamanship import CROWD, NavStatus
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f4
from wakeline.base.vessel_classes import Role, role_of
from wakeline.models.minute import Minute
from wakeline.models.places.grid import GridLevel
from wakeline.models.places.traffic import Place, StopReach

EPISODE_HOLD_S = 1800.0


class Consequence(Code):
    MINOR = 0
    MAJOR = 1


CONSEQUENCES = len(Consequence)
SLIGHT = CONSEQUENCES  # has no threshold of its own, and is never more than a note
_CALM_ODDS, _MOST_ODDS = -2.0, 20.0
_QUICK_MINUTES, _STEADYING_MINUTES, _LASTING_MINUTES = 2.0, 8.0, 60.0
_STEADY_GAIN = 1.3
_STILL_ODD_SHARE = 0.65
_HARBOUR_STOPPED_SHARE, _HARBOUR_STOPS, _HARBOUR_STOPS_SHARE = 0.25, 3, 0.1
_WORKING_BELOW_KN = 8.0
# At anchor, restricted, moored, fishing, under sail, towing astern, pushing.
_AT_WORK = np.isin(np.arange(256), (1, 3, 5, 7, 8, 11, 12))


class Oddness(Record):
    """Averages of the log odds, counted from those of a calm minute."""

    quick: f4
    steady: f4
    lasting: f4  # for a track's rank: many ships do something odd for a few minutes, and few for an hour


@compiled
def add_minute(oddness: Oddness, odds: float) -> None:
    level = min(_MOST_ODDS, max(_CALM_ODDS, odds)) - _CALM_ODDS
    oddness.quick += (level - oddness.quick) / _QUICK_MINUTES
    oddness.steady += (level - oddness.steady) / _STEADYING_MINUTES
    oddness.lasting += (level - oddness.lasting) / _LASTING_MINUTES


@compiled
def calm(oddness: Oddness) -> None:
    oddness.quick = oddness.steady = oddness.lasting = 0


@compiled
def alert_level(oddness: Oddness) -> float:
    """For an alert: something glaring within minutes, or something milder that goes on."""
    return max(oddness.quick, _STEADY_GAIN * oddness.steady)


@compiled
def is_harbour(place: Place) -> bool:
    """Or its approaches, where ships slow down and turn off to anchor."""
    stops_needed = max(_HARBOUR_STOPS, _HARBOUR_STOPS_SHARE * place.vessels[GridLevel.DISTRICT])
    return bool(place.stopped >= _HARBOUR_STOPPED_SHARE or place.stops[StopReach.AROUND] >= stops_needed)


@compiled
def says_at_work(minute: Minute) -> bool:
    """A status is often left unchanged, so at speed only a restricted one counts."""
    return bool(_AT_WORK[minute.status] and (minute.sog < _WORKING_BELOW_KN or minute.status == NavStatus.RESTRICTED))


@compiled
def consequence(minute: Minute, place: Place) -> int:
    """Major for a ship on passage; minor for one at work or in harbour, and for small craft at sea."""
    role = role_of(minute.ship_type, minute.size)
    if role == Role.YACHT or (
        role == Role.FERRY and not place.vessels[GridLevel.AREA]
    ):  # any stop of a ferry may be at its pier
        return SLIGHT
    if role != Role.SHIP:
        return SLIGHT if is_harbour(place) or minute.local_count > CROWD else Consequence.MINOR
    return Consequence.MINOR if says_at_work(minute) or minute.with_tug or is_harbour(place) else Consequence.MAJOR


@compiled
def is_still_odd(level: float, threshold: float) -> bool:
    """Enough to keep an open episode from lapsing."""
    return bool(level >= _STILL_ODD_SHARE * threshold)
