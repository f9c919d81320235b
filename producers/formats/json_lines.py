"""Messages as `wakeline decode` prints them."""

import json
import math
from collections.abc import Iterator

from wakeline.producers.messages import AID, BASE_STATION, LISTED, RESCUE_AIRCRAFT, STATIC
from wakeline.stream.log.mmsi import BEACON_ACTIVE
from wakeline.stream.log.records import BEACON, NO_STATUS, POSITION, Table
from wakeline.stream.text import iso_time, known, name_text

KIND_NAMES = {
    **{POSITION: "position", STATIC: "static", LISTED: "static", BEACON: "beacon"},
    **{BASE_STATION: "base-station", AID: "aid", RESCUE_AIRCRAFT: "aircraft"},
}
_FIELDS = [
    *("kind", "time", "mmsi", "lat", "lon", "sog", "cog", "heading", "status", "doubtful"),
    *("name", "ship_type", "length", "width", "imo", "call_sign", "draught", "destination"),
]
_REMEMBERED_VESSELS = 500_000


class JsonLines:
    """A table repeats a vessel's particulars on every row; they are printed when they change."""

    def __init__(self) -> None:
        self._particulars: dict[int, list[object]] = {}

    def of(self, messages: Table) -> Iterator[str]:
        if len(self._particulars) > _REMEMBERED_VESSELS:
            self._particulars.clear()
        for kind, time, mmsi, lat, lon, sog, cog, heading, status, doubtful, *particulars in messages[_FIELDS].tolist():
            name, ship_type, length, width, imo, call_sign, draught, destination = particulars
            record = {"kind": KIND_NAMES[kind], "mmsi": mmsi, "time": None if math.isnan(time) else iso_time(time)}
            if kind not in (STATIC, LISTED):
                fix = {"lat": known(lat, 7), "lon": known(lon, 7), "sog": known(sog, 2), "cog": known(cog, 2)}
                fix |= {"heading": known(heading, 1), "status": None if status == NO_STATUS else status}
                extra = {"doubtful": doubtful} if kind == POSITION else {"name": name_text(name) or None}
                active = {"active": status == BEACON_ACTIVE} if kind == BEACON else {}
                yield json.dumps(record | fix | extra | active) + "\n"
            if kind in (STATIC, LISTED) or (
                kind == POSITION and any(particulars) and self._particulars.get(mmsi) != particulars
            ):
                self._particulars[mmsi] = particulars
                static = {"kind": "static", "name": name_text(name) or None, "ship_type": ship_type or None}
                static |= {"length": length or None, "width": width or None, "imo": imo or None}
                static |= {"call_sign": name_text(call_sign) or None, "draught": round(draught, 2) or None}
                yield json.dumps(record | static | {"destination": name_text(destination) or None}) + "\n"
