"""The time of arrival that a ship reports. AIS gives it no year."""

import re

from wakeline.base.toolkit.compiled import compiled


@compiled
def is_eta(packed: int) -> bool:
    return 1 <= packed >> 16 <= 12 and packed >> 11 & 31 > 0 and packed >> 6 & 31 < 24 and packed & 63 < 60


def eta_text(packed: int) -> str | None:
    return f"{packed >> 16:02}-{packed >> 11 & 31:02}T{packed >> 6 & 31:02}:{packed & 63:02}Z" if packed else None


def read_eta(text: str, day_first: bool = False) -> int:
    """As it is packed, as `eta_text` writes it, or as a whole date. One that could be read two ways is unknown."""
    if re.fullmatch(r"\d{5,6}(\.0*)?", text):
        return int(float(text))
    if found := re.match(r"(?:\d{4}-)?(\d\d?)-(\d\d?)[T ](\d\d?):(\d\d)", text):
        month, day, hour, minute = map(int, found.groups())
    elif found := re.match(r"(\d\d?)[/.](\d\d?)[/.]\d{4} (\d\d?):(\d\d)", text):
        month, day, hour, minute = map(int, found.groups())
        if month > 12 or day_first:
            month, day = day, month
        elif day <= 12 and day != month:
            return 0
    else:
        return 0
    return (month << 16 | day << 11 | hour << 6 | minute) * (day < 32 and hour < 24 and minute < 60)
