"""The flat records in a JSON document, whatever envelope it has, with what is peculiar to each program undone."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from wakeline.producers.formats.archives import matching, vocabulary

Record = dict[str, Any]

_WRAPPERS = {"properties", "attributes", "data", "payload", "node", "_source"}
# Only gpsd's and AIS-catcher's messages have these, and there `type` is the message's, not the ship's.
_OF_RAW_MESSAGES = {"class", "rxtime", "rxuxtime", "scaled", "repeat", "nmea", "shiptype", "channel"}
_STATION_TIME_TYPES = (4, 11)
_NOT_INHERITED = ("time", "date", "type", "message", "status", "station", "second", "text")


def _from_aisstream(document: Record) -> Record:
    body, *_ = document["Message"].values()
    for part in ("ReportA", "ReportB"):
        if (body.get(part) or {}).get("Valid"):
            body = body | body[part]
    record = body | (body.get("Dimension") or {}) | {"rxtime": document.get("MetaData", {}).get("time_utc")}
    record["second"] = record.pop("Timestamp", None)
    return {key: value for key, value in record.items() if not isinstance(value, dict | list | None)}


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
        if isinstance(value, dict):
            nested.append((key, value))
        elif isinstance(value, list):
            if value and isinstance(value[0], dict | list):
                lists.append(value)
            elif value and key == "nmea":
                record[key] = "\n".join(value)
        elif value is not None:
            record[prefix + key] = value
    for key, value in nested:
        if "coordinates" not in value:
            _flatten(value, prefix if key in _WRAPPERS else f"{prefix}{key}.", record, lists)
        elif value.get("type", "Point") == "Point" and value["coordinates"]:
            record[f"{prefix}lon"], record[f"{prefix}lat"] = value["coordinates"][:2]
        else:  # it is counted as a report without a position
            record[f"{prefix}lon"] = record[f"{prefix}lat"] = math.nan


@lru_cache(1 << 10)
def _places(keys: tuple[str, ...]) -> dict[str, int]:
    return matching.match_columns(keys, vocabulary.COLUMNS, {})


def _rows(document: Record) -> list[Any] | None:
    """The records of a table that is written by columns, by index or split, as pandas does."""
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [dict(zip(map(str, document["columns"]), row, strict=True)) for row in document["data"]]
    values = document.values()
    if not all(isinstance(value, dict | list) for value in values):
        return None
    if all(key.isdigit() for key in document):
        return list(values)
    if "mmsi" not in _places(tuple(document)):
        return None
    columns = [column.values() if isinstance(column, dict) else column for column in values]
    return [dict(zip(document, row, strict=True)) for row in zip(*columns, strict=True)]


def records_in(document: Any, inherited: Record | None = None) -> Iterator[Record]:
    """`inherited` is what an envelope says of the one vessel whose records it holds."""
    if isinstance(document, dict) and document.get("source") == "/wakeline":  # our own alerts have positions too
        return
    if isinstance(document, dict) and isinstance(document.get("Message"), dict):
        yield _from_aisstream(document)
    elif (rows := _rows(document) if isinstance(document, dict) else document) is not None:
        for row in rows if isinstance(rows, list) else ():
            yield from records_in(row, inherited)
    else:
        record: Record = dict(inherited or {})
        lists: list[list[Any]] = []
        _flatten(document, "", record, lists)
        if isinstance(record.get("type"), int) and not _OF_RAW_MESSAGES.isdisjoint(record):
            yield _from_raw_message(record)
        elif not lists or ("lat" in (places := _places(keys := tuple(record))) and "mmsi" in places):
            yield record
        else:
            own = [keys[at] for field, at in places.items() if "mmsi" in places and field not in _NOT_INHERITED]
            yield from records_in(lists, {key: record[key] for key in own})
