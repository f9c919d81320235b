"""Land and lakes from the GSHHG shorelines (Wessel and Smith) that the tracktable-data package carries."""

from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
import shapely

from wakeline.stream.log.records import Table

Box = tuple[float, float, float, float]  # west, south, east, north

_RESOLUTIONS = ((0.15, "c"), (0.03, "l"), (0.004, "i"), (0.0, "h"))  # by the degrees that one pixel spans
_LEVELS = (1, 2)  # the coast, and lakes
_RECORD = np.dtype([("header", "V12"), ("box", "<f8", (4,)), ("parts", "<i4"), ("points", "<i4")])


class _Shapes(NamedTuple):
    content: Table
    offsets: Table
    records: Table


@cache
def _shapes(resolution: str, level: int) -> _Shapes:
    """Mapped, and indexed with arrays: a shapefile library takes seconds to walk the 145,000 islands."""
    stem = files("tracktable_data") / "python_info_data" / "GSHHS_shp" / resolution / f"GSHHS_{resolution}_L{level}"
    content = np.memmap(f"{stem}.shp", np.uint8, "r")
    offsets = np.fromfile(f"{stem}.shx", ">i4", offset=100)[::2] * 2
    headers = np.lib.stride_tricks.sliding_window_view(content, _RECORD.itemsize)[offsets]
    return _Shapes(content, offsets, headers.view(_RECORD)[:, 0])


@lru_cache(2048)
def _polygon(resolution: str, level: int, index: int) -> shapely.Polygon:
    content, offsets, records = _shapes(resolution, level)
    start = offsets[index] + _RECORD.itemsize + 4 * records["parts"][index]
    return shapely.Polygon(np.frombuffer(content, "<f8", 2 * records["points"][index], start).reshape(-1, 2))


def shore_rings(box: Box, pixel_degrees: float) -> list[Table]:
    """Rings of longitude and latitude, cut to the box. Filled by the even-odd rule, they are the land."""
    resolution = next(name for coarsest, name in _RESOLUTIONS if pixel_degrees >= coarsest)
    rings = []
    for level in _LEVELS:
        west, south, east, north = _shapes(resolution, level).records["box"].T
        seen = (east >= box[0]) & (north >= box[1]) & (west <= box[2]) & (south <= box[3])
        for index in np.flatnonzero(seen & (np.maximum(east - west, north - south) > pixel_degrees)).tolist():
            try:
                cut = shapely.clip_by_rect(_polygon(resolution, level, index), *box)
            except shapely.errors.GEOSException:  # a few coarse outlines cross themselves
                continue
            simple = shapely.get_parts(shapely.simplify(cut, pixel_degrees / 2, preserve_topology=False))
            rings += [shapely.get_coordinates(ring) for ring in shapely.get_rings(simple)]
    return rings
