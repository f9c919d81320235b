"""A vessel that has lost its way on passage, and what it does until it resumes."""

from wakeline.base.geometry import great_circle
from wakeline.base.seamanship import STOPPED_KN
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import copy_record
from wakeline.base.toolkit.records import Record, f8
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.findings import evidence_getter, find, resume, sustain
from wakeline.stream.alerts.kinds import Event, Kind, Severity
from wakeline.stream.alerts.phrases import Wording, clock_text, measured
from wakeline.stream.core.behaviour import Behaviour, Reset, Setting
from wakeline.stream.core.conduct import Halt, Rest
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import Report
from wakeline.stream.tracks.voyages import ON_PASSAGE_S, has_brought_up

KIND = Kind(code=22, gravity=29, story=kinds.MOTION, stands=True, follows=True)
_RETELL_EVERY_S = 3600.0  # by judgement


class Following(Record):
    told: f8  # the time of the stop or the start that was last told


_evidence = evidence_getter(Halt)


@compiled
def _on_fix(context: Context, track: Track, state: Following, report: Report) -> None:
    halt, how = track.voyage.halt, track.lying.how
    if not halt.began.time:
        if track.voyage.resumed == track.time:
            resume(context, KIND)
    elif how == Rest.AT_BERTH or not (halt.before.time or halt.adrift_s >= ON_PASSAGE_S):
        if not has_brought_up(track):
            sustain(context, KIND)
    else:
        found = find(context, KIND, Severity.WARNING if halt.before.time else Severity.INFO, halt.began.time)
        found.stands = not (halt.going.time and context.leg.joined)  # one that steams out of hearing has recovered
        changed = max(halt.stopped.time, halt.going.time)
        # It is news whenever it stops or starts, and whenever it has lain twice as long.
        found.measure = track.time - halt.began.time
        found.step = 1 if changed != state.told else 0 if halt.going.time else max(_RETELL_EVERY_S, found.measure / 2)
        state.told = changed
        copy_record(_evidence(found), halt)


def _words(event: Event, seen: Halt, setting: Setting) -> Wording:
    speed = measured("speed", event.sog, "kn", event.fix_time)
    lasted = measured("time since it lost its way", event.fix_time - seen.began.time, "s", event.fix_time)
    if seen.going.time:
        course = measured("course", event.cog, "°T", event.fix_time)
        predicate = f"is under way again after {lasted['seen']}, at {speed['seen']} on {course['seen']}"
        if not seen.before.time:
            return Wording(predicate, [lasted, speed, course])
        earlier = measured("course before", seen.cruising.cog, "°T", seen.cruising.time)
        return Wording(f"{predicate}; it was steering {earlier['seen']} before", [lasted, speed, course, earlier])
    if seen.stopped.time != seen.began.time or not seen.before.time or lasted["value"] >= _RETELL_EVERY_S:
        moved_m = great_circle(seen.began.lat, seen.began.lon, event.lat, event.lon)
        moved = measured("distance made good", moved_m, "m", event.fix_time)
        predicate = f"has made good only {moved['seen']} in {lasted['seen']}, and makes {speed['seen']}"
        if seen.stopped.time != seen.began.time:
            predicate = f"lost its way again at {clock_text(seen.stopped.time)}; it {predicate}"
        return Wording(predicate, [moved, lasted, speed])
    before = measured("speed before", seen.cruising.sog, "kn", seen.cruising.time)
    verb = "stopped" if event.sog < STOPPED_KN else "lost its way"
    predicate = f"has {verb} on passage, from {before['seen']} at {clock_text(seen.cruising.time)} to {speed['seen']}"
    return Wording(predicate, [before, speed])


BEHAVIOUR = Behaviour(
    "stopped",
    KIND,
    "A ship on passage falls below both 5 kn and 40% of its speed. Updated when it gets under way, "
    "and cleared when it resumes its passage. A note if it is stopped at sea but was not seen on "
    "passage",
    standing="stopped",
    words=_words,
    evidence=Halt,
    state=Following,
    reset=Reset.NEVER,
    on_fix=_on_fix,
)
