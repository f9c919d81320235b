"""A batch of the log as bytes: the records on `wakeline.reports`, in the spool and in `run`'s recording."""

import struct
import zlib
from typing import NamedTuple

import numpy as np

from wakeline.stream.errors import WakelineError
from wakeline.stream.log.records import END, POSITION, REPORT, REPORT_VERSION, TICK, Table, take

MAX_BATCH_ROWS = 4096  # at worst 800 kB, within Kafka's default limit for a record
_MAGIC = b"WKLR"
_HEADER = struct.Struct("<4sHHIQQd")
_LATEST_TIME = 2.0**32


class UnreadableBatch(WakelineError):
    pass


class Batch(NamedTuple):
    reports: Table
    partitions: int = 1  # that the topic had when this was written
    sender: int = 0  # with `sequence`, tells a batch that was sent twice
    sequence: int = 0
    logged: float = 0.0  # by the wall clock

    def encode(self) -> bytes:
        header = _HEADER.pack(_MAGIC, REPORT_VERSION, self.partitions, len(self.reports), *self[2:])
        return header + zlib.compress(self.reports.view(np.uint8).data, 1)


def _is_sound(reports: Table) -> bool:
    """Compiled code does not check its indices, so it must never see what ingest could not have written."""
    placed = (np.abs(reports["lat"]) <= 90) & (np.abs(reports["lon"]) <= 180)
    unplaced = np.isnan(reports["lat"]) & (reports["kind"] != POSITION)
    timed = [(reports[name] >= 0) & (reports[name] < _LATEST_TIME) for name in ("time", "known")]
    wild = [(reports[name] < 0) | (reports[name] > 360) for name in ("sog", "cog", "heading")]
    return bool(np.all([reports["kind"] <= END, placed | unplaced, *timed]) and not np.any(wild))


def decode_batch(data: bytes) -> Batch:
    if len(data) < _HEADER.size or not data.startswith(_MAGIC):
        raise UnreadableBatch("it is not a batch of Wakeline reports")
    _, version, partitions, count, *rest = _HEADER.unpack_from(data)
    if version != REPORT_VERSION:
        raise UnreadableBatch(f"it has format {version}, which needs a newer Wakeline")
    unpacker, size = zlib.decompressobj(), min(count, MAX_BATCH_ROWS) * REPORT.itemsize
    try:
        rows = unpacker.decompress(data[_HEADER.size :], size + 1)
    except zlib.error as error:
        raise UnreadableBatch(f"it is damaged: {error}") from error
    if len(rows) != size or not unpacker.eof or not _is_sound(reports := np.frombuffer(rows, REPORT)):
        raise UnreadableBatch("it is damaged")
    return Batch(reports, partitions, *rest)


def pieces(reports: Table) -> list[Table]:
    return [reports[start : start + MAX_BATCH_ROWS] for start in range(0, len(reports), MAX_BATCH_ROWS)]


def partition_of(mmsis: Table, partitions: int) -> Table:
    """Mixed first, because most large ships' MMSIs end in 000."""
    return (mmsis.astype(np.uint64) * 2654435761 % 2**32 * partitions >> 32).astype(np.int64)


def split(reports: Table, partitions: int) -> list[Table]:
    """Each partition's rows: those of its vessels, and every tick and end mark."""
    home, everywhere = partition_of(reports["mmsi"], partitions), reports["kind"] >= TICK
    return [take(reports, everywhere | (home == partition)) for partition in range(partitions)]
