"""Who was in an area during a period, and who could have been while silent."""

from typing import Any

import numpy as np
import shapely
from scipy.special import stdtr

from wakeline.base.errors import WakelineError
from wakeline.base.geometry import KNOT
from wakeline.base.text import iso_time
from wakeline.base.toolkit.arrays import Table, take
from wakeline.consumers.questions.areas import Area
from wakeline.consumers.questions.whereabouts import moments, shares, whereabouts
from wakeline.consumers.store.leg_search import legs_near
from wakeline.consumers.store.legs import seconds_of
from wakeline.consumers.store.tracks import Tracks
from wakeline.stream.alerts.phrases import duration_text

COLUMNS = (
    *("mmsi", "heard", "chance", "since", "until", "lat", "lon", "name", "type", "length", "flag", "imo", "call_sign"),
    *("silent_since", "silent_until", "summary"),
)
_MOST_SPREADS = 3.0  # between her likely way and the area
_TAIL = 3.0  # how far she strayed follows Student's t, with these degrees of freedom
_KEEPS_ON_S = 3 * 3600.0  # by judgement: how long a vessel tends to go on as she was
_LEAST_CHANCE = 0.005
_ROUGH_MOMENTS, _MOMENTS = 5, 33
_SPARE_KN, _SPARE_SHARE, _OWN_KN = 3.0, 1.3, 15.0  # how much faster than she is known to go she may have gone


def _clipped(area: Area, legs: Table, since: float, until: float) -> tuple[Table, Table, Table]:
    """The times and places of both ends of what lies in the period, of each leg."""
    times = moments(legs, since, until, 2)
    share = shares(legs[:, None], times)
    ends = zip(*(area.project(legs[end]["lat"], legs[end]["lon"]) for end in ("before", "after")), strict=True)
    east, north = (first[:, None] + (last - first)[:, None] * share for first, last in ends)
    return times, east, north


def _heard(area: Area, legs: Table, since: float, until: float) -> dict[int, dict[str, Any]]:
    times, east, north = _clipped(area, legs, since, until)
    run_m, radius_m = np.hypot(east[:, 1] - east[:, 0], north[:, 1] - north[:, 0]), np.hypot(east[:, 0], north[:, 0])
    near = np.flatnonzero(radius_m <= area.radius_m + run_m)
    inside = shapely.intersects_xy(area.shape, east[near, 0], north[near, 0])
    passing = near[~inside]
    passing = passing[shapely.intersects(area.shape, shapely.linestrings(np.stack([east[passing], north[passing]], 2)))]
    rows = np.sort(np.append(near[inside], passing))  # the legs are in order of vessel and time
    mmsis, starts, counts = np.unique(legs["mmsi"][rows], return_index=True, return_counts=True)
    found = {}
    for mmsi, own in zip(mmsis.tolist(), map(slice, starts, starts + counts), strict=True):
        first, last = times[rows[own][0], 0], times[rows[own][-1], 1]
        fix = legs[rows[own][radius_m[rows[own]].argmin()]]["before"]
        place = {"lat": round(float(fix["lat"]), 5), "lon": round(float(fix["lon"]), 5)}
        period = {"since": iso_time(round(first)), "until": iso_time(round(last))}
        found[mmsi] = {"heard": True, "chance": 1.0, **period, **place, "summary": "Was heard there."}
    return found


def _could_reach(area: Area, silences: Table, since: float, until: float) -> Table:
    """Whether she had the time to go there, be there within the period, and go on to where she was next heard."""
    before, after = silences["before"], silences["after"]
    (east, north), (next_east, next_north) = (area.project(end["lat"], end["lon"]) for end in (before, after))
    made_good = np.hypot(next_east - east, next_north - north) / np.maximum(1, seconds_of(silences)) / KNOT
    knots = np.fmax(np.fmax(before["sog"], after["sog"]).astype(float), made_good)
    speed = np.fmax(_OWN_KN, _SPARE_SHARE * knots + _SPARE_KN) * KNOT
    out_s, back_s = (
        np.fmax(0, np.hypot(*place) - area.radius_m) / speed for place in ((east, north), (next_east, next_north))
    )
    return np.maximum(before["time"] + out_s, since) <= np.minimum(after["time"] - back_s, until)


def _nearness(area: Area, silences: Table, times: Table) -> tuple[Table, Table, Table]:
    """Her likely places, and their spreads widened by half the way from one to the next."""
    way = whereabouts(silences, times)
    east, north = area.project(way.lat, way.lon)
    stride_m = np.hypot(np.diff(east), np.diff(north)).max(axis=1, keepdims=True, initial=0)
    return east, north, np.hypot(way.spread_m, stride_m / 2 / _MOST_SPREADS)


def _silence_words(silence: Any) -> dict[str, Any]:
    since, until = (
        None if np.isnan(end["lat"]) else float(end["time"]) for end in (silence["before"], silence["after"])
    )
    if since and until:
        summary = f"Could have been there while silent for {duration_text(until - since)}."
    else:
        summary = f"Could have been there {'after it fell silent' if since else 'before it came to be heard'}."
    return {"silent_since": since and iso_time(since), "silent_until": until and iso_time(until), "summary": summary}


def _silent(area: Area, silences: Table, since: float, until: float) -> dict[int, dict[str, Any]]:
    silences = take(silences, _could_reach(area, silences, since, until))
    east, north, spread_m = _nearness(area, silences, moments(silences, since, until, _ROUGH_MOMENTS))
    roughly_near = np.hypot(east, north) <= area.radius_m + 2 * _MOST_SPREADS * spread_m
    silences = take(silences, np.flatnonzero(roughly_near.any(axis=1)))
    times = moments(silences, since, until, _MOMENTS)
    east, north, spread_m = _nearness(area, silences, times)
    near = np.hypot(east, north) <= area.radius_m + _MOST_SPREADS * spread_m
    spreads, chances = np.full(times.shape, np.inf), np.zeros(times.shape)
    spreads[near] = area.beyond_m(east[near], north[near]) / spread_m[near]
    near = spreads <= _MOST_SPREADS
    # That her way lay far enough to one side to touch the area, and not so far as to pass beyond it.
    chances[near] = stdtr(_TAIL, -spreads[near]) - stdtr(_TAIL, -spreads[near] - area.width_m / spread_m[near])
    for end, other in (("before", "after"), ("after", "before")):
        is_open = np.isnan(silences[other]["lat"])
        chances[is_open] *= np.exp(-np.abs(times[is_open] - silences[end]["time"][is_open, None]) / _KEEPS_ON_S)
    chance, best = chances.max(axis=1), chances.argmax(axis=1)
    rows = np.argsort(-chance, kind="stable")[: np.count_nonzero(chance >= _LEAST_CHANCE)]
    rows = rows[np.unique(silences["mmsi"][rows], return_index=True)[1]]
    way, found = whereabouts(take(silences, rows), times[rows, best[rows], None]), {}
    for row, lat, lon in zip(rows, way.lat[:, 0].tolist(), way.lon[:, 0].tolist(), strict=True):
        likely = times[row, chances[row] >= chance[row] / 2]
        found[int(silences["mmsi"][row])] = {
            **{"heard": False, "chance": min(0.99, round(float(chance[row]), 3))},
            **{"since": iso_time(round(likely[0])), "until": iso_time(round(likely[-1]))},
            **{"lat": round(lat, 5), "lon": round(lon, 5), **_silence_words(silences[row])},
        }
    return found


def presence(tracks: Tracks, area: Area, since: float | None, until: float | None) -> list[dict[str, Any]]:
    """Those that were heard, in order of arrival, and then the others, the likeliest first."""
    if since is not None and until is not None and since > until:
        raise WakelineError("the period ends before it begins")
    first, last = tracks.span()
    since, until = first if since is None else since, last if until is None else until
    legs, silences = legs_near(tracks, area.box, since, until)
    found = _silent(area, silences, since, until) | _heard(area, legs, since, until)
    vessels = tracks.vessels(list(found))
    rows = [vessels.get(mmsi, {}) | row | {"mmsi": mmsi} for mmsi, row in found.items()]
    rows.sort(key=lambda row: (-row["chance"], row["since"], row["mmsi"]))
    return [{name: row.get(name) for name in COLUMNS} for row in rows]
