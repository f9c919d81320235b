"""Times and names as they are written in every output."""

import math
import re
from datetime import UTC, datetime
from functools import lru_cache

_LENGTHS_S = {r"\d{4}-\d\d-\d\d": 86400, r"\d{4}-\d\d-\d\d.\d\d:\d\d(Z|[+-].*)?": 60}


def iso_time(seconds: float) -> str:
    moment = datetime.fromtimestamp(round(float(seconds), 3), UTC)
    return moment.isoformat(timespec="milliseconds" if moment.microsecond else "seconds").replace("+00:00", "Z")


@lru_cache(1 << 16)
def name_text(name: bytes) -> str:
    """A stored name, less any character that was cut short or that a terminal would obey."""
    return "".join(filter(str.isprintable, " ".join(name.decode(errors="ignore").split())))


def known(value: float, digits: int) -> float | None:
    """A number for JSON, which has no NaN."""
    return round(float(value), digits) if math.isfinite(value) else None


def seconds_of(moment: datetime | None) -> float | None:
    """A time that a user gave, which is UTC unless it has a zone."""
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() if moment else None


def iso_seconds(text: str) -> float:
    """The reverse of `iso_time`. A time with no zone is UTC."""
    return seconds_of(datetime.fromisoformat(text)) or 0.0


def rest_of(text: str) -> float:
    """The seconds that are left of the day or the minute that it names. As the end of a period, all of that counts."""
    return next((length - 0.001 for form, length in _LENGTHS_S.items() if re.fullmatch(form, text)), 0.0)


def period_edge(given: datetime | str | None, is_end: bool = False) -> float | None:
    if not isinstance(given, str):
        return seconds_of(given)
    return iso_seconds(given) + is_end * rest_of(given)


@lru_cache(1 << 17)
def squashed(text: str | None) -> str:
    """As a search compares names: letter case, spaces and punctuation make no difference."""
    return "".join(filter(str.isalnum, (text or "").casefold()))


def number_in(text: str) -> str:
    """The digits of a search for an MMSI or an IMO number; empty if it is for something else."""
    digits = text.upper().strip().removeprefix("IMO").removeprefix("MMSI").strip(" :")
    return digits if digits.isdigit() else ""
