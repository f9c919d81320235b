"""Joins separate tables of vessels' particulars to the positions."""

from collections.abc import Sequence

import numpy as np

from wakeline.base.toolkit.arrays import Table, joined
from wakeline.producers.messages import MESSAGE
from wakeline.stream.log.records import TEXTS, Identity, Particulars

_FIELDS = (*(Particulars.dtype.names or ()), *(Identity.dtype.names or ()))


def _keys(messages: Table) -> Table:
    return messages["mmsi"].astype(np.int64) << 32 | np.nan_to_num(messages["time"]).astype(np.int64)


def _is_known(values: Table) -> Table:
    return values != values.dtype.type()


class ListedVessels:
    def __init__(self, tables: Sequence[Table]) -> None:
        rows = joined(tables, MESSAGE)
        keys = _keys(rows)
        order = np.argsort(keys, kind="stable")
        known = {field: order[_is_known(rows[field][order])] for field in _FIELDS}
        self._columns = {field: (keys[at], rows[field][at]) for field, at in known.items() if len(at)}

    def fill(self, messages: Table) -> Table:
        """What a message lacks, it takes from its vessel's latest row before it, or else from the first after."""
        wanted, is_text = _keys(messages), np.isin(messages["kind"], TEXTS)
        for field, (keys, values) in self._columns.items():
            after = np.searchsorted(keys, wanted, "right")
            before = np.maximum(after - 1, 0)
            row = np.where(keys[before] >> 32 == messages["mmsi"], before, np.minimum(after, len(keys) - 1))
            lacking = (keys[row] >> 32 == messages["mmsi"]) & ~_is_known(messages[field]) & ~is_text
            messages[field][lacking] = values[row[lacking]]
        return messages
