"""Grounds for excuses that lie in what a vessel is, or in what the user has said of it."""

from wakeline.base.seamanship import STOPPED_KN, NavStatus
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.vessel_classes import DUTY_OF, GROUP_OF, TUG_AND_BARGE, Group, Size, is_ship
from wakeline.models.chart.marks import NO_CELL, find_key
from wakeline.stream.alerts.kinds import Found
from wakeline.stream.behaviours.registry import KIND_TABLE
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.mmsi import is_federal, is_placeholder
from wakeline.stream.log.names import serves_a_state
from wakeline.stream.log.records import Craft
from wakeline.stream.tracks.wake import goes_to_and_fro


@compiled
def is_pair(found: Found) -> bool:
    return bool(KIND_TABLE[found.kind].of_pair)


@compiled
def is_muted(context: Context, track: Track, found: Found) -> bool:
    return context.run.muted >> found.kind & 1 != 0


@compiled
def is_exempt(context: Context, track: Track, found: Found) -> bool:
    other = is_pair(found) and find_key(context.exempt, found.subject) != NO_CELL
    return other or find_key(context.exempt, track.mmsi) != NO_CELL


@compiled
def is_no_vessel(context: Context, track: Track, found: Found) -> bool:
    return track.craft != Craft.SHIP


@compiled
def shares_its_number(context: Context, track: Track, found: Found) -> bool:
    return is_placeholder(track.mmsi)


@compiled
def is_no_ship(context: Context, track: Track, found: Found) -> bool:
    return not is_ship(track)


@compiled
def is_no_ship_or_fisher(context: Context, track: Track, found: Found) -> bool:
    return not (is_ship(track) or GROUP_OF[track.ship_type] == Group.FISHING)


@compiled
def is_not_large(context: Context, track: Track, found: Found) -> bool:
    return track.size != Size.LARGE


@compiled
def is_unsized(context: Context, track: Track, found: Found) -> bool:
    """Or only its conduct makes it large, and it has not stopped dead: crew boats steam as steadily as ships."""
    return track.size == Size.UNKNOWN or (not (track.length or track.ship_type) and track.sog >= STOPPED_KN)


@compiled
def has_duty(context: Context, track: Track, found: Found) -> bool:
    return bool(DUTY_OF[track.ship_type] or (is_pair(found) and DUTY_OF[context.report.nearest.ship_type]))


@compiled
def is_state_ship(context: Context, track: Track, found: Found) -> bool:
    return serves_a_state(track) or is_federal(track.mmsi)


@compiled
def is_fisher(context: Context, track: Track, found: Found) -> bool:
    return bool(GROUP_OF[track.ship_type] == Group.FISHING)


@compiled
def is_tug_and_barge(context: Context, track: Track, found: Found) -> bool:
    return track.ship_type == TUG_AND_BARGE


@compiled
def is_restricted(context: Context, track: Track, found: Found) -> bool:
    return track.status == NavStatus.RESTRICTED


@compiled
def is_with_tug(context: Context, track: Track, found: Found) -> bool:
    return context.report.with_tug or (is_pair(found) and context.report.nearest.with_tug)


@compiled
def is_in_company(context: Context, track: Track, found: Found) -> bool:
    return context.report.with_tug or track.company.now


@compiled
def creeps_and_is_not_large(context: Context, track: Track, found: Found) -> bool:
    return not (found.glaring or track.size == Size.LARGE)


@compiled
def works_to_and_fro(context: Context, track: Track, found: Found) -> bool:
    return goes_to_and_fro(track)
