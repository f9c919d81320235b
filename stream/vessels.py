"""Who a vessel is, as every output gives it."""

from functools import cache, lru_cache
from typing import Any

from wakeline.base.text import known, name_text
from wakeline.base.vessel_classes import GROUP_OF, GROUPS
from wakeline.stream.log.mmsi import country_digits
from wakeline.stream.log.records import GEAR


@cache
def countries() -> dict[int, tuple[str, str]]:
    """The two-letter code and the name of the state that each three digits of an MMSI stand for."""
    from pyais.constants import COUNTRY_MAPPING  # takes a tenth of a second

    return COUNTRY_MAPPING | {740: ("FK", "Falkland Islands")}  # its table has "UK", which users take for Britain


@cache
def flags_by_spelling() -> dict[str, str]:
    """The code for each code or name, in lower case."""
    return {spelling.casefold(): code for code, name in countries().values() for spelling in (code, name)} | {
        "uk": "GB"
    }


@lru_cache(1 << 16)
def flag_of(mmsi: int) -> str | None:
    return countries().get(country_digits(mmsi), (None,))[0]


def type_of(ship_type: int, craft: int) -> str:
    return "buoy" if craft == GEAR else GROUPS[GROUP_OF[ship_type]]


def vessel_facts(vessel: Any) -> dict[str, Any]:
    """Of any record that has an MMSI, a craft, particulars and an identity."""
    return {
        "name": name_text(vessel.name) or None,
        "type": type_of(vessel.ship_type, vessel.craft),
        "length": vessel.length or None,
        "flag": None if vessel.craft == GEAR else flag_of(vessel.mmsi),
        "imo": vessel.imo or None,
        "call_sign": name_text(vessel.call_sign) or None,
        "draught": known(vessel.draught, 1) or None,
        "destination": name_text(vessel.destination) or None,
    }
