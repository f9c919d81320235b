"""Zones from GeoJSON: polygons whose properties say what is worth an alert in them."""

import json
import re
import zlib
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Annotated, Any

import numpy as np

from wakeline.models.records import Record, f8, i8, u1
from wakeline.models.ship_types import GROUP_OF, GROUPS
from wakeline.stream.alerts.kinds import SEVERITIES
from wakeline.stream.errors import WakelineError
from wakeline.stream.log.records import Table
from wakeline.stream.text import name_text

MAX_ZONES = 256
MAX_EDGES = 200_000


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
    edges = np.array([[*start, *end] for ring in rings for start, end in pairwise(ring)], float).reshape(-1, 4)
    if not (np.abs(edges) <= (180, 90, 180, 90)).all():
        raise ValueError("its corners must be longitude then latitude, in degrees")
    spans = np.abs(edges[:, 0] - edges[:, 2])
    if ((spans > 180) & (spans < 360)).any():
        raise ValueError("it crosses 180 degrees, where GeoJSON wants it cut in two")
    return edges


def _rules(properties: dict[str, Any], edges: Table, first_edge: int) -> tuple[Any, ...]:
    max_speed = float(str(properties.get("max_speed", "inf")).replace(",", "."))
    alerts = _words(properties.get("alert", "entry" if max_speed == np.inf else ""))
    severity = str(properties.get("severity", "warning")).lower()
    if set(alerts) - {"entry", "exit", "none"} or severity not in SEVERITIES or not max_speed >= 0:
        raise ValueError("alert takes entry, exit or none; severity info, warning or critical; and max_speed knots")
    types = _types(properties["ship_types"]) if "ship_types" in properties else np.ones(256, bool)
    box = edges[:, 1].min(), edges[:, 0].min(), edges[:, 1].max(), edges[:, 0].max()
    rules = "entry" in alerts, "exit" in alerts, SEVERITIES.index(severity), types
    return *box, max_speed, first_edge, first_edge + len(edges), *rules


@dataclass(frozen=True)
class Zones:
    names: tuple[str, ...] = ()
    table: Table = field(default_factory=lambda: np.empty(0, Zone.dtype))
    edges: Table = field(default_factory=lambda: np.empty((0, 4)))
    geometries: tuple[dict[str, Any], ...] = ()

    @property
    def digest(self) -> int:
        return zlib.crc32(self.table.tobytes() + self.edges.tobytes())

    @classmethod
    def parse(cls, content: bytes | None) -> "Zones":
        if content is None:
            return cls()
        where, names, rows, edges = "the zones file", [], [], [np.empty((0, 4))]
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
                rows.append(_rules(properties, edges[-1], first_edge))
                if first_edge + len(edges[-1]) > MAX_EDGES:
                    raise ValueError(f"the zones have more than {MAX_EDGES:,} corners in all")
        except ValueError as error:
            raise WakelineError(f"{where} cannot be used: {error}") from error
        except (AttributeError, LookupError, TypeError, RecursionError) as error:
            raise WakelineError(f"{where} cannot be used: it is not GeoJSON polygons") from error
        geometries = tuple(feature["geometry"] for feature in features)
        return cls(tuple(names), np.array(rows, Zone.dtype), np.concatenate(edges), geometries)
