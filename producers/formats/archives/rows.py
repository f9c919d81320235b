"""Turns a table's columns into messages, in the units that their names state."""

import re
import zlib
from collections.abc import Mapping
from functools import partial

import numpy as np

from wakeline.base.text import name_text
from wakeline.base.toolkit.arrays import Table
from wakeline.producers.formats.archives import cells, doubts, geometries, matching, units, vocabulary
from wakeline.producers.formats.archives.coordinates import AXES, CoordinateReader, are_as_in_nmea
from wakeline.producers.formats.archives.lookup import Lookup
from wakeline.producers.formats.archives.mmsis import StandIns, are_other_ids, read_mmsis
from wakeline.producers.formats.archives.sheets import Columns, Sheet
from wakeline.producers.formats.archives.time_columns import TimeReader
from wakeline.producers.formats.archives.unit_check import AIS_UNITS, IN_AIS_UNITS
from wakeline.producers.formats.safety_texts import put_texts
from wakeline.producers.formats.timetext import DATE_ORDERS, DateOrder
from wakeline.producers.messages import (
    DOUBTFUL_SECONDS,
    KIND_OF_TYPE,
    LAST_TYPE,
    MESSAGE,
    NO_SECOND,
    UNNAMED_RECEIVERS,
    MessageKind,
    Tally,
    blank_messages,
)
from wakeline.producers.reading import ReadOptions
from wakeline.stream.log.records import RowKind

_LONG_RANGE, _NO_LONG_RANGE_SPEED = 27, 63
_LARGEST_SIZE = 1023
# These give the draught in tenths of a metre, as AIS does: Digitraffic, and BarentsWatch.
_DRAUGHT_IN_TENTHS = {"refa", "referencepointa", "msgtime"}
_AISHUBS = {"LATITUDE", "LONGITUDE", "SOG", "COG", "NAVSTAT"}
_MOST_DEGREES = 1000  # with fillers


def _text(text: str) -> bytes:
    """As it is shown: names are compared by their bytes, so an invisible character would make another name."""
    shown = name_text(text.encode())
    unknown = shown.lower() in ("unknown", "not named", "n/a", "nan", "null")
    return b"" if unknown else shown.partition("@@")[0].rstrip("@ ").encode()


def _is_true(text: str) -> bool:
    return text.lower() in ("true", "1", "1.0")


def _receiver(text: str) -> int:
    return zlib.crc32(text.encode()) % UNNAMED_RECEIVERS


# Each field that is read as text, with the field of a message that it fills.
_TEXTS = {
    "name": ("name", _text),
    "call_sign": ("call_sign", _text),
    "destination": ("destination", _text),
    "imo": ("imo", vocabulary.imo_number),
    "type": ("ship_type", vocabulary.ship_type_code),
    "status": ("status", vocabulary.status_code),
    "station": ("kind", vocabulary.station_kind),
    "receiver": ("receiver", _receiver),
}
_LOOKUPS = [(field, target, Lookup(read, MESSAGE[target])) for field, (target, read) in _TEXTS.items()]
_OF_AIDS = {
    "aid_name": ("name", _text),
    "aid_type": ("aid_type", lambda text: int(text) if re.fullmatch("[0-9]{1,2}", text) else 0),
    "virtual": ("is_virtual", _is_true),
    "off_position": ("off_position", _is_true),
}


def _unwrap(messages: Table) -> None:
    """Older NOAA files read speed and course as signed numbers. A filler such as -1 is no such number."""
    filler = (messages["sog"] == -1) | (messages["sog"] == messages["cog"])
    for field, wrap in (("sog", 102.4), ("cog", 409.6)):
        values = np.round(messages[field].astype(float), 1)
        wrapped = (values < 0) & (values >= -wrap / 2) & ~filler
        messages[field][wrapped] = np.round(values[wrapped] + wrap, 1)


def _is_marinetraffics(sheet: Sheet, places: Mapping[str, int]) -> bool:
    """Its API gives one row for each vessel, so there may be no track to check the speeds against."""
    if "sog" not in places or sheet.names[places["sog"]] != "SPEED" or not {"SHIP_ID", "DSRC"} & set(sheet.names):
        return False
    return "MMSI" in sheet.names and not np.any(cells.numbers(sheet.sample(places["sog"])) % 1 > 0)


class RowReader:
    def __init__(
        self, sheet: Sheet, places: Mapping[str, int], options: ReadOptions, tally: Tally, stand_ins: StandIns
    ) -> None:
        self._source, self._tally = sheet.source, tally
        self._time = TimeReader(sheet, places, options, tally) if "time" in places else None
        names = {field: sheet.names[place] for field, place in places.items()}
        self._factors = {field: matching.stated_factor(field, name) for field, name in names.items()}
        if options.speed_unit:
            self._factors["sog"] = units.factor("sog", options.speed_unit) or 1.0
        elif _is_marinetraffics(sheet, places):
            tally.warn(
                f"{sheet.source}: MarineTraffic's speeds were read as tenths of a knot; --speed-unit overrides that"
            )
            self._factors["sog"] = 0.1
        if _is_marinetraffics(sheet, places) and self._factors.get("draught") == 1:
            self._factors["draught"] = 1.0 if np.any(cells.numbers(sheet.sample(places["draught"])) % 1 > 0) else 0.1
        self._is_aishubs, self._has_speed_unit = set(names.values()) >= _AISHUBS, bool(options.speed_unit)
        plain = set(map(matching.plain, names.values()))
        if plain & _DRAUGHT_IN_TENTHS and self._factors.get("draught") == 1:
            self._factors["draught"] = 0.1
        self._lookups = [(field, target, lookup) for field, target, lookup in _LOOKUPS if field in places]
        if "eta" in places:
            order = options.date_order or ("day-first" if "typeofmobile" in plain else None)
            read = partial(
                cells.read_eta,
                date_orders=(DATE_ORDERS[order],) if order else (DateOrder.DAY_FIRST, DateOrder.MONTH_FIRST),
            )
            self._lookups.append(("eta", "eta", Lookup(read, MESSAGE["eta"])))
        if as_in_nmea := are_as_in_nmea(sheet, places):
            tally.warn(
                f"{sheet.source}: the positions are evidently degrees and minutes, as in NMEA, and were converted"
            )
        self._coordinates = {
            axis.field: CoordinateReader(axis, sheet, places[axis.field], tally, as_in_nmea)
            for axis in AXES
            if axis.field in places
        }
        self._is_noaas = {"basedatetime", "sog", "cog"} <= plain
        self._stand_ins = stand_ins if are_other_ids(names["mmsi"], sheet.sample(places["mmsi"])) else None
        if self._stand_ins:
            tally.warn(f"{sheet.source}: {names['mmsi']!r} holds other ids than MMSIs, so each is given a stand-in")
        doubts.report_doubts(sheet, places, tally)

    def _numbers(self, columns: Columns, field: str) -> Table:
        column = columns[field]
        values = cells.numbers(column) * self._factors[field]
        if cells.is_text(column) and np.count_nonzero(unread := np.isnan(values)) > column.null_count:
            values[unread] = cells.by_value(column.filter(unread), partial(units.amount, field), float)
        return values

    def _convert_aishubs(self, messages: Table) -> None:
        """Unless it is asked for another format, it gives AIS's own units. A live feed has no track to show that."""
        raw = (np.fmax(np.abs(messages["lat"]), np.abs(messages["lon"])) > _MOST_DEGREES) & (messages["lat"] % 1 == 0)
        if raw.any():
            self._tally.warn(f"{self._source}: {IN_AIS_UNITS}")
            for field in ("lat", "lon", "cog", "draught", *["sog"] * (not self._has_speed_unit)):
                messages[field][raw] /= AIS_UNITS if field in ("lat", "lon") else 10

    def _read_motion(self, columns: Columns, messages: Table) -> None:
        for field, reader in self._coordinates.items():
            messages[field] = reader.degrees(columns) * self._factors[field]
        for field in {"sog", "cog", "heading", "draught"} & columns.keys():
            messages[field] = self._numbers(columns, field)
        if "geometry" in columns:
            messages["lon"], messages["lat"] = geometries.points(columns["geometry"])
        if self._is_aishubs:
            self._convert_aishubs(messages)
        if self._is_noaas:
            _unwrap(messages)
        if "second" in columns:
            seconds = cells.numbers(columns["second"])
            messages["second"] = np.where((seconds >= 0) & (seconds <= max(DOUBTFUL_SECONDS)), seconds, NO_SECOND)
            messages["doubtful"] = np.isin(seconds, DOUBTFUL_SECONDS)
        if "doubtful" in columns:
            messages["doubtful"] |= cells.by_value(columns["doubtful"], _is_true, bool)

    def _read_size(self, columns: Columns, messages: Table) -> None:
        for field, sides in (("length", ("bow", "stern")), ("width", ("port", "starboard"))):
            sizes = [self._numbers(columns, field)] if field in columns else []
            if all(side in columns for side in sides):
                # A daughter craft sends its mother ship's MMSI in their place.
                own = messages["mmsi"] // 10_000_000 != 98
                sizes.insert(0, own * (self._numbers(columns, sides[0]) + self._numbers(columns, sides[1])))
                first = np.nan_to_num(self._numbers(columns, sides[0])).clip(0, np.iinfo(MESSAGE[sides[0]]).max)
                messages[sides[0]] = own * np.round(first)
            for size in sizes:
                messages[field] = np.where((size > 0) & (size < _LARGEST_SIZE), np.round(size), messages[field])

    def _read_kind(self, columns: Columns, messages: Table) -> None:
        numbers = cells.numbers(columns["message"])
        for number in np.unique(numbers[(numbers >= 1) & (numbers <= LAST_TYPE)]).tolist():
            if (kind := KIND_OF_TYPE.get(number, MessageKind.UNUSED)) != RowKind.POSITION:
                messages["kind"][numbers == number] = kind
        if (
            cells.is_text(columns["message"])
            and (unread := np.isnan(numbers) & (messages["kind"] == RowKind.POSITION)).any()
        ):
            kinds = cells.by_value(columns["message"].filter(unread), vocabulary.station_kind, "u1")
            messages["kind"][unread] = np.where(
                kinds == RowKind.REMARK, RowKind.POSITION, kinds
            )  # the column may be one of comments
        messages["coarse"] = numbers == _LONG_RANGE
        messages["sog"][(numbers == _LONG_RANGE) & (messages["sog"] == _NO_LONG_RANGE_SPEED)] = np.nan
        for field in ("lat", "lon"):  # static messages have none, so it was copied from an earlier report
            messages[field][messages["kind"] == MessageKind.STATIC] = np.nan

    def _read_aids(self, columns: Columns, messages: Table, rows: Table) -> None:
        for field, (target, read) in _OF_AIDS.items():
            if field in columns:
                messages[target][rows] = cells.by_value(columns[field].take(rows), read, MESSAGE[target])
        if "second" in columns:  # the flag counts only beside the second of a true fix
            messages["off_position"][rows] &= ~(cells.numbers(columns["second"].take(rows)) >= NO_SECOND)

    def messages(self, columns: Columns) -> Table:
        """One for each row, unchecked."""
        messages = blank_messages(len(columns["mmsi"]))
        messages["mmsi"], ids = read_mmsis(columns["mmsi"], self._stand_ins, self._source, self._tally)
        if self._time:
            messages["time"] = self._time.times(columns)
        if "millisecond" in columns:
            rest = cells.numbers(columns["millisecond"]) / 1000
            messages["time"] += np.where((rest > 0) & (rest < 1) & (messages["time"] % 1 == 0), rest, 0)
        with np.errstate(over="ignore", invalid="ignore"):
            self._read_motion(columns, messages)
            self._read_size(columns, messages)
        for field, target, lookup in self._lookups:
            messages[target] = lookup(columns[field])
        if ids is not None and "name" not in columns:
            messages["name"] = ids
        if "message" in columns:
            self._read_kind(columns, messages)
        if len(rows := np.flatnonzero(messages["kind"] == RowKind.AID)):
            self._read_aids(columns, messages, rows)
        if len(rows := np.flatnonzero(messages["kind"] == RowKind.REMARK)):
            texts = cells.as_text(columns["text"].take(rows)).to_pylist() if "text" in columns else [""] * len(rows)
            put_texts(messages, rows, (text.partition("@@")[0].rstrip("@") for text in texts))
        return messages
