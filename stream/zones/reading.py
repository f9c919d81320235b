"""Zones from GeoJSON: features whose properties say what is worth an alert in them."""

import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from wakeline.base.errors import WakelineError
from wakeline.base.text import name_text
from wakeline.base.toolkit.arrays import Table
from wakeline.stream.zones.conditions import conditions_of, conditions_text
from wakeline.stream.zones.properties import rules_of, tidied, width_of
from wakeline.stream.zones.records import RULE_BITS, Edge, Zone, ZoneIndex, indexed
from wakeline.stream.zones.values import is_yes

MAX_ZONES = 20_000
MAX_CORNERS = 1_000_000
MAX_BYTES = 100 << 20


def _zone(properties: Mapping[str, Any], is_line: bool, area: Any, edges: Table) -> Table:
    zone, rules, conditions = Zone.table(1), rules_of(properties, is_line), conditions_of(properties)
    for part in (rules, conditions):
        zone[list(part.dtype.names or ())] = part
    zone["west"], zone["south"], zone["east"], zone["north"] = area.bounds
    zone["hazard"], zone["everywhere"] = (is_yes(properties.get(name, "no")) for name in ("hazard", "everywhere"))
    if zone["everywhere"] and (zone["hazard"] or zone["exit"] or zone["cable"]):
        raise ValueError("a rule for everywhere cannot be a hazard, a cable or an exit")
    identity = json.dumps(properties.get("name")).encode() + rules.tobytes() + edges.tobytes()
    # Stored episodes hold the ids of zones that have no conditions.
    zone["id"] = zlib.crc32(identity + conditions_text(properties).encode()) >> RULE_BITS << RULE_BITS
    return zone


def features_of(content: bytes, what: str) -> list[Any]:
    try:
        if len(content) > MAX_BYTES:
            raise ValueError(f"it is over {MAX_BYTES >> 20} MB")
        document = json.loads(content)
        return list(document.get("features", [document if "geometry" in document else {"geometry": document}]))
    except ValueError as error:
        raise WakelineError(f"{what} cannot be used: {error}") from error
    except (AttributeError, TypeError, RecursionError) as error:
        raise WakelineError(f"{what} cannot be used: it is not GeoJSON") from error


@dataclass(frozen=True, eq=False)
class Zones:
    names: tuple[str, ...] = ()  # these three are in the order of the file
    geometries: tuple[dict[str, Any], ...] = ()  # of the areas. That of a rule for everywhere is empty
    conditions: tuple[str, ...] = ()  # in words
    index: ZoneIndex = field(default_factory=lambda: indexed(Zone.table(0), Edge.table(0)))
    former_names: Mapping[int, str] = field(default_factory=dict)  # of those that a visit may outlast, by id

    @cached_property
    def name_of_id(self) -> Mapping[int, str]:
        present = {zone_id: self.names[number] for zone_id, number in self.index.zones[["id", "number"]].tolist()}
        return {**self.former_names, **present}

    def name_at(self, row: int) -> str:
        """Of a row of the index."""
        return self.names[self.index.zones["number"][row]]

    def replacing(self, former: "Zones") -> "Zones":
        return replace(self, former_names=former.name_of_id)

    def __add__(self, more: "Zones") -> "Zones":
        later = more.index.zones.copy()
        for name, before in (("number", self.names), ("first_edge", self.index.edges), ("last_edge", self.index.edges)):
            later[name] += len(before)
        index = indexed(np.concatenate([self.index.zones, later]), np.concatenate([self.index.edges, more.index.edges]))
        return Zones(
            self.names + more.names, self.geometries + more.geometries, self.conditions + more.conditions, index
        )

    @classmethod
    def parse(cls, content: bytes | None) -> "Zones":
        return cls() if content is None else cls.of(features_of(content, "the zones file"))

    @classmethod
    def of(cls, features: Sequence[Any], noun: str = "zone") -> "Zones":
        if not features:
            return cls()
        # Shapely is slow to import.
        from wakeline.stream.zones.shapes import EVERYWHERE, area_of, edges_of, geometry_of, parts_of

        names: list[str] = []
        conditions: list[str] = []
        where, geometries, zones, edges, corners = f"the {noun}s file", [], [Zone.table(0)], [Edge.table(0)], 0
        try:
            if len(features) > MAX_ZONES:
                raise ValueError(f"it has {len(features):,} {noun}s, and the most is {MAX_ZONES:,}")
            for number, feature in enumerate(features, 1):
                where = f"{noun} {number}"
                properties = tidied(feature.get("properties"))
                name = name_text(str(properties.get("name", where)).encode())[:80]
                everywhere = is_yes(properties.get("everywhere", "no"))
                where, parts = f"the {noun} {name!r}", list(parts_of(None if everywhere else feature["geometry"]))
                kinds = {part.geom_type for part in parts}
                area = area_of(parts, width_of(properties) if kinds & {"Point", "LineString"} else 0)
                geometry, area = geometry_of(area), EVERYWHERE if everywhere else area
                if area.is_empty:
                    continue
                edges.append(edges_of(area))
                zones.append(_zone(properties, "LineString" in kinds, area, edges[-1]))
                zones[-1]["number"], zones[-1]["first_edge"] = len(names), corners
                zones[-1]["last_edge"] = corners + len(edges[-1])
                names.append(name)
                geometries.append(geometry)
                conditions.append(conditions_text(properties))
                if (corners := corners + len(edges[-1])) > MAX_CORNERS:
                    raise ValueError(f"the {noun}s have more than {MAX_CORNERS:,} corners in all")
        except ValueError as error:
            raise WakelineError(f"{where} cannot be used: {error}") from error
        except (AttributeError, LookupError, TypeError, RecursionError) as error:
            raise WakelineError(f"{where} cannot be used: it is not GeoJSON") from error
        return cls(
            tuple(names), tuple(geometries), tuple(conditions), indexed(np.concatenate(zones), np.concatenate(edges))
        )
