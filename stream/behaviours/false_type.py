"""A vessel whose size and motion are those of another type than it claims."""

import math

from wakeline.base.seamanship import UNDER_WAY_KN
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f4, u1
from wakeline.base.vessel_classes import GROUP_OF, NOUNS
from wakeline.models.minute import Minute
from wakeline.models.ship_types import KNOWN_MEAN, Trait, better_type
from wakeline.stream.alerts.findings import evidence_getter, find
from wakeline.stream.alerts.kinds import Event, Kind, Severity
from wakeline.stream.alerts.phrases import Wording, measured, observed
from wakeline.stream.core.behaviour import Behaviour, Setting
from wakeline.stream.core.context import Context, scorer_of
from wakeline.stream.core.state import Track

KIND = Kind(code=11, gravity=20, hold_s=6 * 3600.0)
_CHECK_MINUTES = 10  # by judgement: its averages change no faster


class BetterType(Record):
    group: u1
    mean_kn: f4


_evidence = evidence_getter(BetterType)


@compiled
def _on_minute(context: Context, track: Track, state: None, minute: Minute) -> None:
    if minute.sog > UNDER_WAY_KN and track.way_minutes % _CHECK_MINUTES == 0:
        types = scorer_of(context, track).types
        group, bits = better_type(types, GROUP_OF[track.ship_type], minute.traits)
        if bits >= types.limit_bits:
            seen = _evidence(find(context, KIND, Severity.WARNING, track.start))
            seen.group, seen.mean_kn = group, track.way_speed / track.way_minutes


def _words(event: Event, seen: BetterType, setting: Setting) -> Wording:
    claimed, noun = GROUP_OF[event.ship_type], NOUNS[seen.group]
    usual_m, usual_kn = (math.exp(KNOWN_MEAN[claimed, trait]) for trait in (Trait.LENGTH, Trait.SPEED))
    speed = measured("average speed under way", seen.mean_kn, "kn", event.fix_time, f"about {usual_kn:.0f} kn")
    length = [measured("length", event.length, "m", event.fix_time, f"about {usual_m:.0f} m")] if event.length else []
    size = "".join(f"is {item['seen']} long and " for item in length)
    return Wording(
        f"looks like a {noun}: it {size}has averaged {speed['seen']} under way",
        [*length, speed, observed("type that fits best", noun, NOUNS[claimed])],
    )


BEHAVIOUR = Behaviour(
    "false-type",
    KIND,
    "Another type fits the vessel's size, speed and turning over a hundred times better",
    words=_words,
    evidence=BetterType,
    on_minute=_on_minute,
)
