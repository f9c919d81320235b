"""Finds the land around the traffic that a model was learned from."""

import numpy as np
import shapely

from wakeline.base.toolkit.arrays import Table
from wakeline.consumers.shoreline import shore_rings
from wakeline.models.chart.marks import CELL_DEGREES, ChartLevel

_BLOCK_DEGREES = 8 * CELL_DEGREES[ChartLevel.AREA]


def inland(lats: Table, lons: Table, margin: float) -> Table:
    """Which of these places lie on land, more than so many degrees from the shore."""
    found = np.zeros(len(lats), bool)
    blocks, block_of = np.unique(np.floor(np.stack([lons, lats], axis=1) / _BLOCK_DEGREES), axis=0, return_inverse=True)
    for block, (west, south) in enumerate(blocks * _BLOCK_DEGREES):
        rows = np.flatnonzero(block_of == block)
        box = west - 0.1, south - 0.1, west + _BLOCK_DEGREES + 0.1, south + _BLOCK_DEGREES + 0.1
        rings = [ring for ring in shore_rings(box, 0.003) if len(ring) >= 4]
        crossings = sum(
            shapely.contains_xy(shapely.polygons(ring), lons[rows], lats[rows]).astype(int) for ring in rings
        )
        if rings and len(rows := rows[np.asarray(crossings) % 2 == 1]):
            shore = shapely.MultiLineString(rings)
            shapely.prepare(shore)
            found[rows] = ~shapely.dwithin(shore, shapely.points(lons[rows], lats[rows]), margin)
    return found
