"""Helpers for handing tables to compiled code."""

from functools import cache

from wakeline.models.arrays import Table
from wakeline.models.compiled import compiled, kernel, pinned
from wakeline.models.record_ops import without_text

__all__ = ["compiled", "kernel", "pinned", "raw"]

_without_text = cache(without_text)


def raw(table: Table) -> Table:
    """The same memory with text seen as bytes, which compiled code can write."""
    return table.view(_without_text(table.dtype))
