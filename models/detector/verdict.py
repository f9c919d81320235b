"""From the classifier's log odds to a level that alerts are raised by. The engine and calibration both come here."""

import numpy as np

from wakeline.models.compiled import compiled
from wakeline.models.minute import Minute
from wakeline.models.places.traffic import Place
from wakeline.models.records import Record, f4
from wakeline.models.ship_types import SHIP, role_of

EPISODE_HOLD_S = 1800.0
REMOTE_FROM_S, REMOTE_UNTIL_S = 480.0, 2280.0  # after a segment ends: when it is judged, and when that is old news
MINOR, MAJOR = range(CONSEQUENCES := 2)
_CALM_ODDS, _MOST_ODDS = -2.0, 20.0
_QUICK_MINUTES, _LASTING_MINUTES = 2.0, 30.0
_REMOTE_ODDS = 0.5  # for each unit by which TAD-FM's remoteness passes 1, up to two of them
_STILL_ODD_SHARE = 0.65
_HARBOUR_STOPPED_SHARE = 0.25
# At anchor, restricted, moored, fishing, under sail, towing astern, pushing.
_AT_WORK = np.isin(np.arange(256), (1, 3, 5, 7, 8, 11, 12))


class Oddness(Record):
    """Averages of the log odds, counted from those of a calm minute."""

    quick: f4  # for an alert
    lasting: f4  # for a track's rank: many ships do something odd for a few minutes, and few for an hour


@compiled
def add_minute(oddness: Oddness, odds: float, remoteness: float) -> None:
    odds += _REMOTE_ODDS * min(2.0, max(0.0, remoteness - 1))
    level = min(_MOST_ODDS, max(_CALM_ODDS, odds)) - _CALM_ODDS
    oddness.quick += (level - oddness.quick) / _QUICK_MINUTES
    oddness.lasting += (level - oddness.lasting) / _LASTING_MINUTES


@compiled
def consequence(minute: Minute, place: Place) -> int:
    """Major for a ship on passage. Small craft, tows, vessels that say they are at work and harbours are minor."""
    at_work = _AT_WORK[minute.status] and (minute.sog < 8 or minute.status == 3)  # a status is often left unchanged
    on_passage = not (at_work or minute.with_tug) and place.stopped < _HARBOUR_STOPPED_SHARE
    return MAJOR if on_passage and role_of(minute.ship_type, minute.length) == SHIP else MINOR


@compiled
def is_still_odd(level: float, threshold: float) -> bool:
    """Enough to keep an open episode from lapsing."""
    return bool(level >= _STILL_ODD_SHARE * threshold)
