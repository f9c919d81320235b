"""Grounds for excusing two vessels that meet. Each is about both."""

from wakeline.base.geometry import length_of, moved, wrapped
from wakeline.base.seamanship import CROWD, STILL_KN, UNDER_WAY_KN, NavStatus
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.vessel_classes import Size, size_of
from wakeline.models.chart import marks
from wakeline.models.sea.surroundings import surroundings
from wakeline.stream.alerts.kinds import Found
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.excuses.of_place import INSHORE_M, QUAY_M, is_known, lies_at
from wakeline.stream.log.records import CLOSE_M
from wakeline.stream.tracks.company import have_moved_together

_BEND_DEGREES, HARBOUR_KN = 40.0, 10.0  # from meetings in the channel and roads of Houston


@compiled
def _small_of_pair(context: Context, track: Track) -> tuple[bool, bool, bool]:
    """Whether the faster is small, whether the slower is, and whether the slower lies still."""
    report, other = context.report, context.report.nearest
    own_small = track.size == Size.SMALL
    other_small = size_of(other.ship_type, other.length) == Size.SMALL
    if other.sog > report.sog:
        return other_small, own_small, not report.sog >= UNDER_WAY_KN
    return own_small, other_small, not other.sog >= UNDER_WAY_KN


@compiled
def boats_meet(context: Context, track: Track, found: Found) -> bool:
    faster, slower, lying = _small_of_pair(context, track)
    return (faster and slower) or (lying and (faster or slower))


@compiled
def boat_closes(context: Context, track: Track, found: Found) -> bool:
    """A boat that is the faster of the two can turn in its own length, and is most often coming alongside."""
    return _small_of_pair(context, track)[0]


@compiled
def lies_moored(context: Context, track: Track, found: Found) -> bool:
    """One of a pair does. A status is often left unchanged, so its speed must agree."""
    report, other = context.report, context.report.nearest
    own = report.status == NavStatus.MOORED and not report.sog >= UNDER_WAY_KN
    return own or (other.status == NavStatus.MOORED and not other.sog >= UNDER_WAY_KN)


@compiled
def passes_a_quay(context: Context, track: Track, found: Found) -> bool:
    """The other lies still against the shore, whatever its status says."""
    other = context.report.nearest
    lat, lon = moved(context.report.lat, context.report.lon, other.east, other.north)
    return (
        other.sog < STILL_KN
        and other.status != NavStatus.ANCHORED
        and surroundings(context.sea, lat, lon).shore_m <= QUAY_M
    )


@compiled
def lie_moored_together(context: Context, track: Track, found: Found) -> bool:
    return lies_moored(context, track, found) and not (found.glaring or have_moved_together(track))


@compiled
def is_in_crowd(context: Context, track: Track, found: Found) -> bool:
    return context.report.close_count >= CROWD


@compiled
def close_passes_are_usual(context: Context, track: Track, found: Found) -> bool:
    return lies_at(context, track, marks.CLOSE_PASSES)


@compiled
def _has_time_inshore(context: Context, track: Track, found: Found) -> bool:
    """Where no model knows the channels and anchorages, and until it is too late for the two to part."""
    is_unknown = not is_known(context, track)
    return is_unknown and not found.glaring and surroundings(context.sea, track.lat, track.lon).shore_m <= INSHORE_M


@compiled
def may_meet_in_fairway(context: Context, track: Track, found: Found) -> bool:
    """They are about in line; or one lies still, and the other is down to harbour speed."""
    report, other = context.report, context.report.nearest
    if min(report.sog, other.sog) < UNDER_WAY_KN:
        return max(report.sog, other.sog) <= HARBOUR_KN and _has_time_inshore(context, track, found)
    apart = abs(wrapped(report.cog - other.cog))
    return min(apart, 180 - apart) <= _BEND_DEGREES and _has_time_inshore(context, track, found)


@compiled
def may_be_a_pilot(context: Context, track: Track, found: Found) -> bool:
    """The faster of the two has not said what it is."""
    report, other = context.report, context.report.nearest
    size = size_of(other.ship_type, other.length) if other.sog > report.sog else size_of(track.ship_type, track.length)
    is_near = length_of(other.east, other.north) <= CLOSE_M
    return size == Size.UNKNOWN and is_near and _has_time_inshore(context, track, found)
