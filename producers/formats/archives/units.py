"""The units and time zones that a column's name may state."""

import math
import re
from contextlib import suppress
from datetime import UTC, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from wakeline.base.geometry import KNOT

KMH, MPS, MPH, RADIAN = 1 / 1.852, 1 / KNOT, 1609.344 / 1852, 180 / math.pi
_SPEEDS = {
    "|kn|kts?|knots?": 1.0,
    "kmh|kmph|kph|kmhr|kmh1|kilomet(er|re)sperhour": KMH,
    "ms|mps|msec|ms1|met(er|re)spersecond": MPS,
    "cms": MPS / 100,
    "mph|milesperhour": MPH,
}
_LENGTHS = {"|m|met(er|re)s?": 1.0, "ft|feet|foot": 0.3048, "dm|decimet(er|re)s?": 0.1, "cm": 0.01}
_ANGLES = {"|dd|degs?|degrees?|true|degtrue": 1.0, "rad|radians?": RADIAN}
_UNITS = {
    "sog": _SPEEDS,
    **dict.fromkeys(("length", "width", "draught", "bow", "stern", "port", "starboard"), _LENGTHS),
    **dict.fromkeys(("cog", "heading"), _ANGLES),
    "lat": _ANGLES | {"north|south": 1.0},  # the sign is seen to in `coordinates.py`
    "lon": _ANGLES | {"east|west": 1.0},
}
_TENTHS = re.compile(r"^(?:01|110|10x|tenths?(?:ofa?)?)|(?:x?10|tenths?)$")
OFFSET = re.compile(
    r"(?i)(?:UTC|GMT|(?<![a-z])Z|^|(?<=[(\[ ]))[ _]*(\+|-|\u2212|plus|minus)[ _]*(\d\d?)(?::?(\d\d)|\.(\d\d?))?(?!\d)"
)
_PLACE = re.compile(r"[A-Z][a-z]+(?:/[A-Za-z_-]+)+")
_UNIVERSAL = re.compile(r"(?i)utc|gmt|zulu|\(z\)|[ _]z$")
ZONE_NAMES = "lt|[cew]es?t|[acemp][sd]t|a[cew][sd]t|ak[sd]t|nz[sd]t|[bhijk]st|sgt|hkt|msk|sast|brt|wib"
_LOCAL = re.compile(rf"(?i:local|(?<![a-z])(?:{ZONE_NAMES})(?![a-z])|[a-z] time[)\]])|[(\[][A-Z]{{2,3}}T[)\]]")


def factor(field: str, unit: str) -> float | None:
    """What turns a value into knots, metres or degrees. None if that is no unit of this field."""
    unit, tenths = _TENTHS.subn("", re.sub(r"[^a-z0-9]", "", unit.lower()).removeprefix("in"))
    found = (size for pattern, size in _UNITS.get(field, {}).items() if re.fullmatch(pattern, unit))
    return next((size / 10**tenths for size in found), None)


def amount(field: str, text: str) -> float:
    """A cell with its own unit, as in `492 ft`. NaN if it is none."""
    found = re.fullmatch(r"(\d{1,6}(?:[.,]\d{1,9})?) ?([A-Za-z][A-Za-z/ .]{0,20})", text)
    return float(found[1].replace(",", ".")) * (factor(field, found[2]) or math.nan) if found else math.nan


def zone_of(name: str) -> tzinfo | None:
    if (offset := OFFSET.search(name)) and int(offset[2]) <= 14:
        ahead = timedelta(hours=float(f"{offset[2]}.{offset[4] or 0}"), minutes=int(offset[3] or 0))
        return timezone(ahead if offset[1].lower() in ("+", "plus") else -ahead)
    if place := _PLACE.search(name):
        with suppress(ZoneInfoNotFoundError, OSError):
            return ZoneInfo(place[0])
    return UTC if _UNIVERSAL.search(name) else None


@cache
def _places() -> set[str]:
    """Those after which zones are named, and one that has a time of its own name but no zone."""
    return {zone.rpartition("/")[2].casefold() for zone in available_timezones() if not zone.startswith("Etc/")} - {
        "universal",
        "greenwich",
    } | {"beijing"}


def says_local(name: str) -> bool:
    """It names a zone whose offset is not known. An abbreviation means different things in different places."""
    bracketed = {each.strip().casefold().replace(" ", "_") for each in re.findall(r"[(\[]([^)\]]+)", name)}
    return not zone_of(name) and bool(_LOCAL.search(name) or (bracketed and bracketed & _places()))
