"""The place that a question is about: a circle, or a polygon."""

import json
import math
from typing import Any, Self

import numpy as np
import shapely

from wakeline.base.errors import WakelineError
from wakeline.base.geometry import METRES_PER_DEGREE
from wakeline.base.toolkit.arrays import Table
from wakeline.consumers.shoreline import Box

MOST_RADIUS_M = 500_000.0
_MOST_CORNERS = 10_000


def _polygons(document: Any) -> list[Any]:
    if "features" in document:
        return [part for feature in document["features"] for part in _polygons(feature)]
    shape = shapely.geometry.shape(document.get("geometry", document))
    return [part for part in shapely.get_parts(shape) if part.geom_type == "Polygon"]


class Area:
    """Its `shape` lies on a plane, in metres east and north of its middle."""

    def __init__(self, lat: float, lon: float, shape: Any, is_round: bool) -> None:
        self.lat, self.lon, self.shape, self._is_round = lat, lon, shape, is_round
        self._east_m = METRES_PER_DEGREE * max(0.01, math.cos(math.radians(lat)))
        self.radius_m = float(np.hypot(*shapely.get_coordinates(shape).T).max())
        self.width_m = shape.length / math.pi  # on average over all courses
        if self.radius_m > MOST_RADIUS_M + 1:
            raise WakelineError(f"an area may be at most {MOST_RADIUS_M / 500:,.0f} km across")
        shapely.prepare(shape)

    @classmethod
    def around(cls, lat: float, lon: float, radius_m: float) -> Self:
        if not (abs(lat) <= 90 and abs(lon) <= 180 and 0 < radius_m < math.inf):
            raise WakelineError("a spot needs a latitude from -90 to 90, a longitude from -180 to 180, and a radius")
        return cls(lat, lon, shapely.Point(0, 0).buffer(radius_m), True)

    @classmethod
    def of(cls, geojson: Any) -> Self:
        """From polygons in GeoJSON, as text or parsed."""
        try:
            parts = _polygons(json.loads(geojson) if isinstance(geojson, bytes | str) else geojson)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError, shapely.errors.ShapelyError):
            parts = []
        corners = shapely.get_coordinates(parts)
        if not len(corners) or not np.all(np.abs(corners) <= (540, 90)):
            raise WakelineError("an area must be a GeoJSON polygon, in degrees of longitude and latitude")
        if len(corners) > _MOST_CORNERS:
            raise WakelineError(f"an area may have at most {_MOST_CORNERS:,} corners")
        lons, lats = corners[0, 0] + (corners[:, 0] - corners[0, 0] + 180) % 360 - 180, corners[:, 1]
        middle = cls.around((lats.min() + lats.max()) / 2, ((lons.min() + lons.max()) / 2 + 180) % 360 - 180, 1)
        flat = shapely.transform(parts, lambda each: np.column_stack(middle.project(each[:, 1], each[:, 0])))
        shape = shapely.union_all(shapely.make_valid(flat)).buffer(0)
        if shape.is_empty:
            raise WakelineError("the area encloses nothing")
        return cls(middle.lat, middle.lon, shape, False)

    @property
    def box(self) -> Box:
        west, south, east, north = self.shape.bounds
        lons, lats = (
            self.lon + np.array([west, east]) / self._east_m,
            self.lat + np.array([south, north]) / METRES_PER_DEGREE,
        )
        return float(lons[0]), float(lats[0]), float(lons[1]), float(lats[1])

    def project(self, lats: Table, lons: Table) -> tuple[Table, Table]:
        east = ((lons.astype(float) - self.lon + 180) % 360 - 180) * self._east_m
        return east, (lats.astype(float) - self.lat) * METRES_PER_DEGREE

    def beyond_m(self, east: Table, north: Table) -> Table:
        """From its edge; negative inside."""
        if self._is_round:
            return np.hypot(east, north) - self.radius_m
        metres = shapely.distance(self.shape.boundary, shapely.points(east, north))
        return np.where(shapely.contains_xy(self.shape, east, north), -metres, metres)


def area_asked(lat: float | None, lon: float | None, radius_m: float, geojson: Any) -> Area:
    if geojson is not None and lat is None and lon is None:
        return Area.of(geojson)
    if geojson is not None or lat is None or lon is None:
        raise WakelineError("give either lat and lon, or an area")
    return Area.around(lat, lon, radius_m)
