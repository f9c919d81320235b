"""A zone's rules, from the properties of its feature."""

import difflib
import re
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.base.vessel_classes import GROUP_OF, GROUPS
from wakeline.stream.alerts.kinds import SEVERITIES
from wakeline.stream.zones.conditions import READERS, reads_as
from wakeline.stream.zones.records import Rules
from wakeline.stream.zones.values import METRES, amount

DEFAULT_WIDTH_M = 1000.0
_MOST_WIDTH_M = 400_000.0
KNOWN = (
    "alert",
    "max_speed",
    "min_speed",
    "max_stay",
    "ship_types",
    "severity",
    "width",
    "radius",
    "hazard",
    "everywhere",
    *READERS,
)
_MEANT = {"speed_limit": "max_speed", "speed": "max_speed", "stay": "max_stay", "buffer": "width"}
_ALERTS = ("entry", "exit", "fishing", "cable")
_KNOTS = {"": 1, "kn": 1, "kt": 1, "kts": 1, "knots": 1}
_SECONDS = {"": 60, "min": 60, "minutes": 60, "h": 3600, "hours": 3600}


@cache
def _near_miss(key: str) -> str | None:
    return None if key in KNOWN else _MEANT.get(key) or next(iter(difflib.get_close_matches(key, KNOWN, 1, 0.8)), None)


def tidied(given: Mapping[str, Any] | None) -> dict[str, Any]:
    """Maps carry many attributes, which are passed over, unless one looks like a rule that is otherwise not given."""
    properties = {
        re.sub(r"[ -]", "_", key.strip().lower()): value
        for key, value in (given or {}).items()
        if value not in (None, "", [])
    }
    for key in properties:
        meant = _near_miss(key)
        # A cable's `status` may be "in use", which is no condition.
        if meant and meant not in properties and (meant not in READERS or reads_as(meant, properties[key])):
            raise ValueError(f"it has the property {key!r}; if that is meant as a rule, it must be called {meant!r}")
    return properties


def _words(value: object) -> list[str]:
    """A list, or text with commas, which is all that many map editors can store."""
    return re.findall(r"[\w.-]+", (" ".join(map(str, value)) if isinstance(value, list) else str(value)).lower())


def _amount(properties: Mapping[str, Any], name: str, units: Mapping[str, int], default: float) -> float:
    return amount(properties[name], name, units) if name in properties else default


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


def width_of(properties: Mapping[str, Any]) -> float:
    width = _amount(properties, "width", METRES, 2 * _amount(properties, "radius", METRES, DEFAULT_WIDTH_M / 2))
    if not 0 < width <= _MOST_WIDTH_M:
        raise ValueError(f"its width must be over 0 and at most {_MOST_WIDTH_M / 1000:g} km")
    return width


def rules_of(properties: Mapping[str, Any], is_line: bool) -> Table:
    limited = {"max_speed", "min_speed", "max_stay"} & set(properties)
    alerts = set(_words(properties.get("alert", "" if limited else "cable" if is_line else "entry")))
    severity = str(properties.get("severity", "warning")).strip().lower()
    if alerts - {*_ALERTS, "both", "none"} or severity not in SEVERITIES:
        raise ValueError(f"alert takes {', '.join(_ALERTS)}, both or none; and severity info, warning or critical")
    rules = Rules.table(1)
    for name in _ALERTS:
        rules[name] = name in alerts or ("both" in alerts and name in ("entry", "exit"))
    rules["types"] = _types(properties["ship_types"]) if "ship_types" in properties else True
    rules["max_speed"] = _amount(properties, "max_speed", _KNOTS, np.inf)
    rules["min_speed"] = _amount(properties, "min_speed", _KNOTS, 0)
    rules["max_stay_s"] = _amount(properties, "max_stay", _SECONDS, np.inf)
    rules["severity"] = SEVERITIES.index(severity)
    return rules
