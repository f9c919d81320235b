"""A stretch of track that is far from every TAD-FM cluster."""

from wakeline.models.model import EPISODE_HOLD_S
from wakeline.models.records import Record, f4
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.episodes import evidence_getter, note_finding
from wakeline.stream.alerts.kinds import INFO, WARNING, Event, Kind
from wakeline.stream.alerts.phrases import Wording, distance_text, duration_text, observed
from wakeline.stream.compiled import compiled
from wakeline.stream.core.behaviour import Behaviour, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.output import Segment

KIND = Kind(code=1, story=kinds.MOTION, hold_s=EPISODE_HOLD_S, learned=True)
_SECONDED_AT = 0.75  # of the motion threshold: two models that agree make a warning


class Remote(Record):
    remoteness: f4
    limit: f4
    length_m: f4
    duration_s: f4


_evidence = evidence_getter(Remote)


@compiled
def _on_segment(context: Context, track: Track, state: None, segment: Segment) -> None:
    severity = WARNING if track.score >= _SECONDED_AT * context.run.motion_limit else INFO
    if segment.remoteness > context.run.segment_limit and note_finding(
        context, track, KIND, severity, segment.start, 0
    ):
        seen = _evidence(context)
        seen.remoteness, seen.limit = segment.remoteness, context.run.segment_limit
        seen.length_m, seen.duration_s = segment.length_m, segment.end - segment.start


def _words(event: Event, seen: Remote, setting: Setting) -> Wording:
    return Wording(
        f"has sailed {distance_text(seen.length_m)} in {duration_text(seen.duration_s)} in a manner unlike any learned",
        [observed("distance from the known kinds of segment", f"{seen.remoteness:.1f}", f"under {seen.limit:.1f}")],
    )


BEHAVIOUR = Behaviour(
    "unusual-segment",
    KIND,
    "A segment is far from every TAD-FM cluster. A note, unless the motion score is high too",
    words=_words,
    evidence=Remote,
    on_segment=_on_segment,
)
