"""What the console shows of the model and the policy. In a cluster, workers leave it in Redis."""

import io
import json
from typing import Any

import numpy as np

from wakeline.base.vessel_classes import GROUP_OF, GROUPS
from wakeline.models.model import Model
from wakeline.models.places.grid import CELL_DEGREES, cell_centres, level_of
from wakeline.models.routes.points import Routes, no_routes
from wakeline.stream.policy import Policy
from wakeline.stream.zones import Zones
from wakeline.stream.zones.records import Zone

_MOST_CELLS = 30_000  # at each scale
_MOST_LISTED = 1000  # of the watch list's file


def _traffic(model: Model) -> list[dict[str, Any]]:
    """At each scale, the cells with a prevailing direction: latitude, longitude, course and speed."""
    keys, scales = model.traffic.keys, []
    for level, degrees in enumerate(CELL_DEGREES.tolist()):
        rows = np.flatnonzero(level_of(keys) == level)
        places = model.traffic.places[rows]
        strength = places["headed"].max(axis=1, initial=0)
        chosen = np.argsort(-strength, kind="stable")[: min(_MOST_CELLS, np.count_nonzero(strength > 0.25))]
        courses, speeds = places["lane"][chosen].round(), np.expm1(places["speed"][chosen]).round()
        cells = np.stack([*cell_centres(keys[rows[chosen]]), courses, speeds], axis=1)
        scales.append({"degrees": degrees, "cells": cells.round(4).tolist()})
    return scales


def _rules_text(zone: Zone, conditions: str) -> str:
    alerts = [name for name in ("entry", "exit", "fishing") if getattr(zone, name)]
    types = sorted({GROUPS[group] for group in GROUP_OF[np.flatnonzero(zone.types)]})
    rules = [
        zone.hazard and "a hazard",
        zone.cable and "no stopping, anchoring or fishing",
        alerts and f"alert on {' and '.join(alerts)}",
        np.isfinite(zone.max_speed) and f"at most {zone.max_speed:g} kn",
        zone.min_speed and f"at least {zone.min_speed:g} kn",
        np.isfinite(zone.max_stay_s) and f"stay under {zone.max_stay_s / 60:g} min",
    ]
    limits = "; ".join(filter(None, ["" if np.all(zone.types) else ", ".join(types), conditions]))
    return (", ".join(rule for rule in rules if isinstance(rule, str)) or "no alerts") + f" ({limits})" * bool(limits)


def zone_features(zones: Zones) -> list[dict[str, Any]]:
    """Each with its rules in words. One that holds everywhere has no geometry."""
    table = zones.index.zones
    return [
        {
            "type": "Feature",
            "properties": {"name": zones.names[zone.number], "rules": _rules_text(zone, zones.conditions[zone.number])},
            "geometry": None if zone.everywhere else zones.geometries[zone.number],
        }
        for zone in map(Zone.read, table[np.argsort(table["number"])])
    ]


def encode_layers(model: Model | None, policy: Policy) -> bytes:
    features, listed = zone_features(policy.zones), [each for each in policy.watch_list.entries if not each.added]
    layers = {
        "zones": {"type": "FeatureCollection", "features": [each for each in features if each["geometry"]]},
        "everywhere": [each["properties"] for each in features if not each["geometry"]],
        "traffic": _traffic(model) if model else [],
        "watch_list": {"count": len(listed), "entries": [each._asdict() for each in listed[:_MOST_LISTED]]},
    }
    return json.dumps(layers, separators=(",", ":")).encode()


def encode_routes(model: Model | None) -> bytes:
    np.savez(content := io.BytesIO(), **(model.routes if model else no_routes())._asdict())
    return content.getvalue()


def decode_routes(content: bytes | None) -> Routes:
    return Routes(**np.load(io.BytesIO(content))) if content else no_routes()
