"""Who a vessel is, as every output gives it."""

from functools import lru_cache
from typing import Any

from wakeline.base.text import known, name_text
from wakeline.base.vessel_classes import GROUP_OF, GROUPS
from wakeline.stream.countries import flag_codes
from wakeline.stream.log.mmsi import country_digits
from wakeline.stream.log.records import Craft


@lru_cache(1 << 16)
def flag_of(mmsi: int) -> str | None:
    return flag_codes().get(country_digits(mmsi))


def type_of(ship_type: int, craft: int) -> str:
    return "buoy" if craft == Craft.GEAR else GROUPS[GROUP_OF[ship_type]]


def vessel_facts(vessel: Any) -> dict[str, Any]:
    """Of any record that has an MMSI, a craft, particulars and an identity."""
    return {
        "name": name_text(vessel.name) or None,
        "type": type_of(vessel.ship_type, vessel.craft),
        "length": vessel.length or None,
        "flag": None if vessel.craft == Craft.GEAR else flag_of(vessel.mmsi),
        "imo": vessel.imo or None,
        "call_sign": name_text(vessel.call_sign) or None,
        "draught": known(vessel.draught, 1) or None,
        "destination": name_text(vessel.destination) or None,
    }
