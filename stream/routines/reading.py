"""Routines from GeoJSON. A feature's area, `ship_types` and `max_length` are read as a zone's are."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from wakeline.base.errors import WakelineError
from wakeline.base.text import iso_seconds
from wakeline.base.toolkit.arrays import Table, joined
from wakeline.base.toolkit.records import fields
from wakeline.base.vessel_classes import GROUP_OF, GROUPS
from wakeline.stream.routines.matching import NO_ROUTINE, Case, RoutineIndex, Terms, routine_for
from wakeline.stream.zones.reading import Zones, features_of
from wakeline.stream.zones.values import phrases

VERSION = 1
MAX_ROUTINES = 1000
_LONGEST_M = 2**16 - 1  # that a case can hold
# What a ship says of herself, what the user has asked to be told, and what is no one ship's doing.
_NEVER_ROUTINE = ("aground", "not-under-command", "distress", "watch-list")
_OF_AREA = ("name", "ship_types", "max_length", "radius", "width")
_PROPERTIES = {*_OF_AREA, "kinds", "mmsi", "zone_rule", "until", "id", "episode", "operator", "time", "excused"}


@cache
def excusable_kinds() -> dict[str, int]:
    """With their codes."""
    from wakeline.stream.behaviours.registry import BY_NAME  # which imports the policy, and so this

    return {name: each.kind.code for name, each in BY_NAME.items() if not (name in _NEVER_ROUTINE or each.kind.of_area)}


def _whole_number(properties: Mapping[str, Any], name: str) -> int:
    text = str(properties.get(name, 0)).strip().removesuffix(".0")
    if not (text.isdecimal() and len(text) < 11 and int(text) < 2**32):
        raise ValueError(f"{name} takes a whole number, not {properties[name]!r}")
    return int(text)


def _terms(properties: Mapping[str, Any]) -> Table:
    if unknown := properties.keys() - _PROPERTIES:  # passing over a limit would excuse more than was meant
        raise ValueError(f"it has the property {min(unknown)!r}, which a routine does not take")
    codes, kinds = excusable_kinds(), {phrase.replace(" ", "-") for phrase in phrases(properties.get("kinds", []))}
    if not kinds or kinds - codes.keys():
        raise ValueError(f"its kinds must be some of {', '.join(codes)}")
    terms = Terms.table(1)
    terms["kinds"] = sum(1 << codes[kind] for kind in kinds)
    terms["mmsi"], terms["zone_rule"] = (_whole_number(properties, name) for name in ("mmsi", "zone_rule"))
    if "until" in properties:
        terms["until"] = iso_seconds(str(properties["until"]))
    return terms


@dataclass(frozen=True, eq=False)
class Routines:
    ids: tuple[str, ...] = ()
    areas: Zones = field(default_factory=Zones)
    terms: Table = field(default_factory=lambda: Terms.table(0))

    @property
    def index(self) -> RoutineIndex:
        return RoutineIndex(self.areas.index, self.terms)

    def named(self, number: int) -> dict[str, str]:
        return {"id": self.ids[number], "name": self.areas.names[number]}

    def covering(self, kind: str, vessel: Mapping[str, Any], time: float, zone_rule: int = 0) -> dict[str, str] | None:
        """The one that covers a vessel as alerts describe it, with its `mmsi`, `lat` and `lon`.

        They give only the group of a type, for which one of its codes stands.
        """
        case, codes = Case.blank(), excusable_kinds()
        if kind not in codes or vessel["lat"] is None or vessel["type"] not in GROUPS:
            return None
        values = {name: vessel[name] for name in ("mmsi", "lat", "lon")}
        values |= {"kind": codes[kind], "zone_rule": zone_rule, "time": time}
        values["ship_type"] = GROUP_OF.tolist().index(GROUPS.index(vessel["type"]))
        values["length"] = min(vessel.get("length") or 0, _LONGEST_M)
        for name, value in values.items():
            fields(case)[name] = value
        number = routine_for(self.index, case)
        return None if number == NO_ROUTINE else self.named(number)

    def __add__(self, more: "Routines") -> "Routines":
        return Routines(self.ids + more.ids, self.areas + more.areas, joined([self.terms, more.terms], Terms.dtype))

    @classmethod
    def parse(cls, content: bytes) -> "Routines":
        features = features_of(content, "the routines file")
        if json.loads(content).get("version", VERSION) != VERSION:
            raise WakelineError("the routines file needs a newer Wakeline")
        return cls.of(features)

    @classmethod
    def of(cls, features: Sequence[Any]) -> "Routines":
        if len(features) > MAX_ROUTINES:
            raise WakelineError(f"there are {len(features):,} routines, and the most is {MAX_ROUTINES:,}")
        ids, areas, terms = [], [], []
        for number, feature in enumerate(features, 1):
            try:
                given = feature["properties"].items()
                properties = {name.strip().lower(): value for name, value in given if value not in (None, "", [])}
                terms.append(_terms(properties))
                of_area = {name: properties[name] for name in _OF_AREA if name in properties}
                areas.append({"geometry": feature["geometry"], "properties": of_area})
            except ValueError as error:
                raise WakelineError(f"routine {number} cannot be used: {error}") from error
            except (AttributeError, LookupError, TypeError) as error:
                raise WakelineError(f"routine {number} cannot be used: it needs a geometry and properties") from error
            ids.append(str(properties.get("id", number))[:40])
        zones = Zones.of(areas, "routine")
        if len(zones.names) < len(areas):
            raise WakelineError("every routine needs an area")
        return cls(tuple(ids), zones, joined(terms, Terms.dtype))
