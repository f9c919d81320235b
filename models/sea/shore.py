"""How far the shore is: the nearest, or along a bearing. It may be some hundreds of metres out, and lacks canals."""

import math

from wakeline.base.geometry import METRES_PER_DEGREE, length_of, wrapped
from wakeline.base.toolkit.compiled import compiled
from wakeline.models.sea.shore_index import DEPTH, FAN, RUN, Shore

_TOP = DEPTH - 1


@compiled
def _count(shore: Shore, level: int) -> int:
    return shore.starts[level + 1] - shore.starts[level]


@compiled
def _past(shore: Shore, level: int, at: int) -> tuple[int, int]:
    """The box after this one and all within it. Its level is DEPTH if there is none."""
    while level <= _TOP and ((at + 1) % FAN == 0 or at + 1 == _count(shore, level)):
        level, at = level + 1, at // FAN
    return level, at + 1


@compiled
def _box(shore: Shore, level: int, at: int, lat: float, lon: float, shrink: float) -> tuple[float, float, float, float]:
    """East and north to its middle, and half its width and height, all in degrees of latitude."""
    boxes, row = shore.boxes, shore.starts[level] + at
    return wrapped(boxes[row, 0] - lon) * shrink, boxes[row, 1] - lat, boxes[row, 2] * shrink, boxes[row, 3] * 1.0


@compiled
def _gap(shore: Shore, level: int, at: int, lat: float, lon: float, shrink: float) -> float:
    """Squared."""
    east, north, wide, high = _box(shore, level, at, lat, lon, shrink)
    return max(0.0, abs(east) - wide) ** 2 + max(0.0, abs(north) - high) ** 2


@compiled
def _corner(shore: Shore, run: int, corner: int, lat: float, lon: float, shrink: float) -> tuple[float, float]:
    return wrapped(shore.runs[run, corner, 0] - lon) * shrink, shore.runs[run, corner, 1] - lat


@compiled
def _is_cut(shore: Shore, run: int, edge: int) -> bool:
    """Land that lies across 180° is cut in two there, and the cut is no shore."""
    return bool(abs(shore.runs[run, edge, 0]) == 180 and abs(shore.runs[run, edge + 1, 0]) == 180)


@compiled
def _nearer(
    shore: Shore, run: int, lat: float, lon: float, shrink: float, best: tuple[float, float, float, float]
) -> tuple[float, float, float, float]:
    """The squared distance; how far it lies to the left of that edge's line; and east and north to the edge."""
    east, north = _corner(shore, run, 0, lat, lon, shrink)
    for corner in range(1, RUN + 1):
        next_east, next_north = _corner(shore, run, corner, lat, lon, shrink)
        along_east, along_north = next_east - east, next_north - north
        squared = along_east**2 + along_north**2
        if 0 < squared < 180**2 and not _is_cut(shore, run, corner - 1):
            share = -(east * along_east + north * along_north) / squared
            to_east = east if share <= 0 else next_east if share >= 1 else east + share * along_east
            to_north = north if share <= 0 else next_north if share >= 1 else north + share * along_north
            gap = to_east**2 + to_north**2
            if gap <= best[0]:
                left = (east * along_north - north * along_east) / math.sqrt(squared)
                if gap < best[0] or abs(left) > abs(best[1]):  # of two edges at a corner, this one has the side right
                    best = gap, left, to_east, to_north
        east, north = next_east, next_north
    return best


@compiled
def nearest_shore(shore: Shore, lat: float, lon: float) -> tuple[float, float, float]:
    """Metres to it, negative on land; and metres east and north. It is rough beyond some 200 NM."""
    shrink = math.cos(math.radians(lat))
    best, level, parent = (math.inf, 0.0, 0.0, 0.0), _TOP, 0
    done = 0  # a byte for each level, with a bit for each box that has been searched or ruled out
    while level <= _TOP:
        first, least, nearest = parent * FAN, math.inf, -1
        for child in range(min(FAN, _count(shore, level) - first)):
            bit = 1 << level * FAN + child
            if not done & bit:
                gap = _gap(shore, level, first + child, lat, lon, shrink)
                if gap > best[0]:
                    done |= bit
                elif gap < least:
                    least, nearest = gap, child
        if nearest < 0:
            done, level, parent = done & ~(255 << level * FAN), level + 1, parent // FAN
            continue
        done |= 1 << level * FAN + nearest  # nearest first, which rules out most others
        if level:
            level, parent = level - 1, first + nearest
        else:
            best = _nearer(shore, first + nearest, lat, lon, shrink, best)
    metres = math.sqrt(best[0]) * METRES_PER_DEGREE
    return -metres if best[1] < 0 else metres, best[2] * METRES_PER_DEGREE, best[3] * METRES_PER_DEGREE


@compiled
def shore_along(shore: Shore, lat: float, lon: float, east: float, north: float, within_m: float) -> float:
    """Metres in that direction to the first shoreline, or `within_m`."""
    shrink, reach, size = math.cos(math.radians(lat)), within_m / METRES_PER_DEGREE, length_of(east, north)
    east, north, level, at = east / size, north / size, _TOP, 0
    while level <= _TOP:
        to_east, to_north, wide, high = _box(shore, level, at, lat, lon, shrink)
        is_met = abs(to_east - east * reach / 2) <= wide + abs(east) * reach / 2
        is_met &= abs(to_north - north * reach / 2) <= high + abs(north) * reach / 2
        # Which way round the Earth the middle of a wide box lies is not sure.
        is_met &= wide > 45 * shrink or abs(to_east * north - to_north * east) <= wide * abs(north) + high * abs(east)
        if is_met and level:
            level, at = level - 1, at * FAN
            continue
        for corner in range(RUN * is_met):
            from_east, from_north = _corner(shore, at, corner, lat, lon, shrink)
            to_east, to_north = _corner(shore, at, corner + 1, lat, lon, shrink)
            before, after = from_east * north - from_north * east, to_east * north - to_north * east
            if (before > 0) != (after > 0) and not _is_cut(shore, at, corner):
                along = (from_east * to_north - from_north * to_east) / (before - after)
                reach = along if 0 <= along < reach else reach
        level, at = _past(shore, level, at)
    return reach * METRES_PER_DEGREE
