"""Reads the cells of a column that repeats a few thousand texts, such as names."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wakeline.base.toolkit.arrays import Table
from wakeline.producers.formats.archives import cells

_MOST_REMEMBERED = 1 << 16


class Lookup:
    """As `cells.by_value`, but what it has read in one block is not read again in the next."""

    def __init__(self, read: Callable[[str], object], dtype: np.dtype) -> None:
        self._read = read
        self._texts, self._values = pa.nulls(0, pa.string()), np.empty(0, dtype)

    def __call__(self, column: pa.Array) -> Table:
        if len(self._texts) > _MOST_REMEMBERED:
            self._texts, self._values = self._texts[:0], self._values[:0]
        texts = column.cast(pa.string())
        if not len(self._texts):  # a small file has only this block
            first = texts.dictionary_encode("encode")
            self._texts, self._values = (
                first.dictionary,
                cells.by_value(first.dictionary, self._read, self._values.dtype),
            )
            return self._values.take(first.indices.to_numpy())
        places = pc.index_in(texts, self._texts)
        if places.null_count:
            unknown = places.is_null()
            new = texts.filter(unknown).dictionary_encode("encode")
            places = pc.replace_with_mask(places, unknown, pc.add(new.indices, pa.scalar(len(self._texts), pa.int32())))
            self._texts = pa.concat_arrays([self._texts, new.dictionary])
            self._values = np.append(self._values, cells.by_value(new.dictionary, self._read, self._values.dtype))
        return self._values.take(places.to_numpy())
