"""The layouts of stored rows, as JSON. With its own, a row can be read by field name however the code has changed."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np


def _dtype(described: Any) -> np.dtype:
    if isinstance(described, str):
        return np.dtype(described)
    return np.dtype([(name, _dtype(kind), *map(tuple, shape)) for name, kind, *shape in described])


def write_layouts(layouts: Mapping[str, np.dtype]) -> bytes:
    return json.dumps({name: dtype.descr for name, dtype in layouts.items()}, separators=(",", ":")).encode()


def read_layouts(text: bytes) -> dict[str, np.dtype]:
    return {name: _dtype(described) for name, described in json.loads(text).items()}
