"""The flat records in a JSON document, whatever envelope it has, with what is peculiar to each program undone."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from wakeline.producers.formats.archives import matching, vocabulary

Record = dict[str, Any]

_WRAPPERS = {"properties", "attributes", "data", "payload", "node", "_source"}
# Only gpsd's and AIS-catcher's messages have these, and there `type` is the message's, not the ship's.
_OF_RAW_MESSAGES = {"class", "rxtime", "rxuxtime", "scaled", "repeat", "nmea", "shiptype", "channel"}
_STATION_TIME_TYPES = (4, 11)
_NOT_INHERITED = ("time", "date", "type", "message", "status", "station", "second", "text")
_LAST_MESSAGE_TYPE = 27
_LONGEST_PREFIX = 256  # no field has so long a name, and each key within would have a copy
_MOST_KEYS = 1024  # that are looked at in an envelope
GPSD_REPORTS = ("TPV", "SKY", "GST", "ATT", "IMU", "TOFF", "PPS", "RAW", "VERSION", "DEVICE", "DEVICES", "WATCH")
OWN_EVENT = {"source": "/wakeline"}
_CELLS = frozenset({str, int, float, bool})
_FAULTS = (ArithmeticError, AttributeError, RecursionError, TypeError, ValueError)


def _is_flat(document: Record) -> bool:
    return _CELLS.issuperset(map(type, document.values()))


def _from_aisstream(document: Record) -> Record:
    body, *_ = document["Message"].values()
    for part in ("ReportA", "ReportB"):
        if (body.get(part) or {}).get("Valid"):
            body = body | body[part]
    record = body | (body.get("Dimension") or {}) | {"rxtime": document.get("MetaData", {}).get("time_utc")}
    record["second"] = record.pop("Timestamp", None)
    if isinstance(eta := record.get("Eta"), dict):
        record["Eta"] = "{}-{}T{}:{:02}".format(*(eta.get(part, 0) for part in ("Month", "Day", "Hour", "Minute")))
    return record if _is_flat(record) else {key: value for key, value in record.items() if type(value) in _CELLS}


def _from_raw_message(record: Record) -> Record:
    number = record["msgtype"] = record.pop("type")
    if number in _STATION_TIME_TYPES:  # what the station says, not when it was heard
        record.pop("timestamp", None)
    if record.get("scaled") is False:
        divisors = {"lat": 600, "lon": 600}
        if number != 27:
            divisors = {"lat": 600_000, "lon": 600_000, "speed": 1 if number == 9 else 10, "course": 10, "draught": 10}
        record |= {key: record[key] / divisor for key, divisor in divisors.items() if key in record}
    if record.get("speed") == "fast":
        record["speed"] = 102.2
    return record


def _flatten(document: Record, prefix: str, record: Record, lists: list[list[Any]]) -> None:
    """Inner keys come last, so that a feature's own `type` gives way to that of its properties."""
    nested = []
    for key, value in document.items():
        if type(value) in _CELLS:
            record[prefix + key] = value
        elif isinstance(value, dict):
            nested.append((key, value))
        elif isinstance(value, list):
            if value and isinstance(value[0], dict | list):
                lists.append(value)
            elif value and key == "nmea":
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


def _rows(document: Record) -> list[Any] | None:
    """The records of a table that is written by columns, by index or split, as pandas does."""
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [dict(zip(map(str, document["columns"]), row, strict=True)) for row in document["data"]]
    values = document.values()
    if not {dict, list}.issuperset(map(type, values)):
        return None
    if all(key.isdigit() for key in document):
        return list(values)
    if "mmsi" not in _places(tuple(document)):
        return None
    columns = [column.values() if isinstance(column, dict) else column for column in values]
    return [dict(zip(document, row, strict=True)) for row in zip(*columns, strict=True)]


def _of_the_vessel(envelope: Record) -> Record:
    """What holds for each record in the envelope of one vessel."""
    keys = tuple(envelope)
    if "mmsi" not in (places := _places(keys)):
        return {}
    own = {keys[at]: envelope[keys[at]] for field, at in places.items() if field not in _NOT_INHERITED}
    # A `type` may as well be the envelope's or the message's. It is renamed, since the records may have one too.
    if "type" in places and vocabulary.ship_type_code(word := str(envelope[keys[places["type"]]])) > _LAST_MESSAGE_TYPE:
        own["typeofshipandcargo"] = word
    return own


def _add_records(document: Record, inherited: Record, found: list[Record]) -> int:
    if document.get("source") == OWN_EVENT["source"]:  # our own alerts have positions too
        found.append(OWN_EVENT)
        return 0
    lists: list[list[Any]] = []
    if document and _is_flat(document):
        record = inherited | document if inherited else document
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
        return collect_records(lists, found, _of_the_vessel(record))
    return 0


def collect_records(documents: Iterable[Any], found: list[Record], inherited: Record) -> int:
    """Adds them to `found`, and counts the malformed. `inherited` is what an envelope says of its one vessel."""
    malformed = 0
    for document in documents:
        try:
            if isinstance(document, dict):
                malformed += _add_records(document, inherited, found)
            elif isinstance(document, list):
                malformed += collect_records(document, found, inherited)
        except _FAULTS:
            malformed += 1
    return malformed
