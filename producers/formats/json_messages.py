"""AIS as JSON. A record's keys are read as the names of a table's columns are."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np
import pyarrow as pa

from wakeline.producers.formats.archives import cells
from wakeline.producers.formats.archives.containers import Member
from wakeline.producers.formats.archives.layouts import find_places, lists_vessels, missing_column
from wakeline.producers.formats.archives.mmsis import StandIns
from wakeline.producers.formats.archives.rows import RowReader
from wakeline.producers.formats.archives.sheets import SAMPLE_ROWS, Columns, Sheet
from wakeline.producers.formats.archives.time_columns import TimeReader
from wakeline.producers.formats.archives.unit_check import in_our_units
from wakeline.producers.formats.format import Format
from wakeline.producers.formats.json_objects import JsonObjects
from wakeline.producers.formats.json_records import Record, records_in
from wakeline.producers.formats.lines import BLOCK_BYTES
from wakeline.producers.formats.nmea.decoder import NmeaDecoder
from wakeline.producers.formats.timetext import DAY_FIRST
from wakeline.producers.messages import LISTED, MESSAGE, STATIC, Tally, blank_messages, checked
from wakeline.producers.reading import ReadOptions
from wakeline.stream.errors import WakelineError
from wakeline.stream.log.records import Table, joined, take

_FIRST_OBJECT = re.compile(rb'^(?:\xef\xbb\xbf)?[\s\[]{0,64}\{\s*"', re.MULTILINE)
_SENTENCE_KEYS = ("nmea", "NMEA", "raw", "sentence")
_MOST_SHAPES = 1024
_FAULTS = (ArithmeticError, AttributeError, RecursionError, TypeError, ValueError)


def _column(records: list[Record], key: str) -> pa.Array:
    values = [record.get(key) for record in records]
    try:
        return pa.array(values)
    except (pa.ArrowException, OverflowError, UnicodeError):  # of mixed types
        return pa.array([str(value).encode(errors="replace") for value in values], pa.string())


def _sentences(record: Record) -> str | None:
    return next((text for key in _SENTENCE_KEYS if isinstance(text := record.get(key), str) and "VD" in text), None)


@dataclass(frozen=True)
class _Shape:
    """How records with the same keys are read."""

    keys: Mapping[str, str]  # by field
    time: TimeReader | None
    rows: RowReader | None
    lists_vessels: bool

    def columns(self, records: list[Record]) -> Columns:
        return {field: _column(records, key) for field, key in self.keys.items()}


class JsonDecoder:
    """`again` gives a file's bytes from the start. A live feed has none."""

    def __init__(
        self, feed: str, options: ReadOptions, tally: Tally, again: Callable[[], Iterable[bytes]] | None = None
    ) -> None:
        self._feed, self._options, self._tally, self._again = feed, options, tally, again
        self._objects = JsonObjects(feed, tally, live=again is None)
        self._shapes: dict[tuple[str, ...], _Shape] = {}
        self._stand_ins, self._nmea = StandIns(), NmeaDecoder(feed, tally)
        self._gps_time = math.nan

    def _records(self, data: bytes, final: bool) -> Iterator[Record]:
        for document in self._objects.push(data, final):
            try:
                yield from records_in(document)
            except _FAULTS:
                self._drop("malformed", 1)

    def _drop(self, reason: str, count: int) -> None:
        self._tally.read[self._feed] += count
        self._tally.dropped[reason] += count

    @contextmanager
    def _sparing_a_feed(self, rows: list[int]) -> Iterator[None]:
        """What would have a file refused costs a live feed only these records."""
        try:
            yield
        except WakelineError as error:
            if self._again:
                raise
            self._tally.warn(str(error))
            self._drop("malformed", len(rows))

    def _sheet(self, keys: tuple[str, ...], records: list[Record]) -> Sheet:
        def blocks(places: Mapping[str, int], tally: Tally) -> Iterator[Columns]:
            fresh = JsonDecoder(self._feed, self._options, tally, self._again)
            for block in (list(fresh._records(data, not data)) for data in self._again()) if self._again else [records]:
                yield {field: _column(block, keys[place]) for field, place in places.items()}

        return Sheet(self._feed, keys, cache(lambda place: _column(records[:SAMPLE_ROWS], keys[place])), blocks)

    def _shape(self, keys: tuple[str, ...], records: list[Record]) -> _Shape:
        if keys not in self._shapes:
            if len(self._shapes) >= _MOST_SHAPES:
                self._shapes.clear()
            sheet = self._sheet(keys, records)
            options, tally = self._options, self._tally
            places = find_places(sheet, options, tally)
            if "mmsi" in places or not tally.cause:  # an envelope's header has less to tell than a record
                tally.cause = missing_column(sheet, places, options) or tally.cause
            self._shapes[keys] = _Shape(
                {field: keys[place] for field, place in places.items()},
                TimeReader(sheet, places, options, tally) if "time" in places else None,
                RowReader(sheet, places, options, tally, self._stand_ins) if "mmsi" in places else None,
                lists_vessels(places) and "message" not in places,
            )
        return self._shapes[keys]

    def _by_shape(self, records: list[Record]) -> Iterator[tuple[_Shape, list[int], list[Record]]]:
        alike = defaultdict(list)
        for row, record in enumerate(records):
            alike[tuple(record)].append(row)
        for keys, rows in alike.items():
            own = [records[row] for row in rows]
            yield self._shape(keys, own), rows, own

    def _unstamped_times(self, records: list[Record], arrival: float | None) -> Table:
        """gpsd tells the time in reports of its own, between the messages."""
        times = np.empty(len(records))
        for row, record in enumerate(records):
            if arrival is None and record.get("class") == "TPV" and "time" in record:
                self._gps_time = float(cells.times(_column([record], "time"), DAY_FIRST)[0])
            times[row] = self._gps_time if arrival is None else arrival
        return times

    def _from_sentences(self, records: list[Record], arrival: float | None) -> Table:
        times = self._unstamped_times(records, None)
        for shape, rows, own in self._by_shape(records):
            if shape.time:
                with self._sparing_a_feed([]):  # the sentences stand without it
                    stated = shape.time.times({key: _column(own, shape.keys[key]) for key in shape.time.fields})
                    times[rows] = np.where(np.isnan(stated), times[rows], stated)
        texts = [(_sentences(record) or "").encode(errors="replace") for record in records]
        return self._nmea.decode_at(times, texts, arrival)

    def _from_fields(self, records: list[Record], arrival: float | None) -> Table:
        messages, times = blank_messages(len(records)), self._unstamped_times(records, arrival)
        kept = np.zeros(len(records), bool)
        for shape, rows, own in self._by_shape(records):
            if not shape.rows:
                self._drop("not AIS", len(rows))
                continue
            with self._sparing_a_feed(rows):
                found = shape.rows.messages(shape.columns(own))
                if shape.lists_vessels:
                    found["kind"] = LISTED if self._again else STATIC
                messages[rows], kept[rows] = found, True
                self._tally.read[self._feed] += len(rows)
        messages["time"] = np.where(np.isnan(messages["time"]), times, messages["time"])
        return take(messages, kept)

    def unchecked(self, data: bytes, arrival: float | None = None, final: bool = False) -> Table:
        runs = groupby(self._records(data, final), lambda record: _sentences(record) is not None)
        readers: dict[bool, Any] = {True: self._from_sentences, False: self._from_fields}
        return joined([readers[raw](list(records), arrival) for raw, records in runs], MESSAGE)

    def decode(self, lines: bytes, arrival: float | None = None, peer: int = 0) -> Table:
        return checked(self.unchecked(lines, arrival), self._tally)

    def close(self) -> None:
        self.unchecked(b"", final=True)
        self._nmea.close()


def _read(member: Member, head: bytes, options: ReadOptions, tally: Tally) -> Iterator[Table]:
    def blocks() -> Iterator[bytes]:
        with member.open() as stream:
            while block := stream.read(BLOCK_BYTES):
                yield block
        yield b""

    decoder = JsonDecoder(member.name, options, tally, blocks)
    yield from in_our_units((decoder.unchecked(data, final=not data) for data in blocks()), member.name, options, tally)
    decoder.close()


FORMAT = Format(
    lambda head, _: _FIRST_OBJECT.search(head), _read, lambda feed, _, options, tally: JsonDecoder(feed, options, tally)
)
