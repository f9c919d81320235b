"""A vessel that falls silent where it should be heard."""

from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f4, u1
from wakeline.stream.alerts.findings import evidence_getter, find
from wakeline.stream.alerts.kinds import Event, Kind, Severity
from wakeline.stream.alerts.paths import likely_path
from wakeline.stream.alerts.phrases import Wording, measured
from wakeline.stream.core.behaviour import Behaviour, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import WITNESS_M, Report
from wakeline.stream.tracks.reception import WITNESSES, is_usually_heard

KIND = Kind(code=8, gravity=40, hold_s=0.0, stands=True, spoken=True)


class Silent(Record):
    duration_s: f4
    witnesses: u1
    ahead: bool  # they are around where it should be, not where it was last heard
    usually_heard: bool


_evidence = evidence_getter(Silent)


@compiled
def _on_silence(context: Context, track: Track, state: None, silence: Report) -> None:
    reception, seen = silence.reception, _evidence(find(context, KIND, Severity.WARNING, track.time))
    seen.duration_s, seen.ahead = context.run.now - track.time, reception.ahead.witnesses >= WITNESSES
    seen.witnesses = reception.ahead.witnesses if seen.ahead else reception.behind.witnesses
    seen.usually_heard = is_usually_heard(context.chart, track, silence)


def _words(event: Event, seen: Silent, setting: Setting) -> Wording:
    place = "where it should be" if seen.ahead else "its last position"
    lasted = measured("silence", seen.duration_s, "s", event.time, "a report every few seconds")
    speed = measured("speed when last heard", event.sog, "kn", event.fix_time)
    predicate = f"fell silent at {speed['seen']} and has not been heard for {lasted['seen']}"
    path = likely_path(event, setting.model.routes)
    if seen.usually_heard and seen.witnesses < WITNESSES:
        return Wording(f"{predicate}, though ships are usually heard all along its way", [lasted, speed], path)
    heard = measured("heard throughout", seen.witnesses, "vessels", event.time)
    reach = measured(f"their greatest range from {place}", WITNESS_M, "m", event.time)
    others = f"{'at least ' * (seen.witnesses == 255)}{heard['seen']} within {reach['seen']} of {place}"
    return Wording(f"{predicate}, while {others} have been", [lasted, speed, heard, reach], path)


BEHAVIOUR = Behaviour(
    "gone-dark",
    KIND,
    "A vessel making over 5 kn falls silent for 30 minutes",
    standing="dark",
    words=_words,
    evidence=Silent,
    on_signal=_on_silence,
)
