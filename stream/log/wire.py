"""A batch of the log as bytes: the records on `wakeline.reports`, and in `run`'s recording."""

import struct
import zlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import zstandard

from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table, take
from wakeline.stream.log.migration import released_layout, up_to_date
from wakeline.stream.log.partitions import rows_by_partition
from wakeline.stream.log.records import REPORT, REPORT_VERSION, RowKind

MAX_BATCH_ROWS = 900_000 // REPORT.itemsize  # within Kafka's default limit for a record, however badly they compress
_MOST_ROWS_READ = 4096
_MAGIC = b"WKLR"
_HEADER = struct.Struct("<4sHHIQQd")
_LATEST_TIME = 2.0**32
_NUMBER = np.dtype("<i8")
PICTURE = 1  # the sender of numbered rows, whichever process holds it
_REMEMBERED_SENDERS = 64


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
    numbers: Table | None = None  # of its rows, up to `sequence`. They tell a row that was sent twice, in any batch

    def encode(self) -> bytes:
        header = _HEADER.pack(
            _MAGIC, REPORT_VERSION, self.partitions, len(self.reports), self.sender, self.sequence, self.logged
        )
        plain = self.reports.view(np.uint8)
        if self.numbers is not None:
            plain = np.append(plain, np.diff(self.numbers, prepend=0).astype(_NUMBER).view(np.uint8))
        return header + zstandard.ZstdCompressor(1, write_checksum=True).compress(plain.data)


class Repeats:
    """Knows what one partition has given before, by the last sequence number of each sender."""

    def __init__(self, senders: dict[str, int] | None = None) -> None:
        self._senders = {} if senders is None else senders

    def new_rows(self, batch: Batch) -> Table:
        last = self._senders.pop(str(batch.sender), -1)
        self._senders[str(batch.sender)] = max(last, batch.sequence)
        if len(self._senders) > _REMEMBERED_SENDERS:
            del self._senders[next(iter(self._senders))]
        if batch.numbers is None:
            return batch.reports if batch.sequence > last else batch.reports[:0]
        return batch.reports[np.searchsorted(batch.numbers, last, "right") :]


def _is_sound(reports: Table) -> bool:
    """Compiled code does not check its indices, so it must never see what the picture could not have written."""
    placed = (np.abs(reports["lat"]) <= 90) & (np.abs(reports["lon"]) <= 180)
    unplaced = np.isnan(reports["lat"]) & (reports["kind"] != RowKind.POSITION)
    timed = [(reports[name] >= 0) & (reports[name] < _LATEST_TIME) for name in ("time", "known")]
    wild = [(reports[name] < 0) | (reports[name] > 360) for name in ("sog", "cog", "heading")]
    return bool(np.all([reports["kind"] <= RowKind.REMARK, placed | unplaced, *timed]) and not np.any(wild))


def _unpacked(packed: bytes, size: int) -> bytes | None:
    """None unless it has just that size. Version 1 used zlib, which takes four times as long."""
    if packed.startswith(zstandard.FRAME_HEADER):
        return zstandard.decompress(packed) if zstandard.frame_content_size(packed) == size else None
    unpacker = zlib.decompressobj()
    rows = unpacker.decompress(packed, size + 1)
    return rows if len(rows) == size and unpacker.eof else None


def decode_batch(data: bytes) -> Batch:
    if len(data) < _HEADER.size or not data.startswith(_MAGIC):
        raise UnreadableBatch("it is not a batch of Wakeline reports")
    _, version, partitions, count, sender, sequence, logged = _HEADER.unpack_from(data)
    if version > REPORT_VERSION:
        raise NewerBatch(f"a batch of reports has format {version}, which needs a newer Wakeline")
    if not version:
        raise UnreadableBatch("it is damaged")
    layout = REPORT if version == REPORT_VERSION else released_layout(version)
    count, is_numbered = min(count, _MOST_ROWS_READ), sender == PICTURE and version == REPORT_VERSION
    try:
        rows = _unpacked(data[_HEADER.size :], count * (layout.itemsize + is_numbered * _NUMBER.itemsize))
    except (zlib.error, zstandard.ZstdError) as error:
        raise UnreadableBatch(f"it is damaged: {error}") from error
    if rows is None or not _is_sound(reports := np.frombuffer(rows, layout, count)):
        raise UnreadableBatch("it is damaged")
    numbers = np.frombuffer(rows, _NUMBER, offset=reports.nbytes).cumsum() if is_numbered else None
    reports = reports if version == REPORT_VERSION else up_to_date(reports)
    return Batch(reports, partitions, sender, sequence, logged, numbers)


def pieces(reports: Table) -> list[Table]:
    return [reports[start : start + MAX_BATCH_ROWS] for start in range(0, len(reports), MAX_BATCH_ROWS)]


def numbered_batches(log: Table, numbers: Table, rows: Table, partitions: int, logged: float) -> Iterator[Batch]:
    """Of those rows of the log."""
    for some in pieces(rows):
        yield Batch(take(log, some), partitions, PICTURE, int(numbers[some[-1]]), logged, numbers[some])


def split(reports: Table, partitions: int) -> list[Table]:
    return [take(reports, rows) for rows in rows_by_partition(reports, partitions)]
