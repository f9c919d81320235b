"""Messages as `wakeline decode` prints them."""

import json
from functools import lru_cache
from itertools import starmap
from typing import Any

import numpy as np
from numpy.lib.recfunctions import repack_fields

from wakeline.base.seamanship import NO_STATUS
from wakeline.base.text import name_text
from wakeline.base.toolkit.arrays import Table, take
from wakeline.base.toolkit.compiled import compiled, kernel
from wakeline.base.toolkit.record_ops import raw
from wakeline.base.writing import TIME, WHOLE, letters, put_text, put_value, put_whole
from wakeline.producers.messages import Message, MessageKind
from wakeline.stream.log.eta import eta_text
from wakeline.stream.log.mmsi import BEACON_ACTIVE
from wakeline.stream.log.records import TEXTS, RowKind
from wakeline.stream.log.texts import text_in

KIND_NAMES: dict[int, str] = {
    RowKind.POSITION: "position",
    MessageKind.STATIC: "static",
    MessageKind.LISTED: "static",
    RowKind.BEACON: "beacon",
    MessageKind.BASE_STATION: "base-station",
    RowKind.AID: "aid",
    MessageKind.RESCUE_AIRCRAFT: "aircraft",
    RowKind.MAYDAY: "mayday",
    RowKind.CANCELLATION: "cancellation",
    RowKind.REMARK: "text",
}
_PARTICULARS = ["name", "ship_type", "length", "width", "imo", "call_sign", "draught", "destination", "eta"]
_OF_STATIONS = ["kind", "name", "call_sign", "destination", "status", "aid_type", "is_virtual", "off_position"]
_REMEMBERED_VESSELS = 500_000
_LONGEST_LINE = 320  # less what Python has written of it
_KINDS = [KIND_NAMES.get(kind, "") for kind in range(max(KIND_NAMES) + 1)]
_KIND_LETTERS, _KIND_STARTS = letters("".join(_KINDS)), np.cumsum([0, *map(len, _KINDS)])
_KIND, _MMSI, _SURE, _DOUBTFUL = map(
    letters, ('{"kind": "', '", "mmsi": ', ', "doubtful": false}\n', ', "doubtful": true}\n')
)
_TIME, _LAT, _LON, _SOG, _COG, _HEADING, _STATUS = (
    letters(f', "{name}": ') for name in ("time", "lat", "lon", "sog", "cog", "heading", "status")
)


@compiled
def _put_field(out: Table, at: int, label: Table, value: float, style: int) -> int:
    return put_value(out, put_text(out, at, label), value, style, True)


@compiled
def _put_start(out: Table, at: int, kind: int, message: Message) -> int:
    at = put_text(out, put_text(out, at, _KIND), _KIND_LETTERS[_KIND_STARTS[kind] : _KIND_STARTS[kind + 1]])
    return _put_field(out, put_whole(out, put_text(out, at, _MMSI), message.mmsi), _TIME, message.time, TIME)


@compiled
def _put_fix(out: Table, at: int, message: Message) -> int:
    at = _put_field(out, _put_start(out, at, message.kind, message), _LAT, message.lat, 7)
    at = _put_field(out, at, _LON, message.lon, 7)
    at = _put_field(out, at, _SOG, message.sog, 2)
    at = _put_field(out, at, _COG, message.cog, 2)
    at = _put_field(out, at, _HEADING, message.heading, 1)
    return _put_field(out, at, _STATUS, np.nan if message.status == NO_STATUS else message.status, WHOLE)


@kernel
def _put_lines(messages: Table, endings: Table, ending_starts: Table, out: Table) -> int:
    """A position's ending, if it has one, is that of a line of particulars after it."""
    at = 0
    for row in range(len(messages)):
        message: Message = messages[row]
        ending = endings[ending_starts[row] : ending_starts[row + 1]]
        static = message.kind == MessageKind.STATIC or message.kind == MessageKind.LISTED
        if not static:
            at = _put_fix(out, at, message)
        if message.kind == RowKind.POSITION:
            at = put_text(out, at, _DOUBTFUL if message.doubtful else _SURE)
        if len(ending) and (static or message.kind == RowKind.POSITION):
            at = _put_start(out, at, MessageKind.STATIC, message)
        at = put_text(out, at, ending)
    return at


@kernel
def _find_particulars(messages: Table, found: Table) -> None:
    for row in range(len(messages)):
        message: Message = messages[row]
        named = message.name[0] | message.call_sign[0] | message.destination[0]
        sized = message.ship_type | message.length | message.width | message.imo
        found[row] = message.kind == RowKind.POSITION and (named | sized != 0 or message.draught != 0)


def _ending(values: dict[str, Any]) -> bytes:
    return f", {json.dumps(values)[1:]}\n".encode()


@lru_cache(1 << 16)
def _static_ending(particulars: tuple[Any, ...]) -> bytes:
    values = dict(zip(_PARTICULARS, particulars, strict=True))
    values |= {field: name_text(values[field]) for field in ("name", "call_sign", "destination")}
    values["draught"], values["eta"] = round(values["draught"], 2), eta_text(values["eta"])
    return _ending({field: value or None for field, value in values.items()})


@lru_cache(1 << 16)
def _station_ending(
    kind: int, name: bytes, call_sign: bytes, destination: bytes, status: int, aid_type: int, virtual: bool, off: bool
) -> bytes:
    if kind in TEXTS:
        return _ending({"text": text_in(name, call_sign, destination)})
    more: dict[int, dict[str, Any]] = {
        RowKind.BEACON: {"active": status == BEACON_ACTIVE},
        RowKind.AID: {"aid_type": aid_type or None, "virtual": virtual, "off_position": off},
    }
    return _ending({"name": name_text(name) or None} | more.get(kind, {}))


class JsonLines:
    """A table repeats a vessel's particulars on every row; they are printed when they change."""

    def __init__(self) -> None:
        self._particulars: dict[int, tuple[Any, ...]] = {}

    def _news(self, messages: Table, static: Table) -> dict[int, bytes]:
        """The particulars to print, by row."""
        if len(self._particulars) > _REMEMBERED_VESSELS:
            self._particulars.clear()
        with_particulars = np.zeros(len(messages), bool)
        _find_particulars(raw(messages), with_particulars)
        rows = np.flatnonzero(static | with_particulars)
        rows = rows[np.argsort(messages["mmsi"][rows], kind="stable")]
        plain = repack_fields(take(messages, rows)[["mmsi", *_PARTICULARS]])
        plain = plain.view(f"V{plain.itemsize}")
        repeats = np.append(False, plain[1:] == plain[:-1])[: len(rows)]
        rows, news = np.sort(rows[static[rows] | ~repeats]), {}
        chosen = take(messages, rows)
        columns = rows, static[rows], chosen["mmsi"], chosen[_PARTICULARS]
        for row, is_static, mmsi, particulars in zip(*(column.tolist() for column in columns), strict=True):
            if is_static or self._particulars.get(mmsi) != particulars:
                self._particulars[mmsi], news[row] = particulars, _static_ending(particulars)
        return news

    def of(self, messages: Table) -> memoryview:
        kinds = np.ascontiguousarray(messages["kind"])
        static = (kinds == MessageKind.STATIC) | (kinds == MessageKind.LISTED)
        stations, endings = np.flatnonzero(~static & (kinds != RowKind.POSITION)), self._news(messages, static)
        described = take(messages, stations)[_OF_STATIONS].tolist()
        endings.update(zip(stations.tolist(), starmap(_station_ending, described), strict=True))
        rows, sizes = sorted(endings), np.zeros(len(messages) + 1, np.int64)
        texts = [endings[row] for row in rows]
        sizes[1:][rows] = list(map(len, texts))
        text = np.frombuffer(b"".join(texts), np.uint8)
        out = np.empty((len(messages) + len(rows)) * _LONGEST_LINE + len(text), np.uint8)
        return out[: _put_lines(raw(messages), text, np.cumsum(sizes), out)].data
