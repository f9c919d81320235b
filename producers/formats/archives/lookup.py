"""Reads the cells of a column that repeats a few thousand texts, such as names."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from wakeline.base.toolkit.arrays import Table
from wakeline.producers.formats.archives import cells

_MOST_REMEMBERED, _LONGEST_REMEMBERED = 1 << 16, 100


class Lookup(dict[str, object]):
    """As `cells.by_value`, but what it has read in one block or file is not read again in the next."""

    def __init__(self, read: Callable[[str], object], dtype: np.dtype | type) -> None:
        self._read, self._dtype = read, dtype

    def __missing__(self, text: str) -> object:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        value = self._read(text.strip())
        if len(text) <= _LONGEST_REMEMBERED:
            self[text] = value
        return value

    def __call__(self, column: pa.Array) -> Table:
        texts, places = cells.distinct(column)
        return np.array(list(map(self.__getitem__, texts)), self._dtype).take(places)
