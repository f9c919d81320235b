"""Helpers for handing tables to compiled code."""

from functools import cache

import numpy as np

from wakeline.models.compiled import compiled, kernel, pinned
from wakeline.stream.log.records import Table

__all__ = ["compiled", "kernel", "pinned", "raw"]


@cache
def _without_text(dtype: np.dtype) -> np.dtype:
    fields = [(name, dtype[name]) for name in dtype.names or ()]
    return np.dtype([(name, ("u1", (kind.itemsize,)) if kind.kind == "S" else kind) for name, kind in fields])


def raw(table: Table) -> Table:
    """The same memory with text seen as bytes, which compiled code can write."""
    return table.view(_without_text(table.dtype))
