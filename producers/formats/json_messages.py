"""AIS as JSON, from AIS-catcher, gpsd and aisstream.io."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from wakeline.producers import messages as kinds
from wakeline.producers.formats.archives.containers import Member
from wakeline.producers.formats.format import Format
from wakeline.producers.formats.lines import BLOCK_BYTES
from wakeline.producers.formats.nmea.decoder import NmeaDecoder
from wakeline.producers.formats.timetext import DAY_FIRST, read_times
from wakeline.producers.messages import DOUBTFUL_SECONDS, MESSAGE, Tally, checked
from wakeline.producers.reading import ReadOptions
from wakeline.stream.log.mmsi import BEACON_ACTIVE, BEACON_TEST
from wakeline.stream.log.records import BEACON, NO_STATUS, POSITION, Table

MAX_OBJECT_CHARACTERS = 1 << 16
_KINDS = {
    **dict.fromkeys((1, 2, 3, 18, 19, 27), POSITION),
    **{4: kinds.BASE_STATION, 5: kinds.STATIC, 9: kinds.RESCUE_AIRCRAFT, 14: BEACON, 21: kinds.AID, 24: kinds.STATIC},
}
_AISSTREAM_NAMES = {
    "MessageID": "type", "UserID": "mmsi", "Latitude": "lat", "Longitude": "lon", "Sog": "speed", "Cog": "course",
    "TrueHeading": "heading", "NavigationalStatus": "status", "Name": "shipname", "Type": "shiptype",
    "ShipType": "shiptype", "Text": "text", "Timestamp": "second", "A": "to_bow", "B": "to_stern",
    "C": "to_port", "D": "to_starboard", "ImoNumber": "imo", "CallSign": "callsign",
    "MaximumStaticDraught": "draught", "Destination": "destination",
}  # fmt: skip
_FIRST_OBJECT = re.compile(rb'^(?:\xef\xbb\xbf)?[\s\[]{0,64}\{\s*"', re.MULTILINE)
_START = re.compile(r"\{")
_LINE_START = re.compile(r"^\s{0,4}\{", re.MULTILINE)
_parse = json.JSONDecoder().raw_decode


def _time(value: object) -> float:
    text = np.frombuffer(str(value).encode(errors="replace"), np.uint8)
    times = np.empty(1)
    read_times(text, np.array([0, len(text)]), DAY_FIRST, times)
    return float(times[0])


def _number(value: object, limit: float = 2.0**40) -> float:
    return float(value) if isinstance(value, int | float) and abs(value) < limit else math.nan


def _whole(value: object, limit: int, unknown: int = 0) -> int:
    return int(value) if isinstance(value, int | float) and 0 <= value < limit else unknown


def _text(value: object) -> bytes:
    return str(value or "").partition("@")[0].strip().encode(errors="replace")


def _from_aisstream(document: dict[str, Any]) -> dict[str, Any]:
    """The same message under gpsd's names."""
    body = next(iter(document["Message"].values()))
    for part in ("ReportA", "ReportB"):
        if (body.get(part) or {}).get("Valid"):
            body = body | body[part]
    body = body | (body.get("Dimension") or {})
    fields = {ours: body[theirs] for theirs, ours in _AISSTREAM_NAMES.items() if theirs in body}
    return fields | {"rxtime": document.get("MetaData", {}).get("time_utc")}


def _row(fields: dict[str, Any], kind: int, time: float) -> tuple[Any, ...]:
    coarse = fields["type"] == 27
    lat, lon, sog, cog = (_number(fields.get(key)) for key in ("lat", "lon", "speed", "course"))
    if fields.get("scaled") is False:
        lat, lon = (value / (600 if coarse else 600_000) for value in (lat, lon))
        sog, cog = (sog, cog) if coarse else (sog if kind == kinds.RESCUE_AIRCRAFT else sog / 10, cog / 10)
    sog = 102.2 if fields.get("speed") == "fast" else math.nan if coarse and sog == 63 else sog
    name = str(fields.get("shipname") or fields.get("name") or fields.get("text") or "").partition("@")[0].strip()
    status = _whole(fields.get("status"), 16, NO_STATUS)
    if kind == BEACON:
        status = BEACON_ACTIVE if "ACTIVE" in name else BEACON_TEST
    bow, stern, port, starboard = (
        _whole(fields.get(f"to_{side}"), 512) for side in ("bow", "stern", "port", "starboard")
    )
    values = {
        **{"kind": kind, "time": time, "mmsi": _whole(fields.get("mmsi"), 1 << 30), "status": status, "receiver": 0},
        **{"lat": lat, "lon": lon, "sog": sog, "cog": cog, "heading": _number(fields.get("heading"))},
        **{"coarse": coarse, "doubtful": fields.get("second") in DOUBTFUL_SECONDS},
        **{"name": name.encode(errors="replace"), "ship_type": _whole(fields.get("shiptype"), 256)},
        **{"length": bow + stern, "width": port + starboard},
        **{"imo": _whole(fields.get("imo"), 1 << 30), "call_sign": _text(fields.get("callsign"))},
        "draught": _number(fields.get("draught")) / (10 if fields.get("scaled") is False else 1),
        "destination": _text(fields.get("destination")),
    }
    return tuple(values[field] for field in MESSAGE.names or ())


class JsonDecoder:
    """Takes objects one to a line, spread over lines, or in an array, in blocks cut anywhere."""

    def __init__(self, feed: str, tally: Tally) -> None:
        self._feed, self._tally = feed, tally
        self._rest = ""
        self._gps_time = math.nan
        self._nmea = NmeaDecoder(feed, Tally())

    def _objects(self, text: str) -> Iterator[dict[str, Any]]:
        at, self._rest = 0, ""
        while start := _START.search(text, at):
            # A window, because a JSON error takes time in proportion to its offset.
            window = text[start.start() : start.start() + MAX_OBJECT_CHARACTERS]
            try:
                document, length = _parse(window)
                at = start.start() + length
                yield document
            except (ValueError, RecursionError):
                following = _LINE_START.search(text, start.end())
                cut_off = start.start() + len(window) == len(text) and "\n{" not in window
                if cut_off:
                    self._rest = window
                    return
                self._tally.read[self._feed] += 1
                self._tally.dropped["malformed"] += 1
                at = following.start() if following else len(text)

    def _rows(self, document: dict[str, Any], arrival: float | None) -> list[tuple[Any, ...]]:
        if document.get("class") == "TPV" and "time" in document:
            self._gps_time = _time(document["time"])
        fields = _from_aisstream(document) if "Message" in document else document
        stamp = fields.get("rxuxtime") or fields.get("rxtime")
        time = _time(stamp) if stamp else self._gps_time if arrival is None else arrival
        if "nmea" in fields:
            return self._nmea.decode("\n".join(fields["nmea"]).encode(), time).tolist()
        kind = _KINDS.get(fields.get("type"))  # type: ignore[arg-type]
        if kind is None or (kind == BEACON and _whole(fields.get("mmsi"), 1 << 30) // 10**7 != 97):
            return []
        return [_row(fields, kind, time)]

    def decode(self, lines: bytes, arrival: float | None = None, peer: int = 0) -> Table:
        rows = []
        for document in self._objects(self._rest + lines.decode(errors="replace")):
            self._tally.read[self._feed] += 1
            try:
                found = self._rows(document, arrival)
                self._tally.dropped["unused message type"] += not found
                rows += found
            except (AttributeError, TypeError, ValueError, StopIteration):
                self._tally.dropped["malformed"] += 1
        return checked(np.array(rows, MESSAGE), self._tally)

    def close(self) -> None:
        if self._rest:
            self._tally.read[self._feed] += 1
            self._tally.dropped["malformed"] += 1


def _read(member: Member, head: bytes, options: ReadOptions, tally: Tally) -> Iterator[Table]:
    decoder = JsonDecoder(member.name, tally)
    with member.open() as stream:
        while block := stream.read(BLOCK_BYTES):
            yield decoder.decode(block)
    decoder.close()


FORMAT = Format(
    lambda head, _: _FIRST_OBJECT.search(head), _read, lambda feed, head, options, tally: JsonDecoder(feed, tally)
)
