"""What an MMSI says of its owner (ITU-R M.585)."""

from wakeline.base.toolkit.compiled import compiled

BEACON_ACTIVE = 14
BEACON_TEST = 15


@compiled
def _is_country(digits: int) -> bool:
    return 201 <= digits <= 775


@compiled
def is_beacon(mmsi: int) -> bool:
    prefix = mmsi // 1_000_000
    return prefix == 970 or prefix == 972 or prefix == 974


@compiled
def is_aircraft(mmsi: int) -> bool:
    return mmsi // 1_000_000 == 111 and _is_country(mmsi // 1000 % 1000)


@compiled
def is_aid(mmsi: int) -> bool:
    return mmsi // 10_000_000 == 99 and _is_country(mmsi // 10_000 % 1000)


@compiled
def is_placeholder(mmsi: int) -> bool:
    """A factory default or a made-up number, which any number of boats may be using."""
    if mmsi // 10_000_000 == 98:
        return not _is_country(mmsi // 10_000 % 1000)
    return not _is_country(mmsi // 1_000_000) or mmsi % 1_000_000 == 0 or mmsi % 111_111_111 == 0


@compiled
def is_carried(mmsi: int) -> bool:
    """A handheld radio, or a craft that belongs to a parent ship."""
    handheld = mmsi // 100_000_000 == 8 and _is_country(mmsi // 100_000 % 1000)
    return handheld or (mmsi // 10_000_000 == 98 and _is_country(mmsi // 10_000 % 1000))


@compiled
def is_marker(mmsi: int) -> bool:
    """An autonomous maritime radio device, which marks a net, an oil slick or the like."""
    return mmsi // 1_000_000 == 979


@compiled
def country_digits(mmsi: int) -> int:
    """Those that stand for its flag, or 0."""
    if is_carried(mmsi):
        return mmsi // (10_000 if mmsi // 10_000_000 == 98 else 100_000) % 1000
    return 0 if is_placeholder(mmsi) else mmsi // 1_000_000


@compiled
def is_federal(mmsi: int) -> bool:
    """In NOAA's data these blocks hold only US government ships, and its warships often send no name or type."""
    return mmsi // 10_000 == 36997 or mmsi // 1000 == 368926
