"""A vessel on passage that turns back, or goes round in circles."""

import numpy as np

from wakeline.base.geometry import wrapped
from wakeline.base.seamanship import LOST_WAY_SHARE, TURN_ABOUT_DEGREES
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import copy_record
from wakeline.base.toolkit.records import Record, f4, f8, u1
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.findings import evidence_getter, find
from wakeline.stream.alerts.kinds import Event, Kind, Severity
from wakeline.stream.alerts.motion_words import circles_in, circling_words
from wakeline.stream.alerts.phrases import Wording, clock_text, measured
from wakeline.stream.core.behaviour import Behaviour, Reset, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import MAX_GAP_S, Report
from wakeline.stream.tracks.voyages import is_on_passage, passage_course

KIND = Kind(code=23, gravity=24, story=kinds.MOTION, hold_s=3 * 3600.0, follows=True)
# These were chosen on ocean voyages.
_ON_COURSE_DEGREES, _YAW_DEGREES = 8.0, 20.0
_ABOUT_FACE_DEGREES = 150.0  # by judgement: a slow turn of less is the rounding of a headland
_SETTLED_S, _STEADIED_S, _UNHEARD_S = 1800.0, 1200.0, 4 * 3600.0


class Turning(Record):
    time: f8  # this and the next are of its last fix on its passage's course
    course: f4
    turned: f4  # to starboard, since
    farthest: f4  # that it has turned
    fixes_about: u1
    steady_since: f8
    steady_turned: f4


_evidence = evidence_getter(Turning)


@compiled
def _on_fix(context: Context, track: Track, state: Turning, report: Report) -> None:
    voyage = track.voyage
    if voyage.steamed_s < _SETTLED_S or voyage.halt.began.time or not is_on_passage(voyage):
        state.time = state.fixes_about = 0
        return
    if not track.sog >= LOST_WAY_SHARE * voyage.knots or np.isnan(track.cog):
        return
    # It cannot be known how it has turned meanwhile.
    if track.time - context.leg.before.time > (MAX_GAP_S if state.fixes_about > 1 else _UNHEARD_S):
        state.time = 0
    state.turned += wrapped(track.cog - state.course - state.turned)
    if abs(state.turned) > abs(state.farthest):
        state.farthest = state.turned
    if abs(state.turned - state.steady_turned) > _YAW_DEGREES or not context.leg.joined:
        state.steady_since, state.steady_turned = track.time, state.turned
    steadied = track.time - state.steady_since >= _STEADIED_S and state.fixes_about != 1
    on_course = abs(wrapped(track.cog - passage_course(voyage))) <= _ON_COURSE_DEGREES and state.fixes_about < 2
    if steadied or on_course or not state.time:
        state.time, state.course, state.turned, state.steady_turned, state.fixes_about = track.time, track.cog, 0, 0, 0
        state.steady_since, state.farthest = track.time, 0
    elif abs(state.turned) >= TURN_ABOUT_DEGREES or state.fixes_about > 1:
        state.fixes_about = min(2, state.fixes_about + 1)
        if state.fixes_about > 1:
            found = find(context, KIND, Severity.WARNING, state.time)
            found.measure, found.step = circles_in(state.turned), 1
            copy_record(_evidence(found), state)


def _words(event: Event, seen: Turning, setting: Setting) -> Wording:
    before = measured("course before", seen.course, "°T", seen.time)
    left = f"{before['seen']} at {clock_text(seen.time)}"
    if abs(seen.turned) > 360 - TURN_ABOUT_DEGREES:
        predicate, evidence, _ = circling_words(seen.turned, event.fix_time)
        return Wording(f"{predicate} since it left its course of {left}", [*evidence, before])
    now, speed = measured("course", event.cog, "°T", event.fix_time), measured("speed", event.sog, "kn", event.fix_time)
    turn = f"turned about, from {left} to {now['seen']}"
    is_brisk = event.fix_time - seen.time <= _STEADIED_S
    if abs(seen.turned) < (TURN_ABOUT_DEGREES if is_brisk else _ABOUT_FACE_DEGREES):
        most = seen.farthest
        turn = f"turned {abs(most):.0f}° to {'starboard' if most > 0 else 'port'} from {left}"
        turn += f", swung back to {now['seen']}" if abs(most - seen.turned) > _YAW_DEGREES else f" to {now['seen']}"
    return Wording(f"has {turn}, and makes {speed['seen']}", [before, now, speed])


BEHAVIOUR = Behaviour(
    "turned-about",
    KIND,
    "After half an hour on passage, a ship turns 120° or more off its course, for two fixes. Updated for each full "
    "circle",
    words=_words,
    evidence=Turning,
    state=Turning,
    reset=Reset.WITH_CONTACT,
    on_fix=_on_fix,
)
