"""Makes any GeoJSON geometry an area: a line becomes a corridor, and a point a circle."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import shapely
from shapely.affinity import translate

from wakeline.base.geometry import METRES_PER_DEGREE
from wakeline.base.toolkit.arrays import Table
from wakeline.stream.zones.records import Edge

_PIECE_DEGREES = 0.5  # of latitude, over which a degree of longitude is taken to keep its length
_WORLD = shapely.box(-180, -90, 180, 90)
EVERYWHERE = shapely.box(-181, -91, 181, 91)  # so that no place lies on its edge


def _checked(positions: Any) -> Table:
    corners = np.array([position[:2] for position in positions], float).reshape(-1, 2)
    if not (np.abs(corners) <= (180, 90)).all():
        raise ValueError("its corners must be longitude then latitude, in degrees")
    spans = np.abs(np.diff(corners[:, 0]))
    if ((spans > 180) & (spans < 360)).any():
        raise ValueError("it crosses 180 degrees, where GeoJSON wants it cut in two")
    return corners


def parts_of(geometry: dict[str, Any] | None) -> Iterator[Any]:
    """Its points, lines and polygons. A null or empty geometry has none."""
    if geometry is None:
        return
    kind = geometry["type"].removeprefix("Multi")
    if kind == "GeometryCollection":
        for member in geometry["geometries"]:
            yield from parts_of(member)
        return
    if kind not in ("Point", "LineString", "Polygon"):
        raise ValueError(f"GeoJSON has no geometry called {geometry['type']!r}")
    for part in filter(len, geometry["coordinates"] if kind != geometry["type"] else [geometry["coordinates"]]):
        if kind == "Polygon":
            shell, *holes = (_checked([*ring, ring[0]]) for ring in part)
            yield shapely.make_valid(shapely.Polygon(shell, holes), method="structure", keep_collapsed=False)
        else:
            yield shapely.Point(*_checked([part])) if kind == "Point" else shapely.LineString(_checked(part))


def _widened(shape: Any, metres: float) -> Any:
    scale = np.array([max(0.01, np.cos(np.radians(shape.centroid.y))), 1]) * METRES_PER_DEGREE
    flat = shapely.transform(shape, lambda corners: corners * scale)
    return shapely.transform(
        flat.buffer(metres, quad_segs=8 if flat.length == 0 else 4), lambda corners: corners / scale
    )


def _corridor(line: Any, metres: float) -> Iterator[Any]:
    corners = shapely.get_coordinates(line.segmentize(_PIECE_DEGREES))
    bands = np.flatnonzero(np.diff(corners[:, 1] // _PIECE_DEGREES)) + 1
    for first, last in pairwise(np.unique([0, *bands, len(corners) - 1])):
        yield _widened(shapely.LineString(corners[first : last + 1]), metres)


def area_of(parts: list[Any], width_m: float) -> Any:
    """Where parts overlap, that is inside."""
    pieces: list[Any] = []
    for part in parts:
        if part.geom_type == "LineString":
            pieces += _corridor(part, width_m / 2)
        else:
            pieces.append(_widened(part, width_m / 2) if part.geom_type == "Point" else part)
    area = shapely.union_all(pieces)
    if area.is_empty or _WORLD.covers(area.envelope):
        return area
    return shapely.union_all([translate(area, shift) & _WORLD for shift in (-360, 0, 360)])


def geometry_of(shape: Any) -> dict[str, Any]:
    """As GeoJSON, whose outer rings run anticlockwise and whose holes clockwise."""
    return shapely.orient_polygons(shape).__geo_interface__


def edges_of(area: Any) -> Table:
    corners, rings = shapely.get_coordinates(shapely.get_rings(shapely.get_parts(area)), return_index=True)
    return np.hstack([corners[:-1], corners[1:]])[np.diff(rings) == 0].view(Edge.dtype).ravel()
