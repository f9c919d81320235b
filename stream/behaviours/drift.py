"""A vessel that moves as one without power does."""

from wakeline.base.seamanship import STOPPED_KN, UNDER_WAY_KN
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f4, f8, u1
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.findings import evidence_getter, find, sustain
from wakeline.stream.alerts.kinds import Event, Kind, Severity
from wakeline.stream.alerts.paths import straight_path
from wakeline.stream.alerts.phrases import Wording, measured
from wakeline.stream.core.behaviour import Behaviour, Setting
from wakeline.stream.core.conduct import Drift
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import Report
from wakeline.stream.tracks.drifting import SIDEWAYS_DEGREES, drift_motion
from wakeline.stream.tracks.voyages import has_brought_up

KIND = Kind(code=3, gravity=50, story=kinds.MOTION, stands=True)
_DRAWN_S = 3600.0  # by judgement


class Drifted(Record):
    how: u1
    since: f8
    distance_m: f4
    off_heading_deg: f4
    knots: f4
    course: f4


_evidence = evidence_getter(Drifted)


@compiled
def _on_fix(context: Context, track: Track, state: None, report: Report) -> None:
    drift = track.drift
    if drift.how:
        found = find(context, KIND, Severity.WARNING, drift.start.time)
        found.glaring, seen = drift.how == Drift.SIDEWAYS, _evidence(found)
        seen.knots, seen.course = drift_motion(track)
        seen.how, seen.since = drift.how, drift.start.time
        seen.distance_m, seen.off_heading_deg = drift.distance_m, drift.off_heading_deg
    elif (drift.sliding.time or track.sog < UNDER_WAY_KN) and not has_brought_up(track):
        sustain(context, KIND)  # to stop is not to recover: it may have gone ashore


def _words(event: Event, seen: Drifted, setting: Setting) -> Wording:
    moved = measured("distance made good", seen.distance_m, "m", event.fix_time)
    lasted = measured("time taken", event.fix_time - seen.since, "s", event.fix_time)
    path = straight_path(event, seen.knots, seen.course, _DRAWN_S)
    how_far = f"{moved['seen']} in {lasted['seen']}"
    if seen.how == Drift.OFF_COURSE or seen.how == Drift.NO_STEERAGE:
        speed = measured("speed", event.sog, "kn", event.fix_time, f"over {UNDER_WAY_KN:g} kn on passage")
        why = "with no heading to go by" if seen.how == Drift.OFF_COURSE else "too slow to steer"
        predicate = f"may be adrift: it has moved {how_far} and makes {speed['seen']}, {why}"
        return Wording(predicate, [speed, moved, lasted], path)
    name = (
        "course off heading"
        if event.sog >= STOPPED_KN and seen.how == Drift.SIDEWAYS
        else "track made good off heading"
    )
    off = measured(name, seen.off_heading_deg, "°", event.fix_time, f"under {SIDEWAYS_DEGREES:g}°")
    speed = measured("speed", event.sog, "kn", event.fix_time)
    way = "stern first" if seen.how == Drift.ASTERN else f"{off['seen']} off its heading"
    return Wording(f"has drifted {how_far}, moving {way}, now at {speed['seen']}", [off, moved, lasted, speed], path)


BEHAVIOUR = Behaviour(
    "drift",
    KIND,
    "Under 5 kn, a ship moves sideways (over 45° off its fore-and-aft line) for 10 minutes and 500 m. After a "
    "passage, slower drifts count too: 800 m at under 2 kn, astern or (without a reliable heading) off course, or "
    "1,200 m in an hour at under 1.5 kn",
    standing="adrift",
    words=_words,
    evidence=Drifted,
    on_fix=_on_fix,
)
