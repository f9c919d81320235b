"""Made-up coasts, ports and routes in mid-Atlantic, in kilometres east and north of one spot."""

import json
from contextlib import contextmanager
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import shapely

from tests.stream.scenes import A, seconds
from tests.traffic import METRES, START, sail, score
from wakeline.base.vessel_classes import Size
from wakeline.models.model import starter_model
from wakeline.models.routes.fitting import fit_routes
from wakeline.models.sea import surroundings
from wakeline.models.sea.ports import Port, Ports
from wakeline.models.sea.shore_index import RUN, indexed
from wakeline.stream.behaviours.registry import KINDS
from wakeline.stream.policy import Policy
from wakeline.stream.zones import Zones

_LAT, _LON = 40.0, -40.0
_MINUTE = [
    ("mmsi", "u4"),
    ("track", "i8"),
    ("size", "u1"),
    *((name, "f8") for name in ("time", "lat", "lon", "sog", "cog")),
]
KM_A_MINUTE = 1.852 / 60  # at one knot
COAST = shapely.box(0, -150, 150, 150)
_FAR_ISLAND = shapely.box(900, 900, 901, 901)


def place(x, y=0.0):
    return {"lat": _LAT + y * 1000 / METRES, "lon": _LON + x * 1000 / METRES / np.cos(np.radians(_LAT))}


def ship(x, legs, y=0.0, mmsi=A, **details):
    return sail(mmsi, legs, **place(x, y) | {"every": 10} | details)


def _in_degrees(shape):
    return shapely.transform(shape, lambda xy: np.stack([place(*xy.T)["lon"], place(*xy.T)["lat"]], axis=1))


def zones_of(shape, **properties):
    feature = {"type": "Feature", "properties": properties, "geometry": _in_degrees(shape).__geo_interface__}
    return Zones.parse(json.dumps(feature).encode())


def _runs(polygon):
    corners = shapely.get_coordinates(shapely.geometry.polygon.orient(_in_degrees(polygon.segmentize(1)), -1).exterior)
    firsts = np.arange(0, len(corners) - 1, RUN)
    return corners[np.minimum(firsts[:, None] + np.arange(RUN + 1), len(corners) - 1)].astype(np.float32)


@contextmanager
def waters(land=_FAR_ISLAND, port=(900, 900)):
    """A port's reach is 10 km."""
    shore = indexed(np.concatenate(list(map(_runs, shapely.get_parts(land)))))
    ports = Ports(np.array([(*place(*port).values(), 10_000)], Port.dtype), ["Port"], [""])
    with patch.multiple(surroundings, world_shore=lambda: shore, ports=lambda: ports):
        yield


def with_routes(*ships):
    """The starter, knowing that these ships have passed."""
    fixes = np.concatenate(ships)
    minutes = np.zeros(len(fixes), _MINUTE)
    for name in ("mmsi", "time", "lat", "lon", "sog", "cog"):
        minutes[name] = fixes[name]
    minutes["size"] = Size.LARGE
    return replace(starter_model(), routes=fit_routes(minutes, np.random.default_rng(0)))


def told(kind, *ships, model=None, zones=None, **around):
    """What is said of that kind, each with the seconds since the start and its evidence by name."""
    with waters(**around):
        alerts = score(*ships, model=model, policy=Policy(zones=zones or Zones(), muted=_others(kind))).alerts
    return [
        data | {"at": seconds(alert["time"]) - START} | {item["name"]: item.get("value") for item in data["evidence"]}
        for alert in alerts
        if (data := alert["data"])["about"] == kind and data["evidence"]
    ]


def _others(kind):
    return frozenset(KINDS) - {kind}


def worst(kind, *ships, **details):
    """The gravest severity, or None."""
    grades = [each["severity"] for each in told(kind, *ships, **details)]
    return next((grade for grade in ("critical", "warning", "info") if grade in grades), None)


def endings(kind, *ships):
    """The sentences that clear its episodes."""
    with waters():
        alerts = score(*ships, policy=Policy(muted=_others(kind))).alerts
    return [alert["data"]["summary"] for alert in alerts if alert["type"].endswith("cleared")]


TWO_HOURS = (120, 12, 90)  # a leg: minutes, knots and course
