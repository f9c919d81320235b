"""A spell on the fishing grounds: hours at working speed, and the faster runs between them, as when lines are set."""

from typing import Any

from wakeline.base.geometry import KNOT, distance
from wakeline.base.seamanship import NavStatus
from wakeline.base.text import known
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import f8
from wakeline.base.vessel_classes import GROUP_OF, Group
from wakeline.models.sea.port_names import place_at
from wakeline.stream.core.activity import Activity, closer, switch
from wakeline.stream.core.behaviour import Setting
from wakeline.stream.core.conduct import ActivitySpan, Rest
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import Craft, Report

_CODE = 4
_HAUL_S, _LONGEST_HAUL_S = 1800.0, 12 * 3600.0
_WORKING_KN = 0.4, 5.5  # made good over a sample, so that reports with no speed serve as well
_WORKED_S = 2 * 3600.0
_RUN_S, _RUN_M = 16 * 3600.0, 100 * 1852.0  # a longer run is a passage


class Fishing(ActivitySpan):
    worked_s: f8
    end_lat: f8
    end_lon: f8
    sample_time: f8
    sample_lat: f8
    sample_lon: f8


_set_open = switch(_CODE, Fishing)


@compiled
def _end(context: Context, track: Track, spell: Fishing) -> None:
    _set_open(context, track, spell, False)
    spell.worked_s, track.fishing = 0, False


@compiled
def _take_sample(context: Context, track: Track, spell: Fishing) -> None:
    seconds = track.time - spell.sample_time
    knots = distance(spell.sample_lat, spell.sample_lon, track.lat, track.lon) / seconds / KNOT
    if _WORKING_KN[0] <= knots <= _WORKING_KN[1] and seconds <= _LONGEST_HAUL_S:
        if not spell.worked_s:
            spell.start, spell.lat, spell.lon = spell.sample_time, spell.sample_lat, spell.sample_lon
        spell.worked_s += seconds
        spell.end, spell.end_lat, spell.end_lon = track.time, track.lat, track.lon
        track.fishing = spell.worked_s >= _WORKED_S
        _set_open(context, track, spell, track.fishing)
    elif (
        spell.open
        and track.time - spell.end <= _RUN_S
        and distance(spell.end_lat, spell.end_lon, track.lat, track.lon) <= _RUN_M
    ):
        track.fishing = False
    else:
        _end(context, track, spell)


@compiled
def _on_fix(context: Context, track: Track, spell: Fishing, report: Report) -> None:
    may_fish = GROUP_OF[track.ship_type] == Group.FISHING or (track.status == NavStatus.FISHING and not track.ship_type)
    if not (may_fish and report.craft == Craft.SHIP) or track.lying.how == Rest.AT_BERTH:
        _end(context, track, spell)
        spell.sample_time = 0
    elif track.time - spell.sample_time >= _HAUL_S:
        _take_sample(context, track, spell)
        spell.sample_time, spell.sample_lat, spell.sample_lon = track.time, track.lat, track.lon


def _details(spell: Fishing, setting: Setting) -> dict[str, Any]:
    facts = {"end_lat": known(spell.end_lat, 6), "end_lon": known(spell.end_lon, 6), "worked_s": round(spell.worked_s)}
    return place_at(spell.lat, spell.lon, in_roads=True) | ({} if spell.open else facts)


ACTIVITY = Activity(
    "fishing", _CODE, Fishing, _details, _on_fix, closer(_set_open), state=Fishing, publishes=("fishing",)
)
