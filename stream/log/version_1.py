"""The rows of a batch as release 0.1.0 wrote them. This layout never changes."""

import numpy as np

_SIZE = [("ship_type", "u1"), ("length", "<u2"), ("width", "<u2")]
_NEIGHBOUR = [("mmsi", "<u4"), ("east", "<f4"), ("north", "<f4"), ("sog", "<f4"), ("cog", "<f4"), *_SIZE]
REPORT_1 = np.dtype(
    [
        *(("kind", "u1"), ("feed", "<u4"), ("time", "<f8"), ("known", "<f8"), ("mmsi", "<u4")),
        *(("lat", "<f8"), ("lon", "<f8"), ("sog", "<f4"), ("cog", "<f4"), ("heading", "<f4")),
        *(("status", "u1"), ("coarse", "?"), ("name", "S48"), *_SIZE),
        *(("close_count", "u1"), ("local_count", "u1"), ("nearest", _NEIGHBOUR), ("threat", _NEIGHBOUR)),
        ("weather", "<f4", (5,)),
    ]
)
