"""Grounds for excuses that lie in the reports: their positions, speeds, times and reception."""

from wakeline.base.geometry import KNOT
from wakeline.base.seamanship import (
    STEAMING_KN,
)
from wakeline.base.toolkit.compiled import compiled
from wakeline.stream.alerts.kinds import Found
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.excuses.of_vessel import is_pair
from wakeline.stream.tracks.checking import is_erratic
from wakeline.stream.tracks.reach import OLDEST_FIX_S
from wakeline.stream.tracks.reception import reception_is_good

_MISTIMED_FOR_S = 3 * 86400.0  # by judgement: it will be heard by the same satellites for the rest of its crossing


@compiled
def has_doubtful_position(context: Context, track: Track, found: Found) -> bool:
    return context.report.doubtful or (is_pair(found) and context.report.nearest.doubtful)


@compiled
def has_erratic_speed(context: Context, track: Track, found: Found) -> bool:
    return is_erratic(track)


@compiled
def left_doubtful_position(context: Context, track: Track, found: Found) -> bool:
    return context.report.doubtful or track.left.doubtful


@compiled
def is_under_interference(context: Context, track: Track, found: Found) -> bool:
    return context.report.interfered


@compiled
def is_out_of_hearing(context: Context, track: Track, found: Found) -> bool:
    return not reception_is_good(context.chart, track, context.report)


@compiled
def has_leaping_speed(context: Context, track: Track, found: Found) -> bool:
    """The stop itself is one leap."""
    return track.leaps > 2


@compiled
def is_often_mistimed(context: Context, track: Track, found: Found) -> bool:
    """And the other place is no farther off than it sails in the hours by which such a fix may be out."""
    reach_m = max(STEAMING_KN, track.sog) * KNOT * OLDEST_FIX_S
    return track.time - track.mistimed <= _MISTIMED_FOR_S and found.measure <= reach_m
