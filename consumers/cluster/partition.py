"""One partition in a worker's hands: its engine, and how far it has got."""

import time
from collections.abc import Iterable
from typing import Any, NamedTuple

from wakeline.consumers.store.checkpoint import Stored, check_partitions
from wakeline.stream.engine import Engine
from wakeline.stream.log.records import REPORT, Table, joined
from wakeline.stream.log.wire import UnreadableBatch, decode_batch

_REMEMBERED_SENDERS = 64


class Intake(NamedTuple):
    reports: Table
    logged: list[float]  # when ingest logged each batch
    unreadable: list[tuple[Any, str]]  # records, with the reason


class Partition:
    def __init__(self, engine: Engine, stored: Stored) -> None:
        engine.restore(stored.tracks)
        self.engine = engine
        self.stored = stored._replace(tracks=[])
        self.offset = stored.offset  # of the next record
        self.checked = time.monotonic()

    def take(self, records: Iterable[Any], prefix: str, partitions: int) -> Intake:
        tables, logged, unreadable, senders = [], [], [], self.stored.senders
        for record in records:
            if record.offset < self.offset:
                continue
            self.offset = record.offset + 1
            try:
                batch = decode_batch(record.value or b"")
            except UnreadableBatch as error:
                unreadable.append((record, str(error)))
                continue
            check_partitions(prefix, batch.partitions, partitions)
            last = senders.pop(str(batch.sender), -1)
            senders[str(batch.sender)] = max(last, batch.sequence)
            if len(senders) > _REMEMBERED_SENDERS:
                del senders[next(iter(senders))]
            if batch.sequence > last:
                tables.append(batch.reports)
                logged.append(batch.logged)
        return Intake(joined(tables, REPORT), logged, unreadable)
