"""The port that a place is named after. It asks more of the lists than whether a place is in port does."""

from typing import Any, NamedTuple

import numpy as np

from wakeline.base.codes import Code
from wakeline.base.geometry import METRES_PER_DEGREE, distance, great_circle
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import kernel
from wakeline.base.toolkit.derived import derived_from
from wakeline.base.toolkit.records import Record, f8, u1
from wakeline.models.sea.ports import NO_PORT, TERMINAL_REACH_M, coded_ports, first_north_of, ports

_ROADS = 3.0  # an anchorage may lie this many times farther out than a berth
_PEER_REACH_M = 20_000.0  # ports of this reach and more share a harbour by distance alone
_TWINS_M, _DISTRICT_M, _UNSURE_REACH_M = 8000.0, 5000.0, 10_000.0
_HUB_COUNTRIES, _HUB_REACH_M = 40, 50_000.0  # the terminals of such a port may lie far from its town


class _Certainty(Code):
    SURE = 0
    HUB = 1
    UNSURE = 2


_MISPLACED = {"USPIT", "USGRL"}  # searoute has Pittsburgh and Great Lakes on the lower Mississippi


class Named(Record):
    lat: f8
    lon: f8
    reach_m: f8
    standing: u1  # a port names only what none of a better standing reaches


class _Names(NamedTuple):
    table: Table  # from south to north
    places: list[str]
    locodes: list[str]


@derived_from("tracktable-data", "searoute")
def _names() -> _Names:
    known, coded, rows = ports(), coded_ports(), []
    terminals = {entry.locode: entry for entry in reversed(coded) if entry.reach_m}
    great = known.table[known.table["reach_m"] >= _PEER_REACH_M]
    for (lat, lon, reach_m), name, locode in zip(known.table.tolist(), known.names, known.locodes, strict=True):
        terminal, standing = terminals.get(locode), _Certainty.SURE
        apart = np.hypot(great["lat"] - lat, (great["lon"] - lon) * np.cos(np.radians(lat))) * METRES_PER_DEGREE
        is_twin = reach_m >= _PEER_REACH_M and np.count_nonzero(apart <= _TWINS_M) > 1
        if terminal and reach_m == TERMINAL_REACH_M:
            standing = _Certainty.UNSURE if apart.min() <= _DISTRICT_M or not terminal.countries else _Certainty.SURE
        elif terminal and is_twin and great_circle(lat, lon, terminal.lat, terminal.lon) <= _TWINS_M:
            # Where two great ports share a harbour it matters that one list gives the town, and the other the mouth.
            lat, lon = (lat + terminal.lat) / 2, (lon + terminal.lon) / 2
        rows.append((lat, lon, reach_m, standing, name, locode))
        if terminal and terminal.countries >= _HUB_COUNTRIES:
            rows.append((lat, lon, _HUB_REACH_M, _Certainty.HUB, name, locode))
    taken = set(known.locodes)
    for entry in coded:
        if entry.locode not in taken and (entry.on_routes or entry.name.startswith(("Port ", "Puerto "))):
            rows.append((entry.lat, entry.lon, _UNSURE_REACH_M, _Certainty.UNSURE, entry.name, entry.locode))
    rows = sorted(row for row in rows if row[-1] not in _MISPLACED)
    return _Names(np.array([row[:4] for row in rows], Named.dtype), [row[4] for row in rows], [row[5] for row in rows])


@kernel
def _best_name(table: Table, lat: float, lon: float, stretch: float) -> int:
    """One whose own reach covers the place comes before any whose stretched reach does."""
    band = stretch * _HUB_REACH_M / METRES_PER_DEGREE
    best, least = NO_PORT, (True, _Certainty.UNSURE + 1, 0.0)
    for at in range(first_north_of(table, lat - band), first_north_of(table, lat + band)):
        port: Named = table[at]
        metres = distance(lat, lon, port.lat, port.lon)
        beyond = metres > port.reach_m
        if not beyond or (port.standing == _Certainty.SURE and metres <= stretch * port.reach_m):
            rank = beyond, np.int64(port.standing), metres / min(port.reach_m, np.inf if beyond else _PEER_REACH_M)
            if rank < least:
                best, least = at, rank  # type: ignore[assignment]
    return best


def place_at(lat: float, lon: float, in_roads: bool = False) -> dict[str, Any]:
    names = _names()
    port = _best_name(names.table, float(lat), float(lon), _ROADS if in_roads else 1.0)
    return {} if port == NO_PORT else {"place": names.places[port], "locode": names.locodes[port] or None}
