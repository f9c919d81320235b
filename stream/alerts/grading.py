"""How grave a finding is: by what was found, by the vessel's size, and by the watch list."""

from wakeline.base.toolkit.compiled import compiled
from wakeline.base.vessel_classes import is_large
from wakeline.stream.alerts.kinds import Found, Severity
from wakeline.stream.behaviours.registry import KIND_TABLE
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.watch_list import NOT_LISTED, listing_of


@compiled
def sized(track: Track, found: Found) -> int:
    is_small = KIND_TABLE[found.kind].by_size and not is_large(track.ship_type, track.length)
    return min(found.severity, Severity.WARNING if is_small else Severity.CRITICAL)


@compiled
def is_lifted(context: Context, track: Track, found: Found) -> bool:
    """By a grade."""
    kind = KIND_TABLE[found.kind]
    other = kind.of_pair and listing_of(context.listings, context.report.nearest) != NOT_LISTED
    return bool(kind.lifted and (other or listing_of(context.listings, track) != NOT_LISTED))
