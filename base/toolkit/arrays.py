"""The array type that compiled code works on, and quick ways to move its rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Table = NDArray[Any]  # an array, often a structured one


def take(table: Table, rows: Table) -> Table:
    """`table[rows]`, copied as plain bytes: NumPy copies a structured row field by field, many times slower."""
    indices = np.flatnonzero(rows) if rows.dtype == bool else rows
    return table.view(f"V{table.itemsize}").take(indices, axis=0).view(table.dtype)


def put(table: Table, rows: Table | slice, values: Table) -> None:
    """`table[rows] = values`, copied as plain bytes."""
    plain = f"V{table.itemsize}"
    table.view(plain)[rows] = values.view(plain)


def only(table: Table, wanted: Table) -> Table:
    """The wanted rows. If that is all of them it is the same table, and no copy."""
    return table if wanted.all() else take(table, wanted)


def joined(tables: Sequence[Table], dtype: np.dtype) -> Table:
    """`np.concatenate`, copied as plain bytes."""
    plain = f"V{dtype.itemsize}"
    return np.concatenate([np.empty(0, plain), *(table.view(plain) for table in tables)]).view(dtype)
