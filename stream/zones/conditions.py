"""For whom and when a zone's rules hold, from the properties of its feature."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.models.sea.surroundings import FAR_M
from wakeline.stream.countries import digits_of, flag_code, flag_codes
from wakeline.stream.zones.records import UNKNOWN_STATUS, Conditions, Hours
from wakeline.stream.zones.values import METRES, amount, is_yes, phrases

_LEAST_SHORE_M = 500.0  # the shoreline is no better than this
_STATUSES = {
    **dict.fromkeys(("under way", "underway", "under way using engine"), 0),
    **dict.fromkeys(("anchored", "at anchor"), 1),
    "not under command": 2,
    **dict.fromkeys(("restricted", "restricted manoeuvrability", "restricted maneuverability"), 3),
    **dict.fromkeys(("constrained", "constrained by her draught"), 4),
    "moored": 5,
    "aground": 6,
    **dict.fromkeys(("fishing", "engaged in fishing"), 7),
    **dict.fromkeys(("sailing", "under way sailing"), 8),
    "towing": 11,
    "pushing": 12,
    "unknown": UNKNOWN_STATUS,
    **{str(code): code for code in range(16)},
}
_POINTS = ("north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest")
_BEARINGS = {
    name: 45 * at for names in (_POINTS, ["n", "ne", "e", "se", "s", "sw", "w", "nw"]) for at, name in enumerate(names)
}
_CLOCK = r"([01]?\d|2[0-4])(?:[:.]?([0-5]\d))?"
_HOURS = re.compile(rf"{_CLOCK}(?:-|\u2013|to){_CLOCK}(?:(?:utc|z)(?:([+-]){_CLOCK})?)?")


def _flags(value: object, row: Table) -> None:
    chosen = np.zeros(8 * row["flags"].size, bool)
    for phrase in phrases(value):
        digits = [each for each in flag_codes() if str(each) == phrase] or digits_of(flag_code(phrase) or "")
        if not digits:
            raise ValueError(f"flags takes states' names or codes, or the digits of an MMSI, not {phrase!r}")
        chosen[digits] = True
    row["flags"] = np.packbits(chosen, bitorder="little")


def _statuses(value: object, row: Table) -> None:
    if unknown := [phrase for phrase in phrases(value) if phrase not in _STATUSES]:
        raise ValueError(f"statuses takes AIS codes and words such as anchored, moored or fishing, not {unknown[0]!r}")
    row["statuses"] = sum({1 << _STATUSES[phrase] for phrase in phrases(value)})


def _minutes(hours: str | None, minutes: str | None) -> int:
    return 60 * int(hours or 0) + int(minutes or 0)


def _hours(value: object, row: Table) -> None:
    text = ("-".join(map(str, value)) if isinstance(value, list) else str(value)).lower().replace(" ", "")
    if text in ("day", "night"):
        row["hours"] = Hours.BY_DAY if text == "day" else Hours.BY_NIGHT
        return
    if not (found := _HOURS.fullmatch(text)) or _minutes(found[1], found[2]) == _minutes(found[3], found[4]):
        raise ValueError(f"hours takes day, night, or a period such as 22:00-06:00 or 22-6 UTC+2, not {value!r}")
    start, end = _minutes(found[1], found[2]), _minutes(found[3], found[4])
    ahead = _minutes(found[6], found[7]) * (-1 if found[5] == "-" else 1)
    row["hours"], row["from_minute"], row["minutes"] = (
        Hours.BY_CLOCK,
        (start - ahead) % 1440,
        (end - start) % 1440 or 1440,
    )


def _within_shore(value: object, row: Table) -> None:
    row["within_shore_m"] = metres = amount(value, "within_shore", METRES)
    if not _LEAST_SHORE_M <= metres <= FAR_M:
        raise ValueError(f"within_shore takes 500 m to 200 NM, in metres or with a unit as in 12 NM, not {value!r}")


def _towards(value: object, row: Table) -> None:
    text = re.sub(r"[ °]|(?<=[a-z])-", "", str(value).lower())
    if not (text in _BEARINGS or (re.fullmatch(r"\d+(\.\d*)?", text) and float(text) <= 360)):
        raise ValueError(f"towards takes degrees true, or a point such as north or southwest, not {value!r}")
    row["towards"] = _BEARINGS[text] if text in _BEARINGS else float(text)


def _under_way(value: object, row: Table) -> None:
    row["under_way"] = 1 if is_yes(value) else -1


def _length(name: str) -> Callable[[object, Table], None]:
    def read(value: object, row: Table) -> None:
        row[name] = amount(value, name, METRES)

    return read


READERS = {
    "min_length": _length("min_length"),
    "max_length": _length("max_length"),
    "flags": _flags,
    "statuses": _statuses,
    "hours": _hours,
    "within_shore": _within_shore,
    "under_way": _under_way,
    "towards": _towards,
}


def conditions_of(properties: Mapping[str, Any]) -> Table:
    row = Conditions.table(1)
    for name, read in READERS.items():
        if name in properties:
            read(properties[name], row)
            row["conditional"] = True
    if row["min_length"] > row["max_length"]:
        raise ValueError("its min_length is over its max_length")
    return row


def reads_as(name: str, value: object) -> bool:
    try:
        READERS[name](value, Conditions.table(1))
    except ValueError:
        return False
    return True


def conditions_text(properties: Mapping[str, Any]) -> str:
    """As the user wrote them."""
    given = {name: properties[name] for name in READERS if name in properties}
    shown = {name: ", ".join(map(str, value)) if isinstance(value, list) else value for name, value in given.items()}
    return "; ".join(f"{name.replace('_', ' ')} {value}" for name, value in shown.items())
