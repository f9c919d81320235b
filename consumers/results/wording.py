"""Places as the printed pages give them."""

from collections.abc import Mapping
from typing import Any


def _degrees(value: float, signs: str) -> str:
    whole, minutes = divmod(round(abs(value) * 6000), 6000)
    return f"{whole}°{minutes / 100:05.2f}\N{PRIME}{signs[value < 0]}"


def position_text(place: Mapping[str, Any]) -> str:
    return "no position" if place["lat"] is None else f"{_degrees(place['lat'], 'NS')} {_degrees(place['lon'], 'EW')}"
