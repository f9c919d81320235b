"""The words that alerts share."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from wakeline.base.text import iso_time, name_text
from wakeline.base.vessel_classes import GROUP_OF, NOUNS
from wakeline.models.sea.ports import nearest_port, ports
from wakeline.stream.log.mmsi import is_aid
from wakeline.stream.log.records import Neighbour

Evidence = dict[str, Any]

NOT_KNOWN = "not known"  # what is normal there
_BEACONS = {970: "Search and rescue transmitter", 972: "Man-overboard beacon", 974: "Emergency beacon"}


class Wording(NamedTuple):
    predicate: str  # follows the vessel's name
    evidence: list[Evidence]
    details: Mapping[str, Any] = {}  # more keys for the alert's data


def vessel_label(mmsi: int, ship_type: int, name: bytes) -> str:
    noun = _BEACONS.get(mmsi // 1_000_000) or NOUNS[GROUP_OF[ship_type]].capitalize()
    if mmsi // 10_000_000 == 99 and is_aid(mmsi):  # the first spares most callers loading compiled code
        noun = "Aid to navigation"
    return f"{noun} {name_text(name) or mmsi}"


def other_vessel(other: Neighbour) -> str:
    noun, name = NOUNS[GROUP_OF[other.ship_type]], name_text(other.name)
    return f"{noun} {name} (MMSI {other.mmsi})" if name else f"{noun} {other.mmsi}"


def observed(name: str, seen: str, normal: str) -> Evidence:
    return {"name": name, "seen": seen, "normal": normal, "bits": None}


def clock_text(time: float) -> str:
    return iso_time(time)[11:16]


def duration_text(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def distance_text(metres: float) -> str:
    return f"{metres:.0f} m" if metres < 1852 else f"{metres / 1852:,.1f} NM"


_TEXT_OF_UNIT: dict[str, Callable[[float], str]] = {
    "s": duration_text,
    "m": distance_text,
    "kn": "{:.1f} kn".format,
    "°": "{:.0f}°".format,
    "°T": lambda degrees: f"{round(degrees) % 360:03}°",
    "°N": "{:.4f}".format,
    "°E": "{:.4f}".format,
}


def measured(name: str, value: float, unit: str, time: float, normal: str = "") -> Evidence:
    """A number, and when it held. A sentence quotes its `seen`, so the two cannot differ."""
    seen = _TEXT_OF_UNIT[unit](value) if unit in _TEXT_OF_UNIT else f"{value:.0f} {unit}".rstrip()
    return observed(name, seen, normal) | {"value": round(float(value), 5), "unit": unit, "time": iso_time(time)}


def place_words(lat: float, lon: float, time: float) -> tuple[str, list[Evidence]]:
    place = [measured("latitude", lat, "°N", time), measured("longitude", lon, "°E", time)]
    return ", ".join(item["seen"] for item in place), place


def whereabouts(lat: float, lon: float, time: float) -> tuple[str, Evidence]:
    known = ports()
    at, metres = nearest_port(known.table, lat, lon)
    item = measured(f"distance from {known.names[at]}", metres, "m", time)
    item["seen"] = f"{metres / 1852:,.0f} NM" if metres >= 10 * 1852 else item["seen"]
    return f"{item['seen']} from {known.names[at]}", item
