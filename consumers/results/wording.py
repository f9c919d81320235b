"""Places and vessels as the printed pages give them."""

from collections.abc import Mapping
from typing import Any

from wakeline.base.vessel_classes import GROUPS, NOUNS

_NOUN_OF = dict(zip(GROUPS, NOUNS, strict=True))


def _degrees(value: float, signs: str) -> str:
    whole, minutes = divmod(round(abs(value) * 6000), 6000)
    return f"{whole}°{minutes / 100:05.2f}\N{PRIME}{signs[value < 0]}"


def position_text(place: Mapping[str, Any]) -> str:
    return "no position" if place["lat"] is None else f"{_degrees(place['lat'], 'NS')} {_degrees(place['lon'], 'EW')}"


def vessel_title(vessel: Mapping[str, Any]) -> str:
    return f"{_NOUN_OF.get(vessel['type'], vessel['type']).capitalize()} {vessel['name'] or vessel['mmsi']}"
