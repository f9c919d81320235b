"""A batch of the log as bytes: the records on `wakeline.reports`, in the spool and in `run`'s recording."""

import struct
import zlib
from typing import NamedTuple

import numpy as np

from wakeline.models.records import restored
from wakeline.stream.errors import WakelineError
from wakeline.stream.log.partitions import rows_by_partition
from wakeline.stream.log.records import INTERFERENCE, POSITION, REPORT, REPORT_VERSION, Report, Table, take
from wakeline.stream.log.version_1 import REPORT_1

MAX_BATCH_ROWS = 900_000 // REPORT.itemsize  # within Kafka's default limit for a record, however badly they compress
_MOST_ROWS_READ = 4096
_LAYOUTS = {1: REPORT_1, REPORT_VERSION: REPORT}
_MAGIC = b"WKLR"
_HEADER = struct.Struct("<4sHHIQQd")
_LATEST_TIME = 2.0**32


class UnreadableBatch(WakelineError):
    pass


class NewerBatch(WakelineError):
    """Nothing is wrong with it, so it must not be passed over."""


class Batch(NamedTuple):
    reports: Table
    partitions: int = 1  # that the topic had when this was written
    sender: int = 0  # with `sequence`, tells a batch that was sent twice
    sequence: int = 0
    logged: float = 0.0  # by the wall clock

    def encode(self) -> bytes:
        header = _HEADER.pack(
            _MAGIC, REPORT_VERSION, self.partitions, len(self.reports), self.sender, self.sequence, self.logged
        )
        return header + zlib.compress(self.reports.view(np.uint8).data, 1)


def _is_sound(reports: Table) -> bool:
    """Compiled code does not check its indices, so it must never see what ingest could not have written."""
    placed = (np.abs(reports["lat"]) <= 90) & (np.abs(reports["lon"]) <= 180)
    unplaced = np.isnan(reports["lat"]) & (reports["kind"] != POSITION)
    timed = [(reports[name] >= 0) & (reports[name] < _LATEST_TIME) for name in ("time", "known")]
    wild = [(reports[name] < 0) | (reports[name] > 360) for name in ("sog", "cog", "heading")]
    return bool(np.all([reports["kind"] <= INTERFERENCE, placed | unplaced, *timed]) and not np.any(wild))


def decode_batch(data: bytes) -> Batch:
    if len(data) < _HEADER.size or not data.startswith(_MAGIC):
        raise UnreadableBatch("it is not a batch of Wakeline reports")
    _, version, partitions, count, sender, sequence, logged = _HEADER.unpack_from(data)
    if version > REPORT_VERSION:
        raise NewerBatch(f"a batch of reports has format {version}, which needs a newer Wakeline")
    if version not in _LAYOUTS:
        raise UnreadableBatch("it is damaged")
    unpacker, size = zlib.decompressobj(), min(count, _MOST_ROWS_READ) * _LAYOUTS[version].itemsize
    try:
        rows = unpacker.decompress(data[_HEADER.size :], size + 1)
    except zlib.error as error:
        raise UnreadableBatch(f"it is damaged: {error}") from error
    if len(rows) != size or not unpacker.eof or not _is_sound(reports := np.frombuffer(rows, _LAYOUTS[version])):
        raise UnreadableBatch("it is damaged")
    return Batch(
        reports if version == REPORT_VERSION else restored(reports, Report), partitions, sender, sequence, logged
    )


def pieces(reports: Table) -> list[Table]:
    return [reports[start : start + MAX_BATCH_ROWS] for start in range(0, len(reports), MAX_BATCH_ROWS)]


def split(reports: Table, partitions: int) -> list[Table]:
    return [take(reports, rows) for rows in rows_by_partition(reports, partitions)]
