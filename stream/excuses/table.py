"""The excuses. An excused finding is a note that says why; or, if there would be too many notes, it is only counted."""

from collections.abc import Callable
from typing import NamedTuple

from wakeline.stream.alerts.kinds import Found, Severity
from wakeline.stream.behaviours.registry import BEHAVIOURS, KINDS
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.excuses import of_conduct, of_data, of_meeting, of_place, of_routine, of_vessel
from wakeline.stream.routines.reading import excusable_kinds

Test = Callable[[Context, Track, Found], bool]


class Ground(NamedTuple):
    test: Test
    notes: str = ""  # the kinds that it makes notes of
    counts: str = ""  # and those that it leaves only counted
    up_to: int = Severity.WARNING  # it excuses no finding that is graver


class Excuse(NamedTuple):
    code: int  # under MOST_EXCUSES. Stored state holds it, so it is never changed or used again
    name: str
    phrase: str  # follows "as"
    grounds: tuple[Ground, ...]


def _excuse(code: int, name: str, phrase: str, *grounds: Ground) -> Excuse:
    return Excuse(code, name, phrase, grounds)


_OWN_KINDS = " ".join(each.name for each in BEHAVIOURS if not each.kind.of_area)
_OF_PASSAGE = "stopped turned-about left-lane delayed checked reappeared"
_BY_MOTION = f"{_OF_PASSAGE} drift sudden-stop loitering wrong-way over-land anchor-dragging grounding-risk"
_BY_POSITION = f"{_BY_MOTION} impossible-speed"
_BY_NUMBER = "position-jump identity-conflict identity-change"

MUTED = _excuse(
    0, "muted", "its kind is muted", Ground(of_vessel.is_muted, counts=" ".join(KINDS), up_to=Severity.CRITICAL)
)
EXEMPT = _excuse(
    1, "exempt", "the vessel is exempt", Ground(of_vessel.is_exempt, counts=_OWN_KINDS, up_to=Severity.CRITICAL)
)
ROUTINE = _excuse(
    31,
    "routine",
    "an officer has said that it is routine here",
    Ground(of_routine.is_routine, notes=" ".join(excusable_kinds()), up_to=Severity.CRITICAL),
)
EXCUSES = (
    MUTED,
    EXEMPT,
    ROUTINE,
    _excuse(
        2,
        "not-a-vessel",
        "it is a buoy, a ship's boat or an aircraft",
        Ground(of_vessel.is_no_vessel, counts=f"{_BY_POSITION} frozen-position {_BY_NUMBER}", up_to=Severity.CRITICAL),
    ),
    _excuse(3, "shared-number", "many boats use its MMSI", Ground(of_vessel.shares_its_number, counts=_BY_NUMBER)),
    _excuse(
        4,
        "small-craft",
        "it is a small or working craft",
        Ground(
            of_vessel.is_no_ship,
            notes="frozen-position",
            counts="drift sudden-stop wrong-way anchor-dragging impossible-speed",
            up_to=Severity.CRITICAL,
        ),
        Ground(of_vessel.is_no_ship_or_fisher, notes="gone-dark"),
        Ground(of_vessel.is_not_large, notes="loitering", counts=f"wrong-way over-land {_OF_PASSAGE}"),
        Ground(of_vessel.is_not_large, counts="grounding-risk", up_to=Severity.CRITICAL),
        Ground(of_vessel.creeps_and_is_not_large, counts="drift"),
        Ground(of_meeting.boats_meet, counts="collision-risk", up_to=Severity.CRITICAL),
        Ground(of_meeting.boat_closes, notes="collision-risk", up_to=Severity.CRITICAL),
        Ground(of_conduct.is_mild_for_small_craft, notes="unusual-motion"),
    ),
    _excuse(
        6,
        "size-unknown",
        "it may be a small craft",
        Ground(of_vessel.is_unsized, notes="sudden-stop", up_to=Severity.CRITICAL),
        Ground(of_meeting.may_be_a_pilot, notes="collision-risk", up_to=Severity.CRITICAL),
    ),
    _excuse(
        7,
        "at-work",
        "it may be at work",
        Ground(
            of_vessel.has_duty,
            notes="collision-risk",
            counts=f"loitering rendezvous over-land {_OF_PASSAGE}",
            up_to=Severity.CRITICAL,
        ),
        Ground(of_vessel.is_state_ship, notes=f"drift loitering unusual-motion {_OF_PASSAGE}"),
        Ground(of_vessel.is_fisher, counts=f"loitering {_OF_PASSAGE}"),
        Ground(of_vessel.is_restricted, notes=f"drift loitering {_OF_PASSAGE}"),
        Ground(of_vessel.works_to_and_fro, notes=f"unusual-motion {_OF_PASSAGE}"),
        Ground(of_conduct.is_mild_at_work, notes="unusual-motion"),
    ),
    _excuse(
        8,
        "attended",
        "a tug or another vessel is with it",
        Ground(of_vessel.is_with_tug, notes="anchor-dragging", counts=f"loitering rendezvous {_OF_PASSAGE}"),
        Ground(of_vessel.is_with_tug, notes="collision-risk grounding-risk", up_to=Severity.CRITICAL),
        Ground(of_vessel.is_in_company, notes="drift stopped"),
        Ground(of_conduct.is_mild_with_tug, notes="unusual-motion"),
    ),
    _excuse(
        9,
        "doubtful-position",
        "a position that it rests on is in doubt",
        Ground(of_data.has_doubtful_position, notes=f"{_BY_POSITION} collision-risk", up_to=Severity.CRITICAL),
        Ground(of_data.has_erratic_speed, notes=_BY_MOTION, up_to=Severity.CRITICAL),
        Ground(of_data.has_leaping_speed, notes="sudden-stop", up_to=Severity.CRITICAL),
        Ground(of_data.left_doubtful_position, notes="position-jump"),
    ),
    _excuse(
        10,
        "interference",
        "other ships there have lost their true positions too",
        Ground(
            of_data.is_under_interference, counts="position-jump identity-conflict gone-dark over-land impossible-speed"
        ),
        Ground(of_data.is_under_interference, notes="unusual-motion"),
    ),
    _excuse(
        11,
        "poor-reception",
        "it was not heard steadily, or others where it should be are not",
        Ground(of_data.is_out_of_hearing, counts="gone-dark"),
        Ground(of_conduct.is_not_glaring, notes="reappeared"),
    ),
    _excuse(
        12,
        "moored",
        "it lay at a berth",
        Ground(of_meeting.lies_moored, counts="collision-risk", up_to=Severity.CRITICAL),
        Ground(of_meeting.passes_a_quay, counts="collision-risk", up_to=Severity.CRITICAL),
        Ground(of_meeting.lie_moored_together, counts="rendezvous"),
        Ground(of_place.lay_at_berth, counts="anchor-dragging", up_to=Severity.CRITICAL),
    ),
    _excuse(
        13,
        "at-anchor",
        "it seems to be at anchor, clear of the lanes",
        Ground(of_place.says_anchored_off_lane, notes="loitering", counts="stopped"),
        Ground(of_conduct.has_come_to_anchor, notes="stopped loitering"),
    ),
    _excuse(
        14,
        "among-others",
        "others lie close by",
        Ground(of_meeting.is_in_crowd, counts="rendezvous"),
        Ground(of_place.has_neighbours_off_lane, notes="loitering"),
        Ground(of_place.creeps_among_others, counts="drift"),
    ),
    _excuse(
        15,
        "others-stop-here",
        "others stop here",
        Ground(of_place.others_stop_here, notes="drift stopped turned-about", counts="loitering rendezvous"),
    ),
    _excuse(
        16,
        "unknown-waters",
        "it is not known whether others stop here",
        Ground(of_place.is_in_unknown_waters, counts="loitering rendezvous"),
    ),
    _excuse(
        17,
        "close-passes-usual",
        "ships often pass close here",
        Ground(of_meeting.close_passes_are_usual, counts="collision-risk", up_to=Severity.CRITICAL),
    ),
    _excuse(
        18,
        "in-harbour",
        "it is in a port's waters",
        Ground(of_place.is_berthing, counts="grounding-risk", up_to=Severity.CRITICAL),
        Ground(of_place.is_in_port_off_lane, notes="loitering"),
        Ground(of_conduct.is_mild_in_harbour, notes="unusual-motion"),
    ),
    _excuse(
        19,
        "narrow-water",
        "it is in a river or a channel",
        Ground(of_place.is_in_narrow_water, counts="collision-risk", up_to=Severity.CRITICAL),
        Ground(of_place.has_no_sea_room, counts="grounding-risk", up_to=Severity.CRITICAL),
        Ground(of_place.is_in_unknown_sound, counts="grounding-risk", up_to=Severity.CRITICAL),
        Ground(of_conduct.follows_bends, notes="unusual-motion"),
        Ground(of_place.creeps_in_narrow_water, notes="drift"),
        Ground(of_place.is_boat_in_narrow_water, notes="unusual-motion"),
    ),
    _excuse(
        20,
        "waiting",
        "it seems to be waiting",
        Ground(of_conduct.is_waiting, notes="stopped turned-about drift loitering unusual-motion"),
        Ground(of_conduct.idles_in_roads, notes="turned-about"),
    ),
    _excuse(
        21,
        "may-be-a-canal",
        "the chart may lack a canal or river",
        Ground(of_conduct.is_not_glaring, notes="over-land"),
    ),
    _excuse(
        22, "stuck-speed", "it was not seen to move before", Ground(of_conduct.is_not_glaring, notes="frozen-position")
    ),
    _excuse(
        23,
        "everyday-change",
        "ships alter course and gather way on every passage",
        Ground(of_conduct.is_mild_and_everyday, notes="unusual-motion"),
        Ground(of_conduct.may_be_at_a_waypoint, notes="unusual-motion"),
        Ground(of_conduct.is_under_way_again, notes="stopped"),
    ),
    _excuse(
        24,
        "inshore",
        "it is close to the shore or a port",
        Ground(of_place.is_inshore, counts="turned-about left-lane delayed reappeared"),
        Ground(of_place.is_in_pilotage_water, counts="stopped checked"),
    ),
    _excuse(25, "may-have-called", "it may have called at a port", Ground(of_conduct.is_not_glaring, counts="delayed")),
    _excuse(
        26,
        "brief-stop",
        "ships slow down or stop briefly before they arrive",
        Ground(of_conduct.has_paused, notes="stopped loitering"),
        Ground(of_conduct.slows_for_port, notes="unusual-motion"),
    ),
    _excuse(
        27,
        "mistimed",
        "its fixes have been stamped at the wrong time",
        Ground(of_data.is_often_mistimed, notes="position-jump identity-conflict"),
    ),
    _excuse(
        28,
        "on-a-route",
        "other ships go this way",
        Ground(of_place.follows_others, counts="grounding-risk", up_to=Severity.CRITICAL),
    ),
    _excuse(
        29,
        "time-to-turn",
        "ships may stand on so far before they turn",
        Ground(of_conduct.is_not_glaring, counts="grounding-risk"),
    ),
    _excuse(
        30,
        "may-be-a-fairway",
        "they may be keeping to a fairway",
        Ground(of_meeting.may_meet_in_fairway, notes="collision-risk", up_to=Severity.CRITICAL),
    ),
    _excuse(
        32,
        "may-have-gone-round",
        "it had time to go round while it was not heard",
        Ground(of_conduct.is_not_glaring, notes="zone", up_to=Severity.CRITICAL),
    ),
    _excuse(
        33,
        "tug-and-barge",
        "a tug and its barge give their length as one, and steam as a ship does",
        Ground(of_vessel.is_tug_and_barge, counts="false-type"),
    ),
)
EXCUSE_OF_CODE = {excuse.code: excuse for excuse in EXCUSES}
