"""A vessel that lies where others pass without stopping."""

from wakeline.models.records import Record, f4, f8
from wakeline.models.ship_types import FISHING, GROUP_OF, PLEASURE, is_large, works_alongside
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.episodes import evidence_getter, note_finding
from wakeline.stream.alerts.kinds import INFO, WARNING, Event, Kind
from wakeline.stream.alerts.phrases import Wording, duration_text, observed
from wakeline.stream.behaviours.waters import SLOW_KN, is_open_water
from wakeline.stream.compiled import compiled
from wakeline.stream.core.behaviour import Behaviour, Reset, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import Report

KIND = Kind(code=5, story=kinds.MOTION, stands=True, most_rank=1.0)  # ships often wait for innocent reasons
_LEAST_S = 1800.0


class Lying(Record):
    since: f8


class Lain(Record):
    duration_s: f4


_evidence = evidence_getter(Lain)


@compiled
def _on_fix(context: Context, track: Track, state: Lying, report: Report) -> None:
    moved_on = context.leg.seen_sog >= SLOW_KN and not context.leg.joined
    if not track.sog < SLOW_KN or moved_on or not (track.way_minutes or state.since):
        state.since = 0
    elif not state.since:
        state.since = track.time
    elif track.time - state.since >= _LEAST_S and is_open_water(context, track):
        group = GROUP_OF[track.ship_type]
        if not (works_alongside(track.ship_type) or group == FISHING or group == PLEASURE):
            severity = WARNING if is_large(track.ship_type, track.length) else INFO
            if note_finding(context, track, KIND, severity, state.since, 0):
                _evidence(context).duration_s = track.time - state.since


def _words(event: Event, seen: Lain, setting: Setting) -> Wording:
    lasted = duration_text(seen.duration_s)
    evidence = observed("time under 2 kn", lasted, "no stops here")
    return Wording(f"has lain under 2 kn for {lasted} where vessels do not stop", [evidence])


BEHAVIOUR = Behaviour(
    "loitering",
    KIND,
    "Under 2 kn for 30 minutes in well-travelled water where nobody stops. A note for small vessels",
    words=_words,
    evidence=Lain,
    state=Lying,
    reset=Reset.WITH_WATCH,
    on_fix=_on_fix,
)
