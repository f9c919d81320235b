"""Shares the log out by vessel, among Kafka's partitions or among cores."""

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.stream.log.records import RowKind


def partition_of(mmsis: Table, partitions: int) -> Table:
    """Mixed first, because most large ships' MMSIs end in 000."""
    return (mmsis.astype(np.uint64) * 2654435761 % 2**32 * partitions >> 32).astype(np.int64)


def concerns_all(reports: Table) -> Table:
    """Which rows every partition needs: the ticks and the end marks."""
    kinds = np.ascontiguousarray(reports["kind"])
    return (kinds == RowKind.TICK) | (kinds == RowKind.END)


def rows_by_partition(reports: Table, partitions: int) -> list[Table]:
    """Each partition's: those of its vessels, and those that concern all."""
    if partitions == 1:
        return [np.arange(len(reports))]
    home, everywhere = partition_of(reports["mmsi"], partitions), concerns_all(reports)
    return [np.flatnonzero(everywhere | (home == partition)) for partition in range(partitions)]
