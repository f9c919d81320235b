"""The values of a feature's properties, as people type them."""

import re
from collections.abc import Mapping

METRES = {"": 1, "m": 1, "km": 1000, "nm": 1852}


def phrases(value: object) -> list[str]:
    """A list, or text with commas, which is all that many map editors can store."""
    parts = map(str, value) if isinstance(value, list) else re.split("[,;]", str(value))
    return [phrase for part in parts if (phrase := " ".join(re.split(r"[\s_-]+", part.lower())).strip())]


def amount(value: object, name: str, units: Mapping[str, int]) -> float:
    # A comma before three digits might part thousands.
    found = re.fullmatch(r"(\d+(?:\.\d*|,\d\d?)?) *([a-z]*)", str(value).strip().lower())
    if not found or found[2] not in units:
        raise ValueError(f"{name} takes a plain number of {' or '.join(filter(None, units))}, not {value!r}")
    return float(found[1].replace(",", ".")) * units[found[2]]


def is_yes(value: object) -> bool:
    """Any value but a denial is: maps also use `hazard` for what sort of hazard it is."""
    return str(value).strip().lower() not in ("no", "n", "false", "0", "0.0", "none")
