"""Several guesses at where a vessel was at a moment, and the signs by which to weigh them."""

from typing import NamedTuple

import numpy as np

from wakeline.base.geometry import KNOT
from wakeline.base.toolkit.arrays import Table, take
from wakeline.consumers.questions.lanes import lanes
from wakeline.consumers.questions.whereabouts import Passage, is_open, origins, passage, reckoned, shares
from wakeline.consumers.store.legs import LEG, is_joined, offsets, seconds_of

AROUND_S = 7200.0  # the traffic of so long before and after shows the lanes, and her habits
GUESSES = (
    *(f"{pace} {way}" for way in ("on her curve", "in the lane") for pace in ("steadily", "early", "late")),
    *("went on as she left", "came as she arrived", "where she usually is", "strayed"),
)
_STEPS = np.linspace(0, 1, 17)
_OPEN_SHARES = np.array([1, 0.5, 0, 1, 0.8, 0.25, 1, 1])  # of her reckoned run, for the first guesses on an open leg
_UNDER_WAY_KN, _HURRY = 1.5, 1.3  # one that is early or late goes at least so much faster than she had to
# A leg, with all that does not depend on the moment. Places are offsets from her origin; a way has even steps.
_WAY = np.dtype([("steps", "c8", len(_STEPS)), ("metres", "f8")])
_HABITS = [("haunt", "c16"), ("stretch", "c16"), ("range_m", "f8"), ("pace", "f8"), ("busy", "f8"), ("heard_s", "f8")]
VOYAGE = np.dtype([("leg", LEG), ("curve", _WAY), ("lane", _WAY), ("has_lane", "?"), *_HABITS])


class Guesses(NamedTuple):
    """Each has a row for a voyage. The first two have a column for each of GUESSES."""

    places: Table
    courses: Table  # complex numbers of length 1
    signs: Table


def _evened(turns: Table) -> Table:
    """The ways through each row of turns."""
    gone_m = np.cumsum(np.abs(np.diff(turns, prepend=turns[:, :1])), axis=1)
    ways, apart = np.empty(len(turns), _WAY), 2 * np.arange(len(turns))[:, None]  # so that one call does every row
    ways["metres"] = np.maximum(1, gone_m[:, -1])
    gone = gone_m / ways["metres"][:, None]
    gone[:, -1] = 1
    ways["steps"] = np.interp(apart + _STEPS, (apart + gone).ravel(), turns.ravel()) if len(turns) else 0
    return ways


def _note_habits(voyages: Table, heard: Table, is_sailed: Table) -> None:
    """Where she went while under way, as an ellipse; how fast; and for what share of the time."""
    mmsis, firsts, vessel = np.unique(voyages["leg"]["mmsi"], return_index=True, return_inverse=True)
    hers = np.isin(heard["mmsi"], mmsis)
    heard, is_sailed = take(heard, hers), is_sailed[hers]
    owner, seconds, homes = np.searchsorted(mmsis, heard["mmsi"]), seconds_of(heard), origins(voyages["leg"])
    sailed_s = np.bincount(owner, seconds * is_sailed, len(mmsis))
    weights, spots = seconds * is_sailed / np.maximum(1, sailed_s)[owner], offsets(homes[firsts][owner], heard["after"])

    def mean(values: Table) -> Table:
        real, imaginary = (np.bincount(owner, weights * part, len(mmsis)) for part in (values.real, values.imag))
        return real + 1j * imaginary

    centres = mean(spots)
    spots -= centres[owner]
    voyages["haunt"] = centres[vessel] + offsets(homes, homes[firsts][vessel])
    voyages["stretch"], voyages["range_m"] = (
        np.sqrt(mean(spots**2))[vessel],
        np.sqrt(mean(abs(spots) ** 2).real)[vessel],
    )
    voyages["pace"] = mean(np.abs(offsets(heard["before"], heard["after"])) / np.maximum(1, seconds)).real[vessel]
    voyages["heard_s"] = np.bincount(owner, seconds, len(mmsis))[vessel]
    voyages["busy"] = sailed_s[vessel] / np.maximum(1, voyages["heard_s"])


def voyages_of(legs: Table, heard: Table) -> Table:
    """`heard` has the joined legs of all the traffic within AROUND_S."""
    voyages, silent = np.zeros(len(legs), VOYAGE), np.flatnonzero(~is_joined(legs))
    is_sailed = np.abs(offsets(heard["before"], heard["after"])) > _UNDER_WAY_KN * KNOT * seconds_of(heard)
    voyages["leg"] = legs
    voyages["curve"] = voyages["lane"] = _evened(passage(legs[:, None]).curve(_STEPS))
    for row, turns in lanes(take(legs, silent), take(heard, is_sailed)):
        voyages["lane"][silent[row]], voyages["has_lane"][silent[row]] = _evened(turns[None])[0], True
    _note_habits(voyages, heard, is_sailed)
    return voyages


def _along(ways: Table, ends: Passage, share: Table) -> tuple[Table, Table]:
    """Her places and courses if she went steadily, if she got there early, and if she left late."""
    whole_m, leaving_m, arriving_m = ways["metres"], np.abs(ends.leaving), np.abs(ends.arriving)
    fast_m = np.maximum(np.maximum(leaving_m, arriving_m), _HURRY * whole_m)
    gone_m = Passage(whole_m, leaving_m, arriving_m).curve(share), fast_m * share, whole_m - fast_m * (1 - share)
    steps = np.clip(np.stack(gone_m, axis=1) / whole_m[:, None], 0, 1) * (len(_STEPS) - 1)
    last = np.minimum(steps.astype(int), len(_STEPS) - 2)
    behind, here, there, ahead = (
        np.take_along_axis(ways["steps"], np.clip(last + more, 0, len(_STEPS) - 1), axis=1) for more in (-1, 0, 1, 2)
    )
    return here + (there - here) * (steps - last), ahead - behind


def _signs(voyages: Table, ends: Passage, share: Table, places: Table) -> Table:
    legs, curve_m, lane_m = voyages["leg"], voyages["curve"]["metres"], voyages["lane"]["metres"]
    seconds, one_end, leaving_m, arriving_m = seconds_of(legs), is_open(legs), abs(ends.leaving), abs(ends.arriving)
    from_origin = np.where(np.isnan(legs["before"]["lat"]), 1 - share, share)
    unheard_s, run_m = seconds * np.where(one_end, from_origin, share * (1 - share)), ends.run_m
    turns = (np.abs(np.angle(end * ends.chord.conj())) * (end * ends.chord != 0) for end in ends[1:])
    curved, in_lane, went_on, came, usual = (places[:, column] for column in (0, 3, 6, 7, 8))
    amounts = (
        *(ends.chord, curve_m, lane_m, leaving_m, arriving_m, leaving_m - arriving_m, run_m - curve_m, run_m - lane_m),
        *(curved * one_end, in_lane - curved, in_lane - went_on, in_lane - came, in_lane - usual, went_on - came),
        *(voyages["stretch"], voyages["range_m"], np.sqrt(abs(voyages["range_m"] ** 2 - abs(voyages["stretch"]) ** 2))),
        *(voyages["pace"] * seconds, voyages["pace"] * seconds - lane_m, voyages["heard_s"], seconds, unheard_s),
    )
    plain = *turns, voyages["has_lane"], one_end, 2 * from_origin - 1, np.sqrt(voyages["busy"])
    return np.stack([*(np.log(0.05 + np.abs(amount) / 400) / 2 for amount in amounts), *plain], axis=1, dtype="f4")


def guesses(voyages: Table, times: Table) -> Guesses:
    """Each voyage has one moment."""
    legs = voyages["leg"]
    ends, share = passage(legs), shares(legs, times)
    (curved, curving), (in_lane, lane) = (_along(voyages[way], ends, share) for way in ("curve", "lane"))
    went_on, came = ends.leaving * share, ends.chord - ends.arriving * (1 - share)
    places = np.column_stack([curved, in_lane, went_on, came, voyages["haunt"], in_lane[:, 0]])
    courses = np.column_stack([curving, lane, ends.leaving, ends.arriving, voyages["stretch"], lane[:, 0]])
    run, one_end = reckoned(legs, ends, share)[:, None], is_open(legs)
    places[one_end, : len(_OPEN_SHARES)], places[one_end, -1] = run[one_end] * _OPEN_SHARES, run[one_end, 0]
    courses[one_end, : len(_OPEN_SHARES)] = courses[one_end, -1:] = run[one_end]
    courses[courses == 0] = 1
    return Guesses(places, courses / np.abs(courses), _signs(voyages, ends, share, places))
