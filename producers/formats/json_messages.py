"""AIS as JSON. A record's keys are read as the names of a table's columns are."""

import copy
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice, repeat, tee
from typing import Any

import numpy as np
import pyarrow as pa

from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table, joined, only, put, take
from wakeline.producers.formats.archives import cells
from wakeline.producers.formats.archives.containers import Member
from wakeline.producers.formats.archives.layouts import find_places, lists_vessels, missing_column
from wakeline.producers.formats.archives.mmsis import StandIns
from wakeline.producers.formats.archives.rows import RowReader
from wakeline.producers.formats.archives.sheets import SAMPLE_ROWS, Columns, Sheet
from wakeline.producers.formats.archives.time_columns import TimeReader
from wakeline.producers.formats.archives.unit_check import in_our_units
from wakeline.producers.formats.format import Format
from wakeline.producers.formats.json_arrays import JsonArrays, has_array_rows
from wakeline.producers.formats.json_objects import JsonObjects
from wakeline.producers.formats.json_records import GPSD_REPORTS, OWN_EVENT, SENTENCE_KEYS, Record, collect_records
from wakeline.producers.formats.json_tables import ColumnTable
from wakeline.producers.formats.lines import BLOCK_BYTES
from wakeline.producers.formats.nmea.decoder import NmeaDecoder
from wakeline.producers.formats.nmea.logs import SENTENCE_START
from wakeline.producers.formats.timetext import DateOrder
from wakeline.producers.messages import MESSAGE, MessageKind, Tally, blank_messages, checked
from wakeline.producers.reading import ReadOptions

_FIRST_OBJECT = re.compile(rb'^(?:\xef\xbb\xbf)?[\s\[]{0,64}\{\s*"', re.MULTILINE)
_TIME_LINES = ("$PGHP", "\\")  # Gatehouse's, and a tag block by itself, which date the sentence in the next record
_MOST_KEYS_OF_A_WRAPPER = 8
_MOST_SHAPES = 1024
_SURE_AFTER = 64  # records of one shape; until then a live feed's shape is judged again each time that they double
_MOST_NEW_KEYS = 4096  # in one read of a live feed, since studying them holds up every other
_FEWEST_KEYS = 4  # a record with fewer is a greeting or a heartbeat, not a report whose MMSI was missed


def _array(values: list[Any]) -> pa.Array:
    try:
        return pa.array(values)
    except (pa.ArrowException, OverflowError, UnicodeError):  # of mixed types
        return pa.array([str(value).encode(errors="replace") for value in values], pa.string())


def _column(records: list[Record], key: str) -> pa.Array:
    return _array(list(map(dict.get, records, repeat(key))))


def _sentences(record: Record) -> bytes:
    for key in SENTENCE_KEYS:
        if isinstance(text := record.get(key), str) and ("VD" in text or text.startswith(_TIME_LINES)):
            return text.encode(errors="replace")
    if len(record) <= _MOST_KEYS_OF_A_WRAPPER and "mmsi" not in record:  # it may have them under any name
        for text in record.values():
            if isinstance(text, str) and "VD" in text and SENTENCE_START.search(line := text.encode(errors="replace")):
                return line
    return b""


def _why_unread(record: Record) -> str:
    if record is OWN_EVENT:
        return "our own event"
    return "not AIS" if len(record) < _FEWEST_KEYS or record.get("class") in GPSD_REPORTS else "no MMSI"


@dataclass(frozen=True)
class _Shape:
    """How records with the same keys are read."""

    keys: Mapping[str, str]  # by field
    time: TimeReader | None
    rows: RowReader | None
    lists_vessels: bool
    judged_by: int  # records

    def columns(self, records: list[Record]) -> Columns:
        return {field: _column(records, key) for field, key in self.keys.items()}


class JsonDecoder:
    """`again` gives a file's bytes from the start. A live feed has none."""

    def __init__(
        self,
        feed: str,
        options: ReadOptions,
        tally: Tally,
        again: Callable[[], Iterable[bytes]] | None = None,
        parser: type[JsonObjects | JsonArrays] = JsonObjects,
    ) -> None:
        self._feed, self._options, self._tally, self._again = feed, options, tally, again
        self._objects = parser(feed, tally)
        self._shapes: dict[tuple[str, ...], _Shape] = {}
        self._samples: dict[tuple[str, ...], list[Record]] = {}  # of the shapes that are not yet sure
        self._keys_allowed = math.inf
        self._stand_ins, self._nmea = StandIns(spares_mmsis=again is None), NmeaDecoder(feed, tally)
        self._gps_time = math.nan
        self._second_looks: dict[tuple[tuple[str, str], ...], Iterator[Columns]] = {}

    def _collected(self, documents: Iterable[Any]) -> list[Record]:
        records: list[Record] = []
        plain = (each.as_lists() if type(each) is ColumnTable else each for each in documents)
        if malformed := collect_records(plain, records, {}):
            self._drop("malformed", malformed)
        return records

    def _records(self, data: bytes, final: bool) -> list[Record]:
        return self._collected(self._objects.push(data, final))

    def _drop(self, reason: str, count: int) -> None:
        self._tally.drop(self._feed, reason, count)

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
            wanted = tuple((field, keys[place]) for field, place in places.items())
            fresh = JsonDecoder(self._feed, self._options, tally, self._again, type(self._objects))
            found = (fresh._records(data, not data) for data in self._again()) if self._again else [records]
            columns = ({field: _column(block, key) for field, key in wanted} for block in found)
            # Each shape asks for the file's dates, which are parsed for the first and remembered for the others.
            return copy.copy(self._second_looks.setdefault(wanted, tee(columns)[0])) if self._again else columns

        sample = cache(lambda place: _column(records[:SAMPLE_ROWS], keys[place]))
        return Sheet(self._feed, keys, sample, blocks, is_live=not self._again)

    def _judge(self, keys: tuple[str, ...], records: list[Record]) -> _Shape:
        sheet, options, tally = self._sheet(keys, records), self._options, self._tally
        places = find_places(sheet, options, tally)
        if "mmsi" in places or not tally.cause:  # an envelope's header has less to tell than a record
            tally.cause = missing_column(sheet, places, options) or tally.cause
        return _Shape(
            {field: keys[place] for field, place in places.items()},
            TimeReader(sheet, places, options, tally) if "time" in places else None,
            RowReader(sheet, places, options, tally, self._stand_ins) if "mmsi" in places else None,
            lists_vessels(places) and "message" not in places,
            len(records),
        )

    def _shape(self, keys: tuple[str, ...], records: list[Record]) -> _Shape | None:
        """None if it is new, and this read has had its share of those."""
        known, sample = self._shapes.get(keys), self._samples.get(keys)
        if known and not sample:
            return known
        records = [*(sample or ()), *records]
        if (not known or len(records) >= 2 * known.judged_by) and len(keys) <= self._keys_allowed:
            self._keys_allowed -= len(keys)
            if len(self._shapes) >= _MOST_SHAPES:
                self._shapes, self._samples = {}, {}
            known = self._shapes[keys] = self._judge(keys, records)
        if known and not self._again:
            self._samples[keys] = records[: 2 * _SURE_AFTER] if known.judged_by < _SURE_AFTER else []
        return known

    def _by_shape(
        self, records: list[Record], rows: list[int]
    ) -> Iterator[tuple[_Shape | None, list[int], list[Record]]]:
        alike = defaultdict(list)
        for row in rows:
            alike[tuple(records[row])].append(row)
        for keys, own_rows in alike.items():
            own = [records[row] for row in own_rows]
            yield self._shape(keys, own), own_rows, own

    def _gps_times(self, records: list[Record]) -> Table:
        """gpsd tells the time in reports of its own, between the messages."""
        rows = [row for row, record in enumerate(records) if record.get("class") == "TPV" and "time" in record]
        stated = (
            cells.times(_column([records[row] for row in rows], "time"), DateOrder.DAY_FIRST) if rows else np.empty(0)
        )
        times = np.append(self._gps_time, stated)
        self._gps_time = times[-1]
        return times[np.searchsorted(rows, np.arange(len(records)), "right")]

    def _stamp_sentences(self, records: list[Record], rows: list[int], times: Table) -> Table:
        """Fills in the times that their records state, and gives the receivers that they name."""
        receivers = np.full(len(records), "", object)
        for shape, own_rows, own in self._by_shape(records, rows):
            if shape and "receiver" in shape.keys:
                receivers[own_rows] = cells.as_text(_column(own, shape.keys["receiver"])).to_pylist()
            if shape and shape.time:
                with self._sparing_a_feed([]):  # the sentences stand without it
                    stated = shape.time.times({key: _column(own, shape.keys[key]) for key in shape.time.fields})
                    times[own_rows] = np.where(np.isnan(stated), times[own_rows], stated)
        return receivers

    def _read_rows(self, shape: _Shape, columns: Columns) -> Table:
        assert shape.rows, "the shape has an MMSI"
        messages = shape.rows.messages(columns)
        if shape.lists_vessels:
            messages["kind"] = MessageKind.LISTED if self._again else MessageKind.STATIC
        self._tally.read[self._feed] += len(messages)
        return messages

    def _from_fields(self, records: list[Record], rows: list[int]) -> tuple[Table, Table]:
        """A message for each record, and which of them were read."""
        messages, read = blank_messages(len(records)), np.zeros(len(records), bool)
        for shape, own_rows, own in self._by_shape(records, rows):
            if not shape or not shape.rows:
                for record in own:
                    self._drop(_why_unread(record) if shape else "too many keys", 1)
                continue
            with self._sparing_a_feed(own_rows):
                put(messages, places := np.array(own_rows), self._read_rows(shape, shape.columns(own)))
                read[places] = True
        return messages, read

    def _from_table(self, table: ColumnTable) -> Table:
        """What its records would give."""
        messages, read = blank_messages(len(table.filled[0])), np.zeros(len(table.filled[0]), bool)
        for keys, rows in table.shapes():
            sample = table.records(keys, rows[:SAMPLE_ROWS])
            if (shape := self._shape(keys, sample)) and shape.rows:
                columns = {field: _array(table[key][rows].tolist()) for field, key in shape.keys.items()}
                put(messages, rows, self._read_rows(shape, columns))
                read[rows] = True
            else:
                self._drop(_why_unread(sample[0]), len(rows))
        messages["time"][np.isnan(messages["time"])] = self._gps_time
        return only(messages, read)

    def _messages(self, records: list[Record], arrival: float | None = None) -> Table:
        texts = list(map(_sentences, records))
        raw = np.fromiter(map(bool, texts), bool, len(texts))
        times = self._gps_times(records) if arrival is None else np.where(raw, np.nan, arrival)
        receivers = self._stamp_sentences(records, np.flatnonzero(raw).tolist(), times)
        messages, read = self._from_fields(records, np.flatnonzero(~raw).tolist())
        messages["time"] = np.where(np.isnan(messages["time"]), times, messages["time"])
        used = np.flatnonzero(raw | read)
        runs = np.split(used, np.flatnonzero(np.diff(raw[used])) + 1) if len(used) else []
        return joined(
            [
                self._nmea.decode_at(times[run], receivers[run].tolist(), [texts[row] for row in run.tolist()], arrival)
                if raw[run[0]]
                else take(messages, run)
                for run in runs
            ],
            MESSAGE,
        )

    def unchecked(self, block: bytes) -> Table:
        """Of a file, which an empty block ends."""
        documents = self._objects.push(block, final=not block)
        first = list(islice(documents, 2))
        if len(first) == 1 and isinstance(first[0], ColumnTable):
            return self._from_table(first[0])
        return self._messages(self._collected(chain(first, documents)))

    def decode(self, *texts: bytes, arrival: float | None = None) -> Table:
        """Checked messages from a live feed's whole texts."""
        self._keys_allowed, records = _MOST_NEW_KEYS, []
        for text in texts:
            counted = self._tally.read[self._feed]
            records += (found := self._records(text, final=True))
            if not found and self._tally.read[self._feed] == counted:
                self._drop("not AIS", 1)
        return checked(self._messages(records, arrival), self._tally)

    def close(self) -> None:
        self._nmea.close()


def _read(member: Member, head: bytes, options: ReadOptions, tally: Tally) -> Iterator[Table]:
    def blocks() -> Iterator[bytes]:
        with member.open() as stream:
            while block := stream.read(BLOCK_BYTES):
                yield block
        yield b""

    decoder = JsonDecoder(member.name, options, tally, blocks, JsonArrays if has_array_rows(head) else JsonObjects)
    yield from in_our_units(map(decoder.unchecked, blocks()), member.name, options, tally)
    decoder.close()


def _recognises(head: bytes, _: ReadOptions) -> object:
    return (b"{" in head and _FIRST_OBJECT.search(head)) or (b"[" in head and has_array_rows(head))


FORMAT = Format(_recognises, _read)
