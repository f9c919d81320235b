"""The user's list of vessels to look out for, as sorted keys that compiled code can search."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import raw
from wakeline.models.chart.marks import NO_CELL, find_key
from wakeline.stream.alerts.kinds import Severity
from wakeline.stream.countries import digits_of
from wakeline.stream.log.mmsi import country_digits
from wakeline.stream.log.records import NAME_BYTES, Report

NOT_LISTED = NO_CELL
_BY_MMSI, _BY_IMO, _BY_NAME = 1 << 60, 2 << 60, 3 << 60
_NAME_KEYS = (1 << 50) - 27  # a prime. The ten bits below a name's key hold a flag's digits, or zero


class Entry(NamedTuple):
    """A number identifies a vessel by itself. Without one, its name and its flag must both fit, as far as given."""

    mmsi: int = 0
    imo: int = 0
    name: str = ""
    flag: str = ""  # two letters
    note: str = ""
    severity: int = Severity.WARNING
    added: bool = False  # in the console

    @property
    def listed_by(self) -> str:
        given = (
            {"MMSI": self.mmsi, "IMO number": self.imo}
            if self.mmsi or self.imo
            else {"name": self.name, "flag": self.flag}
        )
        return (" or " if self.mmsi else " and ").join(name for name, value in given.items() if value)


class Listings(NamedTuple):
    keys: Table
    entries: Table
    severities: Table


@compiled
def name_key(name: Table) -> int:
    """Letter case, spaces and punctuation make no difference."""
    key = 0
    for byte in name:
        letter = np.int64(byte) - 32 * (ord("a") <= byte <= ord("z"))
        if ord("A") <= letter <= ord("Z") or ord("0") <= letter <= ord("9") or letter > 127:
            key = (key * 257 + letter) % _NAME_KEYS
    return key


@compiled
def listing_of(listings: Listings, vessel: Any) -> int:
    """The row of the gravest entry that fits."""
    best = NOT_LISTED
    if len(listings.keys):
        name, digits = _BY_NAME | name_key(vessel.name) << 10, country_digits(vessel.mmsi)
        for key in (_BY_MMSI | vessel.mmsi, _BY_IMO | vessel.imo, name | digits, name, _BY_NAME | digits):
            row = find_key(listings.keys, key)
            if row != NOT_LISTED and (best == NOT_LISTED or listings.severities[row] > listings.severities[best]):
                best = row
    return best


def _keys(entry: Entry) -> Iterator[int]:
    if entry.mmsi or entry.imo:
        yield from (kind | number for kind, number in ((_BY_MMSI, entry.mmsi), (_BY_IMO, entry.imo)) if number)
        return
    name = name_key(np.frombuffer(entry.name.encode()[:NAME_BYTES], np.uint8))
    flags = digits_of(entry.flag) if entry.flag else [0]
    yield from (_BY_NAME | name << 10 | digits for digits in flags if name or digits)


@dataclass(frozen=True)
class WatchList:
    entries: tuple[Entry, ...] = ()

    @cached_property
    def listings(self) -> Listings:
        rows = sorted((key, -entry.severity, at) for at, entry in enumerate(self.entries) for key in _keys(entry))
        keys, severities, entries = np.array(rows, np.int64).reshape(-1, 3).T
        return Listings(keys.copy(), entries.copy(), -severities)


def is_listed(watch_list: WatchList, track: Table) -> bool:
    """For Python, of a table with one row."""
    vessel = raw(Report.table(1))
    for name in ("mmsi", "imo", "name"):
        vessel[name] = track[name]
    return listing_of(watch_list.listings, vessel[0]) != NOT_LISTED
