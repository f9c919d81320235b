"""The way from one place to another through waters that vessels were heard to sail, as round the bends of a river."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial import KDTree

from wakeline.base.toolkit.arrays import Table, joined, take
from wakeline.consumers.store.legs import POINT, in_space, offsets

_CELL_M, _HOP_M = 150.0, 500.0  # the fixes in a cell make one node, and nodes so near each other are linked
# A link costs its length, and more if nobody sailed it, if few were heard at its ends, or if it may cut a corner.
_UNSAILED, _TWICE_AT_M = 1.5, 5000.0
_MOST_COST, _SPARE_M = 5.0, 2000.0  # of a lane: times the distance between its ends, and so much more


def _network(fixes: Table, sailed: Table) -> tuple[csr_array, Table, Table]:
    """`sailed` has pairs of rows. Gives the links' costs, each fix's node, and the row of each node's middle fix."""
    spots = in_space(fixes)
    cells = (spots // _CELL_M).astype(np.int64) + (1 << 20)
    _, nodes, counts = np.unique(cells @ [1 << 42, 1 << 21, 1], return_inverse=True, return_counts=True)
    centres = np.stack([np.bincount(nodes, axis) / counts for axis in spots.T], axis=1)
    middles = np.lexsort((np.linalg.norm(spots - centres[nodes], axis=1), nodes))[np.cumsum(counts) - counts]
    links = np.sort(np.concatenate([nodes[sailed], KDTree(centres).query_pairs(_HOP_M, output_type="ndarray")]))
    firsts = np.unique(links @ [1 << 32, 1], return_index=True)[1]
    one, other = links[firsts].T
    metres = np.linalg.norm(centres[one] - centres[other], axis=1)
    costs = metres * (1 + metres / _TWICE_AT_M) * (1 + counts[one] ** -0.5 + counts[other] ** -0.5)
    costs *= np.where(firsts < len(sailed), 1, _UNSAILED)
    both_ways = np.append(one, other), np.append(other, one)
    return coo_array((np.tile(costs, 2), both_ways), (len(counts),) * 2).tocsr(), nodes, middles


def lanes(legs: Table, sailed: Table) -> Iterator[tuple[int, Table]]:
    """The row of each leg whose ends are linked by the `sailed` legs, and the offsets of that way's turns."""
    chords = offsets(legs["before"], legs["after"])
    rows = np.flatnonzero(np.abs(chords) > _HOP_M)
    if not len(rows):
        return
    ends = [each[end] for each in (sailed, take(legs, rows)) for end in ("before", "after")]
    fixes = joined([np.ascontiguousarray(each) for each in ends], POINT)
    costs, nodes, middles = _network(fixes, np.arange(2 * len(sailed)).reshape(2, -1).T)
    (starts, goals), waters = nodes[2 * len(sailed) :].reshape(2, -1), connected_components(costs)[1]
    linked = waters[starts] == waters[goals]
    for water in np.unique(waters[starts[linked]]):  # each by itself, since a search takes time for every node
        members = np.flatnonzero(waters == water)
        own, turns = costs[members][:, members], take(fixes, middles[members])
        for at in np.flatnonzero(linked & (waters[starts] == water)):
            row, (start, goal) = rows[at], np.searchsorted(members, [starts[at], goals[at]])
            limit = _MOST_COST * abs(chords[row]) + _SPARE_M
            towards = dijkstra(own, indices=goal, limit=limit, return_predecessors=True)[1]
            way = [start]
            while towards[way[-1]] >= 0:
                way.append(towards[way[-1]])
            if way[-1] == goal:
                between = offsets(legs["before"][row], take(turns, np.array(way[1:-1], int)))
                yield int(row), np.concatenate([[0], between, [chords[row]]])
