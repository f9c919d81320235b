"""Several ships near each other whose positions fail at once. The sequencer finds them; the first one's track tells."""

import math
from typing import Annotated, Any

from wakeline.base.geometry import METRES_PER_DEGREE, wrapped
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import copy_record
from wakeline.base.toolkit.records import Record, f4, f8, u1, u2
from wakeline.stream.alerts.findings import evidence_getter, find
from wakeline.stream.alerts.kinds import Event, Kind, Severity
from wakeline.stream.alerts.phrases import Wording, measured
from wakeline.stream.core.behaviour import Behaviour, Reset, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import LEAST_DISPLACED, UPDATE_EVERY_S, Report, RowKind

KIND = Kind(code=20, gravity=45, follows=True, lifted=False, of_area=True)
_MOST_NAMED = 112  # as many as an event's evidence holds
_MARGIN_M = 1852.0  # by judgement: a mile, around the outline


class Displaced(Record):
    mmsis: Annotated[Table, "<u4", _MOST_NAMED]
    named: u1
    ships: u2
    any_lost: bool  # its fix
    since: f8
    longest_m: f4
    longest_time: f8
    # Around where the ships were last seen before they jumped. `east` may lie beyond 180.
    south: f4
    north: f4
    west: f4
    east: f4


class Interfered(Record):
    displaced: Displaced
    heard: f8


_evidence = evidence_getter(Displaced)


@compiled
def _add(displaced: Displaced, row: Report) -> None:
    if not displaced.ships:
        displaced.since, displaced.longest_m, displaced.any_lost = row.time, 0, False
        displaced.south, displaced.north, displaced.west, displaced.east = row.lat, row.lat, row.lon, row.lon
    displaced.ships = max(displaced.ships, row.displaced_ships)
    displaced.any_lost |= math.isnan(row.jump_m)
    for index in range(displaced.named):
        if displaced.mmsis[index] == row.nearest.mmsi:
            return
    if displaced.named < _MOST_NAMED:
        displaced.mmsis[displaced.named] = row.nearest.mmsi
        displaced.named += 1
        displaced.ships = max(displaced.ships, displaced.named)
    if row.jump_m > displaced.longest_m:
        displaced.longest_m, displaced.longest_time = row.jump_m, row.time
    lon = displaced.west + wrapped(row.lon - displaced.west)
    displaced.south, displaced.north = min(displaced.south, row.lat), max(displaced.north, row.lat)
    displaced.west, displaced.east = min(displaced.west, lon), max(displaced.east, lon)
    displaced.since = min(displaced.since, row.time)


@compiled
def _on_interference(context: Context, track: Track, state: Interfered, row: Report) -> None:
    now, displaced = context.run.now, state.displaced
    if now - state.heard >= KIND.hold_s:
        displaced.ships = displaced.named = 0
    state.heard = now
    _add(displaced, row)
    if displaced.ships >= LEAST_DISPLACED:
        found = find(context, KIND, Severity.WARNING, displaced.since)
        found.measure, found.step, found.patience_s = displaced.ships, 1, UPDATE_EVERY_S
        copy_record(_evidence(found), displaced)


def _outline(seen: Displaced) -> dict[str, Any]:
    margin = _MARGIN_M / METRES_PER_DEGREE
    south, north = max(-90, seen.south - margin), min(90, seen.north + margin)
    margin /= max(0.01, math.cos(math.radians(max(abs(south), abs(north)))))
    west, east = round(seen.west - margin, 4), round(seen.east + margin, 4)
    south, north = round(south, 4), round(north, 4)
    # RFC 7946 wants it cut at 180 degrees, and each ring anticlockwise.
    turns = [(max(-180, round(west + turn, 4)), min(180, round(east + turn, 4))) for turn in (0, -360, 360)]
    parts = [
        [[[left, south], [right, south], [right, north], [left, north], [left, south]]]
        for left, right in (turns if east - west < 360 else [(-180, 180)])
        if left < right
    ]
    return {"type": "MultiPolygon", "coordinates": parts} if parts[1:] else {"type": "Polygon", "coordinates": parts[0]}


def _words(event: Event, seen: Displaced, setting: Setting) -> Wording:
    ships = measured("ships affected", seen.ships, "ships", event.time, f"fewer than {LEAST_DISPLACED}")
    evidence, what = [ships], "that have lost their fix"
    if seen.longest_m:
        evidence.append(measured("longest jump", seen.longest_m, "m", seen.longest_time))
        what = f"whose positions have {'been lost or ' * seen.any_lost}jumped, by up to {evidence[1]['seen']}"
    return Wording(
        f"is the first of {ships['seen']} in one area {what}, which points to GNSS interference",
        evidence,
        {"mmsis": sorted(seen.mmsis[: seen.named].tolist()), "outline": _outline(seen)},
    )


BEHAVIOUR = Behaviour(
    "gnss-interference",
    KIND,
    "Within ten minutes, three ships jump off their tracks, either within 27 NM of each other or to one spot. Or "
    "five ships (and at least 1% of those there) lose their fix or are drawn to one spot. One alert, under the "
    f"first ship, names up to {_MOST_NAMED} and lasts while they stay displaced. One faulty AIS receiver does not "
    "raise it",
    words=_words,
    evidence=Displaced,
    state=Interfered,
    reset=Reset.NEVER,
    signal=RowKind.INTERFERENCE,
    on_signal=_on_interference,
)
