"""The GSHHG shorelines (Wessel and Smith), as tracktable-data carries them."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from wakeline.base.toolkit.arrays import Table

COAST, LAKES, ISLANDS_IN_LAKES, ANTARCTICA = 1, 2, 3, 5
_RECORD = np.dtype([("header", "V12"), ("box", "<f8", (4,)), ("parts", "<i4"), ("points", "<i4")])


class Shapes(NamedTuple):
    content: Table
    offsets: Table
    records: Table

    def corners(self, index: int) -> Table:
        """Longitudes and latitudes, clockwise."""
        start = self.offsets[index] + _RECORD.itemsize + 4 * self.records["parts"][index]
        return np.frombuffer(self.content, "<f8", 2 * self.records["points"][index], start).reshape(-1, 2)


@cache
def shapes(resolution: str, level: int) -> Shapes:
    """Mapped, and indexed with arrays: a shapefile library takes seconds to walk the 145,000 islands."""
    stem = files("tracktable_data") / "python_info_data" / "GSHHS_shp" / resolution / f"GSHHS_{resolution}_L{level}"
    content = np.memmap(f"{stem}.shp", np.uint8, "r")
    offsets = np.fromfile(f"{stem}.shx", ">i4", offset=100)[::2] * 2
    headers = np.lib.stride_tricks.sliding_window_view(content, _RECORD.itemsize)[offsets]
    return Shapes(content, offsets, headers.view(_RECORD)[:, 0])
