"""A vessel that is heard again on passage, far short of where its speed should have taken it."""

from wakeline.base.geometry import KNOT, great_circle
from wakeline.base.seamanship import STEAMING_KN
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import copy_record
from wakeline.base.toolkit.records import Record, f4
from wakeline.models.sea.surroundings import surroundings
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.findings import evidence_getter, find
from wakeline.stream.alerts.kinds import Event, Kind, Severity
from wakeline.stream.alerts.phrases import Wording, measured
from wakeline.stream.core.behaviour import Behaviour, Reset, Setting
from wakeline.stream.core.conduct import Passing
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import Report
from wakeline.stream.tracks.voyages import is_on_passage

KIND = Kind(code=24, gravity=23, story=kinds.MOTION)
_LOST_S = 7200.0  # satellite fixes are stamped up to 90 minutes wrong
_MADE_SHARE = 0.6  # by judgement: weather or a dog-leg costs less


class Behind(Record):
    last: Passing
    distance_m: f4


_evidence = evidence_getter(Behind)


@compiled
def _on_fix(context: Context, track: Track, last: Passing, report: Report) -> None:
    seconds, knots = track.time - last.time, min(last.sog, track.sog)
    if last.time and is_on_passage(track.voyage) and seconds > _LOST_S and knots > STEAMING_KN and not report.coarse:
        moved_m = great_circle(last.lat, last.lon, track.lat, track.lon)
        spare_m = knots * KNOT * seconds - moved_m
        if spare_m > knots * KNOT * max(_LOST_S, (1 - _MADE_SHARE) * seconds):
            found = find(context, KIND, Severity.WARNING, last.time)
            to_port_m = surroundings(context.sea, last.lat, last.lon).port_m
            found.glaring = to_port_m + surroundings(context.sea, track.lat, track.lon).port_m > spare_m + moved_m
            copy_record(_evidence(found).last, last)
            _evidence(found).distance_m = moved_m
    last.time = track.time * (is_on_passage(track.voyage) and not report.coarse)
    last.lat, last.lon, last.sog = track.lat, track.lon, track.sog


def _words(event: Event, seen: Behind, setting: Setting) -> Wording:
    moved = measured("distance made good", seen.distance_m, "m", event.fix_time)
    lasted = measured("time unheard", event.fix_time - seen.last.time, "s", event.fix_time)
    before = measured("speed before", seen.last.sog, "kn", seen.last.time)
    now = measured("speed", event.sog, "kn", event.fix_time)
    return Wording(
        f"has made good only {moved['seen']} in {lasted['seen']} unheard, though it made {before['seen']} before and "
        f"makes {now['seen']} now: it has stopped or gone out of its way",
        [moved, lasted, before, now],
    )


BEHAVIOUR = Behaviour(
    "delayed",
    KIND,
    "A ship is on passage before and after a silence, but has fallen behind by two hours and 40% of the expected "
    "distance",
    words=_words,
    evidence=Behind,
    state=Passing,
    reset=Reset.NEVER,
    on_fix=_on_fix,
)
