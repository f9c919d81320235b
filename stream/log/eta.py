"""The time of arrival that a ship reports. AIS gives it no year."""

from wakeline.base.toolkit.compiled import compiled


@compiled
def is_eta(packed: int) -> bool:
    return 1 <= packed >> 16 <= 12 and packed >> 11 & 31 > 0 and packed >> 6 & 31 < 24 and packed & 63 < 60


def eta_text(packed: int) -> str | None:
    return f"{packed >> 16:02}-{packed >> 11 & 31:02}T{packed >> 6 & 31:02}:{packed & 63:02}Z" if packed else None


def packed_eta(month: int, day: int, hour: int, minute: int) -> int:
    return (month << 16 | day << 11 | hour << 6 | minute) * (day < 32 and hour < 24 and minute < 60)
