"""Messages as `wakeline decode` prints them."""

import json
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.lib.recfunctions import repack_fields

from wakeline.producers.messages import AID, BASE_STATION, LISTED, RESCUE_AIRCRAFT, STATIC
from wakeline.stream.log.mmsi import BEACON_ACTIVE
from wakeline.stream.log.records import BEACON, NO_STATUS, POSITION, Table, take
from wakeline.stream.log.times import iso_times
from wakeline.stream.text import name_text

KIND_NAMES = {
    **{POSITION: "position", STATIC: "static", LISTED: "static", BEACON: "beacon"},
    **{BASE_STATION: "base-station", AID: "aid", RESCUE_AIRCRAFT: "aircraft"},
}
_FIX_DIGITS = {"lat": 7, "lon": 7, "sog": 2, "cog": 2, "heading": 1}
_PARTICULARS = ["name", "ship_type", "length", "width", "imo", "call_sign", "draught", "destination"]
_KINDS = pa.array([KIND_NAMES.get(kind, "") for kind in range(max(KIND_NAMES) + 1)])
_STATUSES = pa.array(["null" if status == NO_STATUS else str(status) for status in range(256)])
_REMEMBERED_VESSELS = 500_000


def _joined(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def _numbers(values: Table, digits: int) -> pa.Array:
    """Each distinct value is written once where there are few, as there are of speeds."""
    rounded = np.round(values.astype(float), digits)
    coded = pa.array(rounded, mask=~np.isfinite(rounded)).dictionary_encode() if digits < 3 else None
    numbers = pa.array(rounded, mask=~np.isfinite(rounded)) if coded is None else coded.dictionary
    text = numbers.cast(pa.string())
    text = pc.if_else(pc.equal(numbers, pc.floor(numbers)), _joined(text, ".0"), text)
    return (text if coded is None else text.take(coded.indices)).fill_null("null")


def _times(seconds: Table) -> pa.Array:
    distinct, rows = np.unique(seconds, return_inverse=True)
    return _joined('"', pa.array(iso_times(distinct), mask=np.isnan(distinct)), '"').fill_null("null").take(rows)


@lru_cache(1 << 16)
def _static_fields(particulars: tuple[Any, ...]) -> str:
    name, ship_type, length, width, imo, call_sign, draught, destination = particulars
    values = (
        name_text(name),
        ship_type,
        length,
        width,
        imo,
        name_text(call_sign),
        round(draught, 2),
        name_text(destination),
    )
    return json.dumps({field: value or None for field, value in zip(_PARTICULARS, values, strict=True)})[1:]


def _endings(fixes: Table) -> pa.Array:
    """What follows the status, which depends on the kind."""
    endings = pc.if_else(pa.array(fixes["doubtful"]), '"doubtful": true}\n', '"doubtful": false}\n')
    others = ~np.isin(fixes["kind"], (POSITION, STATIC, LISTED))
    texts = [
        json.dumps({"name": name_text(name) or None} | ({"active": status == BEACON_ACTIVE} if kind == BEACON else {}))[
            1:
        ]
        + "\n"
        for kind, name, status in take(fixes, others)[["kind", "name", "status"]].tolist()
    ]
    return pc.replace_with_mask(endings, pa.array(others), pa.array(texts, pa.string()))


class JsonLines:
    """A table repeats a vessel's particulars on every row; they are printed when they change."""

    def __init__(self) -> None:
        self._particulars: dict[int, tuple[Any, ...]] = {}

    def _news(self, messages: Table, static: Table) -> dict[int, str]:
        """The particulars to print, by row."""
        if len(self._particulars) > _REMEMBERED_VESSELS:
            self._particulars.clear()
        plain = repack_fields(messages[_PARTICULARS])
        plain = plain.view(f"V{plain.itemsize}")
        rows = np.flatnonzero(static | ((messages["kind"] == POSITION) & (plain != np.zeros(1, plain.dtype))))
        rows = rows[np.argsort(messages["mmsi"][rows], kind="stable")]
        repeats = np.append(False, (np.diff(messages["mmsi"][rows]) == 0) & (plain[rows[1:]] == plain[rows[:-1]]))
        rows, news = np.sort(rows[static[rows] | ~repeats[: len(rows)]]), {}
        chosen = take(messages, rows)
        for row, mmsi, particulars in zip(
            rows.tolist(), chosen["mmsi"].tolist(), chosen[_PARTICULARS].tolist(), strict=True
        ):
            if static[row] or self._particulars.get(mmsi) != particulars:
                self._particulars[mmsi], news[row] = particulars, _static_fields(particulars) + "\n"
        return news

    def of(self, messages: Table) -> pa.Buffer:
        static = np.isin(messages["kind"], (STATIC, LISTED))
        who = _joined(
            '", "mmsi": ', pa.array(messages["mmsi"]).cast(pa.string()), ', "time": ', _times(messages["time"]), ", "
        )
        fix = [
            part
            for name, digits in _FIX_DIGITS.items()
            for part in (f'"{name}": ', _numbers(messages[name], digits), ", ")
        ]
        status = _STATUSES.take(messages["status"])
        fixes = _joined(
            '{"kind": "', _KINDS.take(messages["kind"]), who, *fix, '"status": ', status, ", ", _endings(messages)
        )
        news = self._news(messages, static)
        told = np.isin(np.arange(len(messages)), list(news))
        statics = _joined('{"kind": "static', who.filter(told), pa.array(list(news.values()), pa.string()))
        lines = _joined(
            pc.if_else(static, "", fixes), pc.replace_with_mask(pa.repeat("", len(messages)), pa.array(told), statics)
        )
        return pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")[0].as_buffer()
