"""A long silence of a vessel that is not at a berth, or just coming in to one."""

from typing import Any

from wakeline.base.codes import Code
from wakeline.base.geometry import KNOT, great_circle
from wakeline.base.seamanship import UNDER_WAY_KN
from wakeline.base.text import known
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import f8, u1
from wakeline.base.vessel_classes import Size
from wakeline.models.sea.port_names import place_at
from wakeline.models.sea.shore import nearest_shore
from wakeline.stream.core.activity import Activity, switch
from wakeline.stream.core.behaviour import Setting
from wakeline.stream.core.conduct import ActivitySpan, Rest
from wakeline.stream.core.context import Context, ExcusedActivity
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import ESTABLISHED_FIXES, Report
from wakeline.stream.tracks.reception import reception_is_good

_CODE = 3


class _Reception(Code):
    UNKNOWN = 0
    POOR = 1
    GOOD = 2


_RECEPTION = ("unknown", "poor", "good")
# In US harbours, boats and ferries are last heard this near the shoreline, and at up to this speed, as they tie up.
_DOCK_M, _DOCKING_KN = 500.0, 9.0
_SAILED_M = 3000.0


class Gap(ActivitySpan):
    reception: u1  # is judged only for a vessel that was making way
    heard_again: bool
    docked: bool  # as it seems; it is a gap only if the vessel is next heard elsewhere
    end_lat: f8
    end_lon: f8


_set_open = switch(_CODE, Gap)


@compiled
def _on_silence(context: Context, track: Track, gap: Gap, silence: Report) -> None:
    gap.reception = _Reception.GOOD if reception_is_good(context.chart, track, silence) else _Reception.POOR


@compiled
def _seems_docked(context: Context, track: Track) -> bool:
    if track.size == Size.LARGE and (track.lying.how == Rest.AT_ANCHOR or track.sog > UNDER_WAY_KN):
        return False
    return not track.sog > _DOCKING_KN and nearest_shore(context.sea.shore, track.lat, track.lon)[0] <= _DOCK_M


@compiled
def _on_quiet(context: Context, track: Track, gap: Gap, nothing: None) -> None:
    if track.fixes >= ESTABLISHED_FIXES and track.lying.how != Rest.AT_BERTH and not gap.open:
        gap.start, gap.lat, gap.lon, gap.heard_again = track.time, track.lat, track.lon, False
        gap.docked = _seems_docked(context, track)
        track.in_gap = not gap.docked
        _set_open(context, track, gap, track.in_gap)
    context.run.unrecorded[ExcusedActivity.GAP_AT_DOCK] += track.fixes >= ESTABLISHED_FIXES and not gap.open


@compiled
def _on_fix(context: Context, track: Track, gap: Gap, report: Report) -> None:
    if gap.docked and track.fixes > 1 and great_circle(gap.lat, gap.lon, track.lat, track.lon) > _SAILED_M:
        _set_open(context, track, gap, True)
    if gap.open:
        gap.end, gap.end_lat, gap.end_lon, gap.heard_again = max(gap.start, track.time), track.lat, track.lon, True
        _set_open(context, track, gap, False)
    gap.reception, gap.docked, track.in_gap = _Reception.UNKNOWN, False, False


@compiled
def _on_give_up(context: Context, track: Track, gap: Gap, nothing: None) -> None:
    gap.end, track.in_gap = context.run.now, False
    _set_open(context, track, gap, False)


def _details(gap: Gap, setting: Setting) -> dict[str, Any]:
    facts = place_at(gap.lat, gap.lon, in_roads=True) | {"reception": _RECEPTION[gap.reception]}
    if not gap.heard_again:
        return facts
    knots = great_circle(gap.lat, gap.lon, gap.end_lat, gap.end_lon) / max(1.0, gap.end - gap.start) / KNOT
    return facts | {"end_lat": known(gap.end_lat, 6), "end_lon": known(gap.end_lon, 6), "implied_kn": known(knots, 1)}


ACTIVITY = Activity(
    "gap",
    _CODE,
    Gap,
    _details,
    _on_fix,
    _on_give_up,
    state=Gap,
    publishes=("in_gap",),
    on_signal=_on_silence,
    on_quiet=_on_quiet,
)
