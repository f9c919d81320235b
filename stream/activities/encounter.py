"""A meeting of two vessels away from a berth, whether or not it deserves an alert."""

from typing import Annotated, Any

from wakeline.base.geometry import length_of
from wakeline.base.seamanship import CROWD, STOPPED_KN
from wakeline.base.text import name_text
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import f8, i4
from wakeline.base.vessel_classes import DUTY_OF, is_large
from wakeline.models.sea.port_names import place_at
from wakeline.models.sea.surroundings import surroundings
from wakeline.stream.core.activity import Activity, switch
from wakeline.stream.core.behaviour import Setting
from wakeline.stream.core.conduct import ActivitySpan, Rest
from wakeline.stream.core.context import Context, ExcusedActivity, is_beyond_berths
from wakeline.stream.core.state import Track
from wakeline.stream.log.copying import copy_particulars
from wakeline.stream.log.records import ALONGSIDE_M, Neighbour, Particulars, Report
from wakeline.stream.tracks.company import have_moved_together

_CODE = 2
_ENCOUNTER_S = 1200.0
_BOATS_M = 50.0  # between the aerials of two that lie together
_OFF_SHORE_M = 500.0  # nearer the shore, boats that keep together are in a yard, on moorings, or leaving one harbour
_MORE_BOATS = 2
_LEAST_CLOSENESS, _MOST_APART = 3, 20
_FRESH_S, _LEFT_S = 300.0, 1800.0


class Encounter(ActivitySpan):
    other: Particulars


class Meetings(Encounter):
    """With the vessel that it keeps company with, and with further boats alongside a ship at anchor."""

    further: Annotated[Table, Encounter, _MORE_BOATS]
    counted_from: f8  # the start of the company that the next is of
    closeness: i4  # fixes at which they lay together, less those at which they only lay near
    excused_from: f8  # the start of the last company that was counted as inshore


_set_open = switch(_CODE, Encounter)


@compiled
def _carries(track: Track, other: Neighbour) -> bool:
    """One of the two does: a large ship, whose swing shows best that it is not at a berth, or else the carrier."""
    large, other_large = is_large(track.ship_type, track.length), is_large(other.ship_type, other.length)
    both_at_work = DUTY_OF[track.ship_type] and DUTY_OF[other.ship_type]
    return bool(not both_at_work and (large if large != other_large else not other.carries))


@compiled
def _are_boats_inshore(context: Context, track: Track, other: Neighbour) -> bool:
    if is_large(track.ship_type, track.length) or is_large(other.ship_type, other.length):
        return False
    return surroundings(context.sea, track.company.lat, track.company.lon).shore_m <= _OFF_SHORE_M


@compiled
def _is_meeting(context: Context, track: Track, state: Meetings, report: Report) -> bool:
    """Boats on neighbouring moorings swing close now and then, or seem to when one's last fix is old."""
    company, other = track.company, report.nearest
    ships = int(is_large(track.ship_type, track.length)) + int(is_large(other.ship_type, other.length))
    close = length_of(other.east, other.north) <= (ALONGSIDE_M if ships else _BOATS_M)
    closeness = state.closeness if state.counted_from == company.since else 0
    state.counted_from = company.since
    state.closeness = max(-_MOST_APART, closeness + (other.age_s <= _FRESH_S) * (1 if close else -1))
    lasted = company.latest - company.since >= _ENCOUNTER_S and (ships == 2 or state.closeness >= _LEAST_CLOSENESS)
    if not (close and lasted and report.close_count <= CROWD):
        return False
    # Under way, a tug is towing or escorting.
    towing = DUTY_OF[track.ship_type] + DUTY_OF[other.ship_type] > 0 or report.with_tug
    afloat = track.lying.how != Rest.AT_BERTH and have_moved_together(track)
    afloat = afloat or (ships > 0 and is_beyond_berths(context, track))
    return bool(track.lying.how == Rest.AT_ANCHOR or (afloat and not towing))


@compiled
def _follow_further(context: Context, track: Track, state: Meetings, other: Neighbour) -> bool:
    """True if the nearest vessel is one of the further boats."""
    alongside = track.lying.how == Rest.AT_ANCHOR and other.mmsi != 0 and other.age_s <= _FRESH_S
    alongside = alongside and other.sog < STOPPED_KN and length_of(other.east, other.north) <= ALONGSIDE_M
    own = free = -1
    for at in range(_MORE_BOATS):
        meeting: Encounter = state.further[at]
        if meeting.subject and track.time - meeting.end > _LEFT_S:
            _set_open(context, track, meeting, False)
            meeting.subject = 0
        own = at if meeting.subject and meeting.subject == other.mmsi else own
        free = free if meeting.subject else at
    is_new = alongside and own < 0 and free >= 0 and other.mmsi != track.company.partner
    if is_new and is_large(track.ship_type, track.length) and not is_large(other.ship_type, other.length):
        own, meeting = free, state.further[free]
        meeting.subject, meeting.start, meeting.lat, meeting.lon = other.mmsi, track.time, track.lat, track.lon
    if alongside and own >= 0:
        meeting = state.further[own]
        meeting.end = max(meeting.start, track.time - max(0.0, other.age_s))
        copy_particulars(meeting.other, other)
        _set_open(context, track, meeting, meeting.open or meeting.end - meeting.start >= _ENCOUNTER_S)
    return own >= 0


@compiled
def _on_fix(context: Context, track: Track, meeting: Meetings, report: Report) -> None:
    is_further = _follow_further(context, track, meeting, report.nearest)
    company = track.company
    if meeting.subject != company.partner or meeting.start != company.since:
        _set_open(context, track, meeting, False)
    if is_further or not company.now or not (meeting.open or _carries(track, report.nearest)):
        return
    meeting.end = company.latest
    if meeting.open or not _is_meeting(context, track, meeting, report):
        return
    if _are_boats_inshore(context, track, report.nearest):
        context.run.unrecorded[ExcusedActivity.ENCOUNTER_INSHORE] += meeting.excused_from != company.since
        meeting.excused_from = company.since
    else:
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


@compiled
def _close(context: Context, track: Track, state: Meetings, nothing: None) -> None:
    _set_open(context, track, state, False)
    for at in range(_MORE_BOATS):
        _set_open(context, track, state.further[at], False)
        state.further[at].subject = 0


ACTIVITY = Activity("encounter", _CODE, Encounter, _details, _on_fix, _close, state=Meetings, on_quiet=_close)
