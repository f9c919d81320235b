"""Where a vessel probably was between two fixes, or before her first or after her last, and how sure that is."""

from typing import NamedTuple

import numpy as np

from wakeline.base.geometry import KNOT, METRES_PER_DEGREE
from wakeline.base.seamanship import FASTEST_KN, STILL_KN
from wakeline.base.toolkit.arrays import Table
from wakeline.consumers.store.legs import apart_m, seconds_of

# These were chosen on a day in Houston, four days off California and US waters, with reports taken out.
_FIX_M = 20.0
_SLACK_SHARE, _RUN_SHARE = 0.3, 0.04  # of the detour that she had time for, and of her run
_SWING_M = 100.0  # in an hour, at anchor
_RECKONING_SHARE = 0.2  # of her run, when only one end is known
# Her usual errors along her way and across it, as shares of: her run, how far that belies her speeds, how far those
# differ, and her run times the radians by which her courses are off it.
_ALONG, _ACROSS = (0.005, 0.15, 0.1, 0.025), (0.02, 0.2, 0.0, 0.08)
_USUAL_SWING_M, _USUAL_RECKONING_SHARE = 25.0, 0.1


class Whereabouts(NamedTuple):
    lat: Table
    lon: Table
    spread_m: Table  # of where she may have been, if she used all her time to stray
    along_m: Table  # these two are the errors of a vessel that did not
    across_m: Table
    course: Table  # a complex number of length 1


def _velocity(points: Table) -> Table:
    """Metres a second, east as the real part and north as the imaginary. NaN if it is unknown."""
    knots, course = np.minimum(points["sog"].astype(float), FASTEST_KN), np.radians(points["cog"].astype(float))
    return np.where(knots < STILL_KN, 0, knots * KNOT * (np.sin(course) + 1j * np.cos(course)))


def whereabouts(legs: Table, times: Table) -> Whereabouts:
    """`times` has a row for each leg, of moments within it.

    Between two fixes she follows a curve that leaves and arrives on the courses that she reported.
    """
    before, after = legs["before"][:, None], legs["after"][:, None]
    seconds, unbegun = np.maximum(1, seconds_of(legs))[:, None], np.isnan(before["lat"])
    east, north = apart_m(before, after)
    chord, leaving, arriving = east + 1j * north, _velocity(before) * seconds, _velocity(after) * seconds
    is_open, direct_m = np.isnan(chord), np.abs(chord)
    leaving, arriving = (np.where(np.isnan(each), np.nan_to_num(chord), each) for each in (leaving, arriving))
    share = np.clip((times - before["time"]) / seconds, 0, 1)
    rest, run_m = 1 - share, (np.abs(leaving) + np.abs(arriving)) / 2
    # One that had time to spare may as well have stopped as gone round.
    bend = np.minimum(1, np.nan_to_num(direct_m) / np.maximum(1, run_m))
    known = np.nan_to_num(chord)
    curved = known * share**2 * (3 - 2 * share) + bend * share * rest * (leaving * rest - arriving * share)
    reckoned = np.where(unbegun, -arriving * rest, leaving * share) * is_open
    moved = np.where(is_open, reckoned, curved) / METRES_PER_DEGREE
    lat, lon = (np.where(unbegun, after[axis], before[axis]).astype(float) for axis in ("lat", "lon"))
    lon = lon + moved.real / np.maximum(0.01, np.cos(np.radians(lat + moved.imag / 2)))

    middle, direct_m = 4 * share * rest * ~is_open, np.abs(known)
    hours = seconds * np.where(is_open, np.where(unbegun, rest, share), np.minimum(share, rest)) / 3600
    slack_m = np.sqrt(np.abs(run_m**2 - direct_m**2)) / 2
    spread_m = _FIX_M + _SWING_M * np.sqrt(hours) + _RECKONING_SHARE * np.abs(reckoned)
    spread_m += middle * (_SLACK_SHARE * slack_m + _RUN_SHARE * direct_m)
    turn = sum(np.abs(np.angle(each * known.conj())) * (each != 0) for each in (leaving, arriving))
    signs = direct_m, np.abs(run_m - direct_m), np.abs(np.abs(leaving) - np.abs(arriving)), turn * direct_m
    usual_m = _FIX_M + _USUAL_SWING_M * np.sqrt(hours) + _USUAL_RECKONING_SHARE * np.abs(reckoned)
    along_m, across_m = (usual_m + middle * sum(map(np.multiply, shares, signs)) for shares in (_ALONG, _ACROSS))
    course = np.broadcast_to(np.exp(1j * np.angle(known)), times.shape)
    return Whereabouts(np.clip(lat + moved.imag, -90, 90), (lon + 180) % 360 - 180, spread_m, along_m, across_m, course)


def moments(legs: Table, since: float, until: float, count: int) -> Table:
    """For each leg, so many moments spread over the part of it that lies in the period."""
    first, last = np.maximum(legs["before"]["time"], float(since)), np.minimum(legs["after"]["time"], float(until))
    return first[:, None] + (last - first)[:, None] * np.linspace(0, 1, count)
