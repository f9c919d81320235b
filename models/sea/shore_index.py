"""The world's shoreline as a tree of boxes."""

from typing import NamedTuple

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.derived import derived_from
from wakeline.models.sea import gshhg

RUN, FAN = 8, 8  # edges in a leaf, and boxes within a box
DEPTH = 7  # levels of boxes, below which there is room for two million leaves
_LEVELS = gshhg.COAST, gshhg.LAKES, gshhg.ISLANDS_IN_LAKES, gshhg.ANTARCTICA


class Shore(NamedTuple):
    runs: Table  # RUN + 1 corners of longitude and latitude, with the land on the right; near ones lie together
    boxes: Table  # middle longitude and latitude, and half the width and height: the runs', and then each level's above
    starts: Table  # of each level among the boxes, and the end of the last


def _runs(level: int) -> Table:
    shapes = gshhg.shapes("h", level)
    corners = np.concatenate([shapes.corners(index) for index in range(len(shapes.offsets))])
    sizes = shapes.records["points"].astype(np.int64)
    counts, ends = -(-(sizes - 1) // RUN), np.cumsum(sizes)
    within = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    firsts = np.repeat(ends - sizes, counts) + within * RUN
    runs = corners[np.minimum(firsts[:, None] + np.arange(RUN + 1), np.repeat(ends - 1, counts)[:, None])]
    return runs[:, :: -1 if level == gshhg.LAKES else 1].astype(np.float32)


def _along_a_curve(places: Table) -> Table:
    """Morton's order, which keeps near places together."""
    cells, keys = ((places + 180) * 180).astype(np.int64), np.zeros(len(places), np.int64)
    for bit in range(16):
        keys |= (cells[:, 0] >> bit & 1) << 2 * bit | (cells[:, 1] >> bit & 1) << 2 * bit + 1
    return np.argsort(keys, kind="stable")


def indexed(runs: Table) -> Shore:
    runs = runs[_along_a_curve(runs[:, 0])]
    low, high, levels = runs.min(axis=1), runs.max(axis=1), []
    for _ in range(DEPTH):
        levels.append(np.hstack([(low + high) / 2, (high - low) / 2 + 1e-4]))  # more than the rounding
        firsts = np.arange(0, len(low), FAN)
        low, high = np.minimum.reduceat(low, firsts), np.maximum.reduceat(high, firsts)
    return Shore(runs, np.concatenate(levels), np.cumsum([0, *map(len, levels)]))


@derived_from("tracktable-data")
def world_shore() -> Shore:
    return indexed(np.concatenate(list(map(_runs, _LEVELS))))
