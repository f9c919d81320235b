"""A meeting of two vessels away from a berth, whether or not it deserves an alert."""

from typing import Any

from wakeline.base.geometry import length_of
from wakeline.base.seamanship import CROWD
from wakeline.base.text import name_text
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.vessel_classes import DUTY_OF, is_large
from wakeline.models.sea.ports import place_at
from wakeline.stream.core.activity import Activity, closer, switch
from wakeline.stream.core.behaviour import Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.doing import AT_ANCHOR, AT_BERTH, Spell
from wakeline.stream.core.state import Track
from wakeline.stream.log.copying import copy_particulars
from wakeline.stream.log.records import Neighbour, Particulars, Report
from wakeline.stream.tracks.company import have_moved_together

_CODE = 2
_ENCOUNTER_S = 1200.0
_BOATS_M, _SHIPS_M = 50.0, 150.0  # between the aerials of two that lie together


class Encounter(Spell):
    other: Particulars


_set_open = switch(_CODE, Encounter)


@compiled
def _tells(track: Track, other: Neighbour) -> bool:
    """One of the two does: a large ship, whose swing shows best that it is not at a berth, or else the carrier."""
    large, other_large = is_large(track.ship_type, track.length), is_large(other.ship_type, other.length)
    both_at_work = DUTY_OF[track.ship_type] and DUTY_OF[other.ship_type]
    return bool(not both_at_work and (large if large != other_large else not other.carries))


@compiled
def _is_meeting(track: Track, report: Report) -> bool:
    company, other = track.company, report.nearest
    either_large = is_large(track.ship_type, track.length) or is_large(other.ship_type, other.length)
    close = length_of(other.east, other.north) <= (_SHIPS_M if either_large else _BOATS_M)
    if not (close and company.latest - company.since >= _ENCOUNTER_S and report.close_count <= CROWD):
        return False
    # Under way, a tug is towing or escorting.
    towing = DUTY_OF[track.ship_type] + DUTY_OF[other.ship_type] > 0 or report.with_tug
    return bool(
        track.lying.how == AT_ANCHOR or (not towing and track.lying.how != AT_BERTH and have_moved_together(track))
    )


@compiled
def _on_fix(context: Context, track: Track, meeting: Encounter, report: Report) -> None:
    company = track.company
    if meeting.subject != company.partner or meeting.start != company.since:
        _set_open(context, track, meeting, False)
    if not company.now or not (meeting.open or _tells(track, report.nearest)):
        return
    meeting.end = company.latest
    if not meeting.open and _is_meeting(track, report):
        meeting.subject, meeting.start, meeting.lat, meeting.lon = (
            company.partner,
            company.since,
            company.lat,
            company.lon,
        )
        copy_particulars(meeting.other, report.nearest)
        _set_open(context, track, meeting, True)


def _details(meeting: Encounter, setting: Setting) -> dict[str, Any]:
    other = {"other_mmsi": meeting.subject, "other_name": name_text(meeting.other.name) or None}
    return place_at(meeting.lat, meeting.lon, in_roads=True) | other


_close = closer(_set_open)
ACTIVITY = Activity("encounter", _CODE, Encounter, _details, _on_fix, _close, state=Encounter, on_quiet=_close)
