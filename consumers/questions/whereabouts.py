"""Where a vessel probably was between two fixes, or before her first or after her last, and how far she may be off."""

from typing import NamedTuple

import numpy as np

from wakeline.base.geometry import KNOT
from wakeline.base.seamanship import FASTEST_KN, STILL_KN
from wakeline.base.toolkit.arrays import Table
from wakeline.consumers.store.legs import moved, offsets, seconds_of

# These were chosen on a day in Houston, four days off California and US waters, with reports taken out.
_FIX_M = 20.0
_SLACK_SHARE, _RUN_SHARE = 0.3, 0.04  # of the detour that she had time for, and of her run
_SWING_M = 100.0  # in an hour, at anchor
_RECKONING_SHARE = 0.2  # of her run, when only one end is known


class Whereabouts(NamedTuple):
    lat: Table
    lon: Table
    spread_m: Table  # of where she may have been, if she used all her time to stray


class Passage(NamedTuple):
    """Of each leg, in metres: east is the real part, and north the imaginary."""

    chord: Table  # from end to end, or 0 if the leg is open
    leaving: Table  # these two are how far she would go in the leg's time, as she went at either end
    arriving: Table

    @property
    def run_m(self) -> Table:
        return (np.abs(self.leaving) + np.abs(self.arriving)) / 2

    def curve(self, share: Table) -> Table:
        """Where she is after that share of the time, if she leaves and arrives as she reported."""
        rest = 1 - share
        # One that had time to spare may as well have stopped as gone round.
        bend = np.minimum(1, np.abs(self.chord) / np.maximum(1, self.run_m))
        swerve = bend * share * rest * (self.leaving * rest - self.arriving * share)
        return self.chord * share**2 * (3 - 2 * share) + swerve


def _velocity(points: Table) -> Table:
    """Metres a second, or NaN if it is unknown."""
    knots, course = np.minimum(points["sog"].astype(float), FASTEST_KN), np.radians(points["cog"].astype(float))
    return np.where(knots < STILL_KN, 0, knots * KNOT * (np.sin(course) + 1j * np.cos(course)))


def passage(legs: Table) -> Passage:
    chord = np.nan_to_num(offsets(legs["before"], legs["after"]))
    runs = (_velocity(legs[end]) * np.maximum(1, seconds_of(legs)) for end in ("before", "after"))
    return Passage(chord, *(np.where(np.isnan(run), chord, run) for run in runs))


def origins(legs: Table) -> Table:
    """The first end of each leg that is known."""
    return np.where(np.isnan(legs["before"]["lat"]), legs["after"], legs["before"])


def is_open(legs: Table) -> Table:
    return np.isnan(legs["before"]["lat"] + legs["after"]["lat"])


def shares(legs: Table, times: Table) -> Table:
    """How much of each leg's time has gone by."""
    return np.clip((times - legs["before"]["time"]) / np.maximum(1, seconds_of(legs)), 0, 1)


def reckoned(legs: Table, way: Passage, share: Table) -> Table:
    """From the one end of an open leg. It is 0 for any other."""
    return np.where(np.isnan(legs["before"]["lat"]), way.arriving * (share - 1), way.leaving * share) * is_open(legs)


def whereabouts(legs: Table, times: Table) -> Whereabouts:
    """`times` has a row for each leg, of moments within it."""
    legs = legs[:, None]
    way, share, has_one_end = passage(legs), shares(legs, times), is_open(legs)
    run, first = reckoned(legs, way, share), origins(legs)
    places = moved(first, way.curve(share) + run)
    unheard_s = np.where(has_one_end, np.abs(times - first["time"]), seconds_of(legs) * np.minimum(share, 1 - share))
    direct_m = np.abs(way.chord)
    slack_m = np.sqrt(np.abs(way.run_m**2 - direct_m**2)) / 2
    spread_m = _FIX_M + _SWING_M * np.sqrt(unheard_s / 3600) + _RECKONING_SHARE * np.abs(run)
    spread_m += 4 * share * (1 - share) * ~has_one_end * (_SLACK_SHARE * slack_m + _RUN_SHARE * direct_m)
    return Whereabouts(places["lat"], places["lon"], spread_m)


def moments(legs: Table, since: float, until: float, count: int) -> Table:
    """For each leg, so many moments spread over the part of it that lies in the period."""
    first, last = np.maximum(legs["before"]["time"], float(since)), np.minimum(legs["after"]["time"], float(until))
    return first[:, None] + (last - first)[:, None] * np.linspace(0, 1, count)
