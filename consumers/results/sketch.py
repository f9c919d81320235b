"""A small map, as the paths of an SVG picture."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from wakeline.base.geometry import METRES_PER_DEGREE
from wakeline.base.toolkit.arrays import Table
from wakeline.consumers.shoreline import shore_rings

_LEAST_DEGREES = 0.02
_MOST_ZONES = 50


def line(xs: Table, ys: Table) -> str:
    return "M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs.tolist(), ys.tolist(), strict=True))


def coloured(xs: Table, ys: Table, scores: Table) -> list[tuple[int, str]]:
    """Stretches of a line, each with its level: 0 calm, 1 rising, 2 past the threshold."""
    levels = np.digitize(np.nan_to_num(scores), (0.5, 1.0))
    starts = np.flatnonzero(np.diff(levels, prepend=-1)).tolist()
    stretches = [(max(0, start - 1), end) for start, end in zip(starts, [*starts[1:], len(levels)], strict=False)]
    return sorted((int(levels[end - 1]), line(xs[start:end], ys[start:end])) for start, end in stretches)


class ZoneShapes:
    def __init__(self, names: Sequence[str], geometries: Sequence[Any]) -> None:
        self.names = names
        self.tree = shapely.STRtree([shapely.geometry.shape(geometry) for geometry in geometries])


class Sketch:
    """Frames these places, and has the land and the zones around them."""

    def __init__(self, lats: Table, lons: Table, zones: ZoneShapes, width: int, height: int) -> None:
        lats, lons = lats.astype(float), lons.astype(float)
        ordered = np.sort(lons)
        west = ordered[np.diff(ordered, prepend=ordered[-1] - 360).argmax()]  # the world is cut where it is emptiest
        lons = np.where(lons < west, lons + 360, lons)
        self.width, self.height = width, height
        self._middle, self._shrink = (lons.min() + lons.max()) / 2, max(0.05, math.cos(math.radians(lats.mean())))
        self._pixel = 1.3 * max(max(np.ptp(lats), _LEAST_DEGREES) / height, np.ptp(lons) * self._shrink / width)
        self._north, half = (lats.min() + lats.max() + height * self._pixel) / 2, width * self._pixel / self._shrink / 2
        box = self._middle - half, self._north - height * self._pixel, self._middle + half, self._north
        self.miles = width * self._pixel * 60
        self.land, self.zones = "", list[dict[str, Any]]()
        for turn in (-360, 0, 360):  # the frame may lie across 180 degrees
            part = max(-180, box[0] - turn), max(-90, box[1]), min(180, box[2] - turn), min(90, box[3])
            if part[0] < part[2]:
                self.land += "".join(self._ring(ring, turn) for ring in shore_rings(part, self._pixel))
                self._add_zones(zones, shapely.box(*part), turn)

    def _add_zones(self, zones: ZoneShapes, frame: Any, turn: int) -> None:
        for number in sorted(zones.tree.query(frame, "intersects").tolist())[:_MOST_ZONES]:
            cut = shapely.simplify(shapely.intersection(zones.tree.geometries[number], frame), self._pixel)
            rings, inside = shapely.get_rings(shapely.get_parts(cut)), shapely.point_on_surface(cut)
            outline = " ".join(self._ring(shapely.get_coordinates(ring), turn) for ring in rings)
            self.zones.append({"name": zones.names[number], "outline": outline, "at": self.spot(inside.y, inside.x)})

    def _xs(self, lons: Table) -> Table:
        return (lons - self._middle) * self._shrink / self._pixel + self.width / 2

    def _ring(self, ring: Table, turn: int) -> str:
        return line(self._xs(ring[:, 0] + turn), (self._north - ring[:, 1]) / self._pixel)

    def project(self, lats: Table, lons: Table) -> tuple[Table, Table]:
        return self._xs(self._middle + (lons - self._middle + 180) % 360 - 180), (self._north - lats) / self._pixel

    def pixels(self, metres: float) -> float:
        return round(float(metres / METRES_PER_DEGREE / self._pixel), 1)

    def spot(self, lat: float, lon: float) -> tuple[float, float]:
        x, y = self.project(np.array(lat), np.array(lon))
        return round(float(x), 1), round(float(y), 1)
