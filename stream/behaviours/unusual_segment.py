"""A stretch of track that is far from all that TAD-FM has seen vessels of its size do."""

from wakeline.base.geometry import KNOT, distance
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f4, f8
from wakeline.models.detector.verdict import EPISODE_HOLD_S
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.findings import evidence_getter, find
from wakeline.stream.alerts.kinds import Event, Kind, Severity
from wakeline.stream.alerts.phrases import Wording, clock_text, measured, observed
from wakeline.stream.core.behaviour import Behaviour, Setting
from wakeline.stream.core.context import Context, scorer_of
from wakeline.stream.core.state import Track
from wakeline.stream.output import Segment

KIND = Kind(code=1, gravity=5, story=kinds.MOTION, hold_s=EPISODE_HOLD_S, learned=True)
_SECONDED_AT = 0.25  # chosen on California's traffic


class Remote(Record):
    start: f8
    end: f8
    length_m: f4
    made_good_m: f4


_evidence = evidence_getter(Remote)


@compiled
def _on_segment(context: Context, track: Track, state: None, segment: Segment) -> None:
    scorer = scorer_of(context, track)
    # Alone, TAD-FM also finds a noisy receiver or another rate of reporting remote.
    seconded = track.oddness.lasting >= _SECONDED_AT * scorer.unit
    if segment.remoteness > scorer.segment_limit and seconded:
        seen = _evidence(find(context, KIND, Severity.INFO, segment.start))
        seen.start, seen.end, seen.length_m = segment.start, segment.end, segment.length_m
        seen.made_good_m = distance(segment.start_lat, segment.start_lon, segment.end_lat, segment.end_lon)


def _words(event: Event, seen: Remote, setting: Setting) -> Wording:
    sailed = measured("total distance", seen.length_m, "m", seen.end)
    made_good = measured("distance made good", seen.made_good_m, "m", seen.end)
    speed = measured("average speed", seen.length_m / (seen.end - seen.start) / KNOT, "kn", seen.end)
    period = observed("period", f"{clock_text(seen.start)} to {clock_text(seen.end)}", "")
    return Wording(
        f"sailed unlike others of its size from {period['seen']}: "
        f"{sailed['seen']} in all at an average of {speed['seen']}, making good {made_good['seen']}",
        [sailed, speed, made_good, period],
    )


BEHAVIOUR = Behaviour(
    "unusual-segment",
    KIND,
    "A segment is unlike those of other vessels of its size (by TAD-FM), and the detector partly agrees. A note",
    words=_words,
    evidence=Remote,
    on_segment=_on_segment,
)
