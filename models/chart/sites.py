"""The chart's berths, anchorages and lanes, each a patch of touching cells with a number."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.models.chart.marks import NO_CELL, Chart, Mark, cell_centres, marked_cell, offsets_within


class Patch(NamedTuple):
    number: int
    lats: Table
    lons: Table
    cells: Table


def patch_numbers(keys: Table) -> Table:
    """For ascending keys. The largest patch is number 1."""
    if not len(keys):
        return keys
    from scipy.sparse import coo_array, csgraph

    neighbours = np.add.outer(keys, offsets_within(1))
    rows, columns = np.nonzero(np.isin(neighbours, keys))
    links = coo_array((np.ones(len(rows)), (rows, np.searchsorted(keys, neighbours[rows, columns]))), (len(keys),) * 2)
    labels = csgraph.connected_components(links)[1]
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels] + 1


def patches(chart: Chart, mark: Mark) -> Iterator[Patch]:
    rows = np.flatnonzero(chart.cells["marks"] & mark.bit)
    numbers = patch_numbers(chart.keys[rows])
    for number in range(1, numbers.max(initial=0) + 1):
        own = rows[numbers == number]
        yield Patch(number, *cell_centres(chart.keys[own]), chart.cells[own])


@compiled
def site_at(chart: Chart, mark: Mark, lat: float, lon: float) -> int:
    row = marked_cell(chart, mark, lat, lon)
    return 0 if row == NO_CELL else chart.cells[row].site


def site_name(kind: str, number: int) -> str | None:
    return f"{kind} {number}" if number else None
