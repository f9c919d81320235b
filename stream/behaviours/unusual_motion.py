"""Motion that the detector finds unusual; and two things that it is not shown, scattered fixes and close company."""

import numpy as np

from wakeline.base.seamanship import CROWD, STEAMING_KN
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import copy_record
from wakeline.base.toolkit.records import Record, f8, u1
from wakeline.base.vessel_classes import Size
from wakeline.models.detector.verdict import EPISODE_HOLD_S, Consequence, alert_level, consequence, is_still_odd
from wakeline.models.minute import Minute
from wakeline.models.places.traffic import Place
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.findings import evidence_getter, find, note_peak, sustain
from wakeline.stream.alerts.kinds import Event, Found, Kind, Severity
from wakeline.stream.alerts.motion_words import change_words, circles_in
from wakeline.stream.alerts.phrases import Wording, clock_text, measured
from wakeline.stream.core.behaviour import Behaviour, Reset, Setting
from wakeline.stream.core.context import Context, scorer_of
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import CLOSE_M
from wakeline.stream.tracks.changes import Changes, MotionChange, find_changes, is_everyday, is_grave
from wakeline.stream.tracks.scatter import LEGS, SCATTER_M, was_clean

KIND = Kind(code=0, gravity=10, story=kinds.MOTION, hold_s=EPISODE_HOLD_S, learned=True)
# Stored state holds these codes, so they are never changed or used again.
_REASONS = {
    1: "slower than before",
    2: "faster than before",
    3: "turning",
    4: "off its earlier course",
    5: "weaving",
    6: "wasted distance",
    7: "position noise",
    8: "close company",
    9: "across the traffic",
    10: "slower than others here",
    11: "faster than others here",
    12: "improbable steps",
    13: "uneven speed",
}
_CODE = {name: code for code, name in _REASONS.items()}
_NOISE, _COMPANY = _CODE["position noise"], _CODE["close company"]
_REASON_OF = {
    MotionChange.SLOWED: "slower than before",
    MotionChange.SPED_UP: "faster than before",
    MotionChange.SURGING: "uneven speed",
    MotionChange.TURNED: "turning",
    MotionChange.WEAVING: "weaving",
    MotionChange.ACROSS: "across the traffic",
    MotionChange.SLOW_HERE: "slower than others here",
    MotionChange.FAST_HERE: "faster than others here",
}
_CODE_OF_CHANGE = np.array([_CODE[_REASON_OF[change]] for change in MotionChange])
# All of these were chosen on the anomalies planted off California, and on its untouched traffic and Houston's.
_LASTING_WEIGHT, _QUICK_WEIGHT = 2.6, 0.2  # in a track's rank
_PLAIN_RANK = 2.0  # of scattered fixes and close company
_GRAVE_SHARE, _EVERYDAY_SHARE = 0.88, 1.35  # of the level for a warning
_CALM_SHARE = 0.3
_LEAD_S, _LEAST_LOOK_S = 600.0, 1200.0
_ESCORTED_S, _USUAL_COMPANY = 900.0, 0.5
_SCATTERED_LEGS = 7


class Observing(Record):
    odd_since: f8
    company_since: f8


class Odd(Record):
    reason: u1
    changes: Changes
    large: bool
    count: u1  # of scattered fixes, or of vessels in company
    since: f8


_evidence = evidence_getter(Odd)


@compiled
def _check_company(context: Context, track: Track, state: Observing, minute: Minute, place: Place) -> None:
    """Vessels that stay close to a ship on passage, with no others around, are under way with it."""
    apart = minute.local_count <= minute.close_count + 1 and place.company < _USUAL_COMPANY
    if not (apart and minute.close_count >= CROWD and minute.sog > STEAMING_KN):
        state.company_since = 0
    elif not state.company_since:
        state.company_since = minute.time
    elif minute.time - state.company_since >= _ESCORTED_S:
        found = find(context, KIND, Severity.WARNING, state.company_since)
        found.glaring, seen = consequence(minute, place) == Consequence.MAJOR, _evidence(found)
        found.grave = True
        note_peak(track, _PLAIN_RANK * found.glaring, minute.time, _COMPANY)
        seen.reason, seen.count, seen.since = _COMPANY, minute.close_count, state.company_since


@compiled
def _check_scatter(context: Context, track: Track, minute: Minute, place: Place) -> None:
    if minute.scattered_legs >= _SCATTERED_LEGS:
        # A boat whose set has always been noisy merely has a poor one.
        found = find(context, KIND, Severity.WARNING, track.scatter.since)
        found.glaring, seen = (
            was_clean(track.scatter) or consequence(minute, place) == Consequence.MAJOR,
            _evidence(found),
        )
        found.grave = True
        note_peak(track, _PLAIN_RANK if found.glaring else _PLAIN_RANK / 2, track.time, _NOISE)
        seen.reason, seen.count = _NOISE, minute.scattered_legs


@compiled
def _give_evidence(context: Context, minute: Minute, reason: int, found: Found) -> None:
    seen = _evidence(found)
    copy_record(seen.changes, context.changes)
    seen.reason = reason
    seen.large = minute.size == Size.LARGE


@compiled
def _on_minute(context: Context, track: Track, state: Observing, minute: Minute) -> None:
    scorer, place = scorer_of(context, track), context.traffic.places[context.run.place]
    level = alert_level(track.oddness)
    warning_level = scorer.warning_levels[consequence(minute, place)]
    note_level = min(warning_level, scorer.warning_levels[Consequence.MAJOR])
    if level < _CALM_SHARE * note_level or not state.odd_since:
        state.odd_since = minute.time
    rank = (_LASTING_WEIGHT * track.oddness.lasting + _QUICK_WEIGHT * level) / scorer.unit
    if level >= _GRAVE_SHARE * note_level or rank > track.learned_peak:
        look_from, seen = min(state.odd_since - _LEAD_S, minute.time - _LEAST_LOOK_S), context.changes
        change = find_changes(track, look_from, place, seen)
        note_peak(track, rank, minute.time, _CODE_OF_CHANGE[change])
        share = _GRAVE_SHARE if is_grave(seen) else _EVERYDAY_SHARE if is_everyday(seen) else 1.0
        if level >= min(1.0, share) * note_level and seen.strengths[change] >= 1:
            found = find(context, KIND, Severity.WARNING, state.odd_since)
            found.glaring, found.everyday = level >= share * warning_level, share > 1
            found.measure, found.step = circles_in(seen.now.turned - seen.before_turn.turned), 1
            zigzags = seen.strengths[MotionChange.WEAVING] >= 1 and seen.swings > 2
            found.grave = (
                is_grave(seen) or zigzags or (seen.strengths[MotionChange.SPED_UP] >= 2 and not found.everyday)
            )
            _give_evidence(context, minute, _CODE_OF_CHANGE[change], found)
    if is_still_odd(level, note_level):
        sustain(context, KIND)
    _check_company(context, track, state, minute, place)
    _check_scatter(context, track, minute, place)


def _words(event: Event, seen: Odd, setting: Setting) -> Wording:
    if seen.reason == _NOISE:
        fixes = measured(
            f"scattered fixes, over {SCATTER_M:.0f} m off, of the last {LEGS}", seen.count, "", event.fix_time, "0"
        )
        return Wording(
            f"sends scattered positions: {fixes['seen']} of its last {LEGS} on a steady course lay over "
            f"{SCATTER_M:.0f} m to one side or the other of it",
            [fixes],
        )
    if seen.reason == _COMPANY:
        vessels = measured(f"vessels within {CLOSE_M:.0f} m", seen.count, "", event.fix_time, "0")
        return Wording(
            f"has {vessels['seen']} vessels within {CLOSE_M:.0f} m, "
            f"and has had such company under way since {clock_text(seen.since)}",
            [vessels],
        )
    return change_words(seen.changes, "large ships" if seen.large else "small vessels")


BEHAVIOUR = Behaviour(
    "unusual-motion",
    KIND,
    "The [detector](models.md#the-detector) passes its threshold, and the vessel has clearly changed speed or "
    "course, or differs from others there. Also when its fixes scatter, or three vessels stay within 500 m of it "
    "under way",
    words=_words,
    evidence=Odd,
    state=Observing,
    reset=Reset.WITH_CONTACT,
    reasons=_REASONS,
    on_minute=_on_minute,
)
