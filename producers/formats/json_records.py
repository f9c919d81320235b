"""The flat records in a JSON document, whatever envelope it has, with what is peculiar to each program undone."""

import math
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from typing import Any

from wakeline.producers.formats.archives import doubts, matching, vocabulary
from wakeline.producers.formats.archives.arrow_tables import LONGEST_CELL
from wakeline.producers.formats.json_arrays import FEWEST_CELLS, names_for
from wakeline.producers.formats.nmea.payload import OFF_STATION
from wakeline.producers.messages import LAST_TYPE

Record = dict[str, Any]

_WRAPPERS = {"properties", "attributes", "data", "payload", "node", "_source"}
# Only gpsd's and AIS-catcher's messages have these, and there `type` is the message's, not the ship's.
_OF_RAW_MESSAGES = {"class", "rxtime", "rxuxtime", "scaled", "repeat", "nmea", "shiptype", "channel"}
_STATION_TIME_TYPES = (4, 11)
_NOT_INHERITED = ("time", "date", "type", "message", "status", "station", "second", "text")
_HEADERS, _BODIES = ("columns", "fields", "header", "headers"), ("data", "rows", "values", "records", "results")
_LONGEST_PREFIX = 256  # no field has so long a name, and each key within would have a copy
_MOST_KEYS = 1024  # that are looked at in an envelope
GPSD_REPORTS = ("TPV", "SKY", "GST", "ATT", "IMU", "TOFF", "PPS", "RAW", "VERSION", "DEVICE", "DEVICES", "WATCH")
OWN_EVENT = {"source": "/wakeline"}
CELLS = frozenset({str, int, float, bool})
SENTENCE_KEYS = ("nmea", "NMEA", "raw", "sentence")
TELLING_KEYS = {"MessageType", *_OF_RAW_MESSAGES, *SENTENCE_KEYS}  # of records that may be more than a table's rows
_FAULTS = (ArithmeticError, AttributeError, RecursionError, TypeError, ValueError)


def _is_flat(document: Record) -> bool:
    return CELLS.issuperset(map(type, document.values()))


def _from_aisstream(document: Record) -> Record:
    body, *_ = document["Message"].values()
    for part in ("ReportA", "ReportB"):
        if (body.get(part) or {}).get("Valid"):
            body = body | body[part]
    record = body | (body.get("Dimension") or {}) | {"rxtime": document.get("MetaData", {}).get("time_utc")}
    record["second"] = record.pop("Timestamp", None)
    if record.get("MessageID") == 21:
        record["AidType"], record["Name"] = (
            record.pop("Type", 0),
            record.get("Name", "") + record.get("NameExtension", ""),
        )
    if isinstance(eta := record.get("Eta"), dict):
        record["Eta"] = "{}-{}T{}:{:02}".format(*(eta.get(part, 0) for part in ("Month", "Day", "Hour", "Minute")))
    return record if _is_flat(record) else {key: value for key, value in record.items() if type(value) in CELLS}


def _from_raw_message(record: Record) -> Record:
    number = record["msgtype"] = record.pop("type")
    if number in _STATION_TIME_TYPES:  # what the station says, not when it was heard
        record.pop("timestamp", None)
    if record.get("scaled") is False:
        divisors = {"lat": 600, "lon": 600}
        if number != 27:
            divisors = {"lat": 600_000, "lon": 600_000, "speed": 1 if number == 9 else 10, "course": 10, "draught": 10}
        record |= {key: record[key] / divisor for key, divisor in divisors.items() if key in record}
    if "on_station_status" in record:  # AIS-catcher's, of message 28
        record["off_position"] = record.pop("on_station_status") in OFF_STATION
    if record.get("speed") == "fast":
        record["speed"] = 102.2
    return record


def _flatten(document: Record, prefix: str, record: Record, lists: list[list[Any]]) -> None:
    """Inner keys come last, so that a feature's own `type` gives way to that of its properties."""
    nested = []
    for key, value in document.items():
        if type(value) in CELLS:
            record[prefix + key] = value
        elif isinstance(value, dict):
            nested.append((key, value))
        elif isinstance(value, list):
            if value and isinstance(value[0], dict | list):
                lists.append(value)
            elif value and (key == "nmea" or (isinstance(value[0], str) and "VD" in value[0])):
                record[key] = "\n".join(value)
    for key, value in nested:
        if "coordinates" not in value:
            _flatten(value, prefix if key in _WRAPPERS else f"{prefix}{key}."[:_LONGEST_PREFIX], record, lists)
        elif value.get("type", "Point") == "Point" and value["coordinates"]:
            record[f"{prefix}lon"], record[f"{prefix}lat"] = value["coordinates"][:2]
        else:  # it is counted as a report without a position
            record[f"{prefix}lon"] = record[f"{prefix}lat"] = math.nan


@lru_cache(1 << 10)
def _matched(keys: tuple[str, ...]) -> dict[str, int]:
    return matching.match_columns(keys, vocabulary.COLUMNS, {})


def _places(keys: tuple[str, ...]) -> dict[str, int]:
    return _matched(tuple(key[:_LONGEST_PREFIX] for key in keys[:_MOST_KEYS]))


def _is_list(value: Any) -> bool:
    return isinstance(value, list)


def _named(rows: list[Any]) -> list[Any]:
    """Rows that are bare arrays, as records. Any other list stays as it is."""
    first = rows[0] if rows else None
    if not (
        isinstance(first, list) and len(first) >= FEWEST_CELLS and CELLS.issuperset(map(type, filter(None, first)))
    ):
        return rows
    names, is_header = names_for(first)
    return [dict(zip(names, row, strict=True)) for row in rows[is_header:]]


def _under_mmsi(key: str, value: Any) -> Any:
    """A key of nine digits is the vessel's, and any other a row's number."""
    if len(key) != 9:
        return value
    return {"userid": key} | value if isinstance(value, dict) else {"userid": key, "fixes": value}


def names_a_vessel(keys: Iterable[str]) -> bool:
    return "mmsi" in _places(tuple(keys))


def _rows(document: Record) -> list[Any] | None:
    """The records of a table that is written by columns, by index or split, as pandas does."""
    header, body = (next(filter(_is_list, map(document.get, keys)), None) for keys in (_HEADERS, _BODIES))
    if header and body and isinstance(body[0], list):
        names = [str(name.get("name") if isinstance(name, dict) else name) for name in header]
        return [dict(zip(names, row, strict=True)) for row in body]
    values = document.values()
    if not {dict, list}.issuperset(map(type, values)):
        return None
    if all(key.isdigit() for key in document):
        return [_under_mmsi(key, value) for key, value in document.items()]
    if not names_a_vessel(document):
        return None
    if all(isinstance(column, dict) and all(map(str.isdigit, column)) for column in values):
        labels = dict.fromkeys(chain.from_iterable(values))  # a column may leave rows out, or have another order
        return [{key: column.get(label) for key, column in document.items()} for label in labels]
    columns = [column.values() if isinstance(column, dict) else column for column in values]
    return [dict(zip(document, row, strict=True)) for row in zip(*columns, strict=True)]


def _shared_facts(envelope: Record) -> Record:
    """What holds for each record in the envelope of one vessel, or of one receiver."""
    envelope = {key: value[:LONGEST_CELL] if isinstance(value, str) else value for key, value in envelope.items()}
    keys = tuple(envelope)
    if "mmsi" not in (places := _places(keys)):
        return {keys[at]: envelope[keys[at]] for field, at in places.items() if field == "receiver"}
    own = {keys[at]: envelope[keys[at]] for field, at in places.items() if field not in _NOT_INHERITED}
    # What only looks like a field goes with them too, so that the user is told that it is not used.
    own |= {
        key: envelope[key] for at, key in enumerate(keys) if at not in places.values() and doubts.looks_like_ours(key)
    }
    # A `type` may as well be the envelope's or the message's. It is renamed, since the records may have one too.
    word = str(envelope[keys[places["type"]]]) if "type" in places else ""
    if doubts.says_something(word) and not (word.isdecimal() and int(word) <= LAST_TYPE):
        own["typeofshipandcargo"] = word
    return own


def _add_records(document: Record, inherited: Record, found: list[Record]) -> int:
    if document.get("source") == OWN_EVENT["source"]:  # our own alerts have positions too
        found.append(OWN_EVENT)
        return 0
    lists: list[list[Any]] = []
    if document and _is_flat(document):
        record = inherited | document if inherited else document
    elif document.get("MessageType") == "SubscriptionConfirmation":  # aisstream's greeting
        record = {}
    elif isinstance(document.get("Message"), dict):
        found.append(_from_aisstream(document))
        return 0
    elif (rows := _rows(document)) is not None:
        return collect_records(rows, found, inherited)
    else:
        _flatten(document, "", record := dict(inherited), lists)
    if isinstance(record.get("type"), int) and not _OF_RAW_MESSAGES.isdisjoint(record):
        found.append(_from_raw_message(record))
    elif not lists or record.get("class") in GPSD_REPORTS or {"lat", "mmsi"} <= _places(tuple(record)).keys():
        found.append(record)
    else:
        return collect_records(lists, found, _shared_facts(record))
    return 0


def collect_records(documents: Iterable[Any], found: list[Record], inherited: Record) -> int:
    """Adds them to `found`, and counts the malformed. `inherited` is what an envelope says of its one vessel."""
    malformed = 0
    for document in documents:
        try:
            if isinstance(document, dict):
                malformed += _add_records(document, inherited, found)
            elif isinstance(document, list):
                malformed += collect_records(_named(document), found, inherited)
        except _FAULTS:
            malformed += 1
    return malformed
