"""Messages written back as NMEA with tag-block times, for the demo and for trying out a receiver's path."""

import math
from collections.abc import Iterator
from functools import reduce
from operator import xor
from typing import Any

import pyais

from wakeline.base.seamanship import NO_STATUS
from wakeline.base.text import name_text
from wakeline.base.toolkit.arrays import Table

_FIELDS = [
    *("time", "mmsi", "lat", "lon", "sog", "cog", "heading", "status", "doubtful"),
    *("name", "ship_type", "length", "width", "imo", "call_sign", "bow", "port", "destination", "eta"),
]


def _tagged(time: float, fields: dict[str, Any]) -> Iterator[str]:
    tag = f"c:{time:.0f}" if time % 1 == 0 else f"c:{time * 1000:.0f}"
    for sentence in pyais.encode_dict(fields, talker_id="AI", sentence_type="VDM"):
        yield f"\\{tag}*{reduce(xor, tag.encode()):02X}\\{sentence}\n"


def _given(value: float, unknown: float, digits: int) -> float:
    """pyais cuts decimals off, where it should round them."""
    return unknown if math.isnan(value) else round(value, digits) + 10**-digits / 4


def to_nmea(messages: Table) -> Iterator[str]:
    """A position report for each message that has a position, after a static one if its particulars are news."""
    announced: dict[int, list[object]] = {}
    for time, mmsi, lat, lon, sog, cog, heading, status, doubtful, *particulars in messages[_FIELDS].tolist():
        name, ship_type, length, width, imo, call_sign, bow, port, destination, eta = particulars
        if any(particulars) and announced.get(mmsi) != particulars:
            announced[mmsi] = particulars
            bow, port = (bow, port) if bow or port else (length // 2, min(63, width // 2))
            size = {"to_bow": bow, "to_stern": length - bow, "to_port": port, "to_starboard": min(63, width - port)}
            identity = {"imo": imo, "callsign": name_text(call_sign), "destination": name_text(destination)}
            identity |= {"month": eta >> 16, "day": eta >> 11 & 31, "hour": eta >> 6 & 31, "minute": eta & 63}
            sendable = "".join(letter for letter in name_text(name).upper() if " " <= letter <= "_")[:20]
            yield from _tagged(
                time, {"type": 5, "mmsi": mmsi, "shipname": sendable, "ship_type": ship_type, **size, **identity}
            )
        if not math.isnan(lat):
            motion = {
                "speed": _given(sog, 102.325, 1),
                "course": _given(cog, 360.025, 1),
                "heading": int(_given(heading, 511, 0)),
            }
            kind = {"type": 18} if status == NO_STATUS else {"type": 1, "status": status}
            yield from _tagged(
                time, {"mmsi": mmsi, "lat": lat, "lon": lon, "second": 63 if doubtful else 60, **motion, **kind}
            )
