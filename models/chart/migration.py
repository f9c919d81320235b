"""Draws the chart from the places of a model of version 1."""

from collections.abc import Mapping

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.models.chart import marks
from wakeline.models.chart.drawing import Lanes, drawn, subdivided
from wakeline.models.chart.marks import Chart, ChartLevel

# A key was today's, with its column shifted up by a bit that meant "large ships". A row of values had these columns.
_VISITED, _STOPS, _CLOSE_PASSES, _LAND = 1, 2, 4, 8
_DISTRICT_VESSELS, _KNOWN_WATERS_VESSELS = 27, 10
_LEVEL_SHIFT, _COLUMN = 48, (1 << 24) - 1


def _keys(old: Table) -> Table:
    return old & ~_COLUMN | (old & _COLUMN) >> 1


def chart_of_version_1(arrays: Mapping[str, Table]) -> Chart:
    """It has no lanes: version 1 did not keep how many ships were seen in a cell that small."""

    def with_mark(bit: int) -> Table:
        return _keys(arrays["places.mark_keys"][arrays["places.marks"] & bit != 0])

    keys, stops = arrays["places.keys"], subdivided(with_mark(_STOPS), ChartLevel.BLOCK, ChartLevel.SPOT)
    vessels = arrays["places.values"][: len(keys), _DISTRICT_VESSELS]
    known = keys[(keys >> _LEVEL_SHIFT == ChartLevel.DISTRICT) & (vessels >= _KNOWN_WATERS_VESSELS)]
    marked = {
        marks.VISITED: with_mark(_VISITED),
        marks.SHIPS_PASS: _keys(known[known & 1 == 1]),
        marks.BOATS_PASS: _keys(known[known & 1 == 0]),
        marks.CLOSE_PASSES: with_mark(_CLOSE_PASSES),
        marks.LAND: with_mark(_LAND),
        marks.SHIPS_STOP: stops,
        marks.BOATS_STOP: stops,
    }
    return drawn(marked, Lanes(*np.empty((3, 0), np.int64)))
