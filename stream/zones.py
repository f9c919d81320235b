"""Zones from GeoJSON: polygons whose properties say what is worth an alert in them."""

import json
import re
import zlib
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Annotated, Any

import numpy as np

from wakeline.models.records import Record, f8, i8, u1, u4
from wakeline.models.ship_types import GROUP_OF, GROUPS
from wakeline.stream.alerts.kinds import SEVERITIES
from wakeline.stream.errors import WakelineError
from wakeline.stream.log.records import Table
from wakeline.stream.text import name_text

MAX_ZONES = 256
MAX_EDGES = 200_000
_IDENTIFYING = ("max_speed", "entry", "exit", "severity", "types")


class Zone(Record):
    south: f8
    west: f8
    north: f8
    east: f8
    max_speed: f8
    first_edge: i8
    last_edge: i8
    entry: bool
    exit: bool
    severity: u1
    types: Annotated[Table, "u1", 256]
    id: u4  # from its name, shape and rules, and not its place in the file. The last two bits are left for a rule


class Edge(Record):
    from_lon: f8
    from_lat: f8
    to_lon: f8
    to_lat: f8


def _words(value: object) -> list[str]:
    """A list, or text with commas, which is all that many map editors can store."""
    return re.findall(r"[\w.-]+", (" ".join(map(str, value)) if isinstance(value, list) else str(value)).lower())


def _types(value: object) -> Table:
    types = np.zeros(256, bool)
    for word in _words(value):
        if word in GROUPS:
            types |= GROUPS.index(word) == GROUP_OF
        elif word.isdigit() and int(word) < 256:
            types[int(word)] = True
        else:
            raise ValueError(f"ship_types takes AIS codes and {', '.join(GROUPS)}, not {word!r}")
    return types


def _edges(geometry: dict[str, Any]) -> Table:
    if geometry["type"] not in ("Polygon", "MultiPolygon"):
        raise ValueError(f"it is a {geometry['type']}, not a Polygon or MultiPolygon")
    polygons = geometry["coordinates"] if geometry["type"] == "MultiPolygon" else [geometry["coordinates"]]
    rings = [[corner[:2] for corner in [*ring, ring[0]]] for polygon in polygons for ring in polygon]
    edges = np.array([(*start, *end) for ring in rings for start, end in pairwise(ring)], Edge.dtype)
    if not ((np.abs(edges["from_lon"]) <= 180) & (np.abs(edges["from_lat"]) <= 90)).all():
        raise ValueError("its corners must be longitude then latitude, in degrees")
    spans = np.abs(edges["from_lon"] - edges["to_lon"])
    if ((spans > 180) & (spans < 360)).any():
        raise ValueError("it crosses 180 degrees, where GeoJSON wants it cut in two")
    return edges


def _zone(properties: dict[str, Any], edges: Table, first_edge: int) -> Table:
    max_speed = float(str(properties.get("max_speed", "inf")).replace(",", "."))
    alerts = _words(properties.get("alert", "entry" if max_speed == np.inf else ""))
    severity = str(properties.get("severity", "warning")).lower()
    if set(alerts) - {"entry", "exit", "none"} or severity not in SEVERITIES or not max_speed >= 0:
        raise ValueError("alert takes entry, exit or none; severity info, warning or critical; and max_speed knots")
    zone = Zone.table(1)
    zone["types"] = _types(properties["ship_types"]) if "ship_types" in properties else True
    zone["south"], zone["north"] = edges["from_lat"].min(), edges["from_lat"].max()
    zone["west"], zone["east"] = edges["from_lon"].min(), edges["from_lon"].max()
    zone["max_speed"], zone["severity"] = max_speed, SEVERITIES.index(severity)
    zone["entry"], zone["exit"] = "entry" in alerts, "exit" in alerts
    rules = [properties.get("name"), *(zone[name].tolist() for name in _IDENTIFYING)]
    zone["id"] = zlib.crc32(json.dumps(rules).encode() + edges.tobytes()) & ~3
    zone["first_edge"], zone["last_edge"] = first_edge, first_edge + len(edges)
    return zone


@dataclass(frozen=True)
class Zones:
    names: tuple[str, ...] = ()
    table: Table = field(default_factory=lambda: np.empty(0, Zone.dtype))
    edges: Table = field(default_factory=lambda: Edge.table(0))
    geometries: tuple[dict[str, Any], ...] = ()

    @classmethod
    def parse(cls, content: bytes | None) -> "Zones":
        if content is None:
            return cls()
        where, names, rows, edges = "the zones file", [], [Zone.table(0)], [Edge.table(0)]
        try:
            document = json.loads(content)
            features = document.get("features", [document if "geometry" in document else {"geometry": document}])
            if len(features) > MAX_ZONES:
                raise ValueError(f"it has {len(features)} zones, and the most is {MAX_ZONES}")
            for number, feature in enumerate(features, 1):
                given = (feature.get("properties") or {}).items()
                properties = {
                    re.sub(r"[ -]", "_", key.lower()): value for key, value in given if value not in (None, "", [])
                }
                names.append(name_text(str(properties.get("name", f"zone {number}")).encode())[:80])
                where, first_edge = f"the zone {names[-1]!r}", sum(map(len, edges))
                edges.append(_edges(feature["geometry"]))
                rows.append(_zone(properties, edges[-1], first_edge))
                if first_edge + len(edges[-1]) > MAX_EDGES:
                    raise ValueError(f"the zones have more than {MAX_EDGES:,} corners in all")
        except ValueError as error:
            raise WakelineError(f"{where} cannot be used: {error}") from error
        except (AttributeError, LookupError, TypeError, RecursionError) as error:
            raise WakelineError(f"{where} cannot be used: it is not GeoJSON polygons") from error
        geometries = tuple(feature["geometry"] for feature in features)
        return cls(tuple(names), np.concatenate(rows), np.concatenate(edges), geometries)
