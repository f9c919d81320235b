"""Who is there without AIS, and who is not where she claims to be."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from wakeline.base.geometry import KNOT, METRES_PER_DEGREE
from wakeline.base.text import iso_time, known
from wakeline.base.toolkit.arrays import Table, joined, take
from wakeline.base.vessel_classes import SHIP_M
from wakeline.consumers.fields import DETECTION_COLUMNS
from wakeline.consumers.questions.areas import Area
from wakeline.consumers.questions.guesses import AROUND_S, voyages_of
from wakeline.consumers.questions.matching import LOOK_S, accuracies, looks
from wakeline.consumers.questions.whereabouts import whereabouts
from wakeline.consumers.shoreline import Box
from wakeline.consumers.store.leg_search import legs_near
from wakeline.consumers.store.legs import LEG, PLACE, during, in_space, is_joined, seconds_of
from wakeline.consumers.store.tracks import Tracks
from wakeline.models.sea.shore import nearest_shore
from wakeline.models.sea.shore_index import world_shore
from wakeline.stream.log.records import WITNESS_M
from wakeline.stream.tracks.reception import WITNESSES

_WITNESSED_S = 3600.0  # on each side of a look
_NEAREST_WITNESS_M, _RECEIVER_UP_S = 8000.0, 900.0
_FOLLOWED_KN = 25.0
_OFFING_M = 500.0  # nearer the shore, an image does not tell a ship from the land
_MERGED_SPREADS = 3.0


@dataclass
class Findings:
    rows: list[dict[str, Any]]  # one for each detection, in the order given
    dark: list[int] = field(default_factory=list)  # the rows that deserve an alert
    not_seen: list[dict[str, Any]] = field(default_factory=list)


def _windows(times: Table) -> Iterator[Table]:
    order, start = np.argsort(times, kind="stable"), 0
    ordered = times[order]
    while start < len(order):
        end = int(np.searchsorted(ordered, ordered[start] + LOOK_S))
        yield order[start:end]
        start = end


def _box(detections: Table) -> Box:
    lats, lons = detections["lat"], detections["lon"]
    lons = lons % 360 if np.ptp(lons % 360) < np.ptp(lons) else lons
    high = WITNESS_M / METRES_PER_DEGREE
    wide = high / max(0.01, np.cos(np.radians(np.abs(lats).max())))
    return lons.min() - wide, lats.min() - high, lons.max() + wide, lats.max() + high


def _reception(dark: Table, heard: Table) -> Iterator[dict[str, Any]]:
    """It is good if several vessels were heard steadily around the place, one of them near it, and one just then."""
    heard = take(heard, seconds_of(heard) > 0)
    keys = heard["mmsi"].astype(np.int64) << 32 | heard["after"]["time"] // 300
    heard = take(heard, np.unique(keys, return_index=True)[1])
    places, spots = in_space(heard["after"]), in_space(dark)
    tree, mmsis, times = KDTree(places), heard["mmsi"].copy(), heard["after"]["time"].copy()
    for spot, time, nearest_m in zip(spots, dark["time"], tree.query(spots)[0], strict=True):
        near = np.array(tree.query_ball_point(spot, WITNESS_M), int)
        count, is_up = len(np.unique(mmsis[near])), np.any(np.abs(times[near] - time) <= _RECEIVER_UP_S)
        is_good = count >= WITNESSES and nearest_m <= _NEAREST_WITNESS_M and is_up
        yield {"reception": "good" if is_good else "poor", "witnesses": count}


def _new_ones(dark: Table, earlier: Table) -> tuple[Table, Table]:
    """Which are not those of an earlier look, moved on; and the dark ones as they now stand."""
    earlier = take(earlier, earlier["time"] >= dark["time"].min(initial=np.inf) - LOOK_S) if len(dark) else earlier
    is_new, followed = np.ones(len(dark), bool), np.zeros(len(earlier), bool)
    if len(dark) and len(earlier):
        tree = KDTree(in_space(earlier))
        metres, nearest = tree.query(in_space(dark), [1, 2, 3])
        slack_m = _MERGED_SPREADS * accuracies(dark)
        for row, rank in zip(*np.unravel_index(np.argsort(metres, None), metres.shape), strict=True):
            if (at := nearest[row, rank]) < len(earlier) and is_new[row] and not followed[at]:
                seconds = dark["time"][row] - earlier["time"][at]
                if seconds > 0 and metres[row, rank] <= _FOLLOWED_KN * KNOT * seconds + slack_m[row]:
                    is_new[row], followed[at] = False, True
    return is_new, joined([take(earlier, ~followed), dark], dark.dtype)


def _is_ship(vessel: dict[str, Any]) -> bool:
    return bool(vessel["length"] >= SHIP_M if vessel["length"] else vessel["type"] in ("cargo", "tanker"))


def _not_seen(tracks: Tracks, detections: Table, footprint: Area, matched: set[int]) -> Iterator[dict[str, Any]]:
    """Ships that were heard well inside the footprint, and off the shore, with no detection near them."""
    moment = round(float(np.median(detections["time"])))
    legs = during(legs_near(tracks, footprint.box, moment, moment)[0], moment, moment)
    legs = take(legs, np.unique(legs["mmsi"], return_index=True)[1])
    lats, lons, spreads_m = (each[:, 0] for each in whereabouts(legs, np.full((len(legs), 1), moment)))
    margins_m = _MERGED_SPREADS * np.hypot(spreads_m, np.median(accuracies(detections)))
    run_m = np.nan_to_num(legs["before"]["sog"].astype(float)) * KNOT * np.ptp(detections["time"])
    nearest_m = KDTree(in_space(detections)).query(in_space(np.rec.fromarrays([lats, lons], PLACE)))[0]
    missing = (footprint.beyond_m(*footprint.project(lats, lons)) < -margins_m - run_m) & (nearest_m > margins_m)
    vessels = tracks.vessels(legs["mmsi"][missing].tolist())
    for row in np.flatnonzero(missing):
        vessel, lat, lon = vessels.get(mmsi := int(legs["mmsi"][row])), float(lats[row]), float(lons[row])
        if (
            vessel
            and mmsi not in matched
            and _is_ship(vessel)
            and nearest_shore(world_shore(), lat, lon)[0] > _OFFING_M
        ):
            motion = {name: known(float(legs["before"][name][row]), 1) for name in ("sog", "cog")}
            place = {"time": iso_time(moment), "lat": round(lat, 5), "lon": round(lon, 5), **motion}
            yield vessel | place | {"nearest_m": round(nearest_m[row])}


def _blank_rows(detections: Table) -> list[dict[str, Any]]:
    return [
        dict.fromkeys(DETECTION_COLUMNS)
        | {"time": iso_time(time), "lat": known(lat, 6), "lon": known(lon, 6), "length": known(length, 1)}
        for time, lat, lon, length in detections[["time", "lat", "lon", "length"]].tolist()
    ]


def _chance(chance: float) -> float:
    return min(0.99, max(0.01, round(chance, 2)))


def match_detections(
    tracks: Tracks, detections: Table, footprint: Area | None = None, earlier_dark: Sequence[Table] = ()
) -> Findings:
    """A dark vessel that is detected again and again, here or among `earlier_dark`, deserves one alert."""
    found, followed = Findings(_blank_rows(detections)), joined(earlier_dark, detections.dtype)
    for rows in _windows(detections["time"]):
        first, last = detections["time"][rows[[0, -1]]]
        heard, silences = legs_near(tracks, _box(take(detections, rows)), first - AROUND_S, last + AROUND_S)
        legs = during(joined([heard, silences], LEG), first, last)
        vessels, were_heard = tracks.vessels(np.unique(legs["mmsi"]).tolist()), is_joined(legs)
        lengths = np.array([vessels.get(mmsi, {}).get("length") or 0 for mmsi in legs["mmsi"].tolist()], float)
        darks = []
        for look in looks(detections, rows, voyages_of(legs, heard), lengths):
            for row, chance in zip(look.rows.tolist(), look.dark_chances.tolist(), strict=True):
                found.rows[row]["chance"] = _chance(chance)
            for row, leg, mmsi, off_m, _, chance in look.pairs.tolist():
                facts = {name: vessels.get(mmsi, {}).get(name) for name in ("name", "type")}
                found.rows[row] |= facts | {"mmsi": mmsi, "heard": bool(were_heard[leg]), "off_m": round(off_m)}
                found.rows[row]["chance"] = _chance(chance)
            darks.append(np.setdiff1d(look.rows, look.pairs["detection"]))
        all_dark, heard = np.concatenate(darks), during(heard, first - _WITNESSED_S, last + _WITNESSED_S)
        for row, reception in zip(all_dark, _reception(take(detections, all_dark), heard), strict=True):
            found.rows[row] |= reception
        for dark in darks:
            dark = dark[np.array([found.rows[row]["reception"] == "good" for row in dark], bool)]
            is_new, followed = _new_ones(take(detections, dark), followed)
            found.dark += dark[is_new].tolist()
    if footprint and len(detections):
        found.not_seen = list(_not_seen(tracks, detections, footprint, {row["mmsi"] for row in found.rows}))
    return found
