"""What the console shows of the model and the zones. In a cluster, workers leave it in Redis."""

import json
from typing import Any

import numpy as np

from wakeline.models.model import Model
from wakeline.models.places.grid import CELL_DEGREES, cell_centres, level_of
from wakeline.stream.zones import Zones

_MOST_CELLS = 30_000  # at each scale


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


def encode_layers(model: Model | None, zones: Zones) -> bytes:
    features = [
        {"type": "Feature", "properties": {"name": name}, "geometry": geometry}
        for name, geometry in zip(zones.names, zones.geometries, strict=True)
    ]
    layers = {"zones": {"type": "FeatureCollection", "features": features}, "traffic": _traffic(model) if model else []}
    return json.dumps(layers, separators=(",", ":")).encode()
