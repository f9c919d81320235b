"""A vessel whose size and motion are those of another type than it claims."""

from wakeline.models.arrays import Row
from wakeline.models.detector.cues import UNDER_WAY_KN
from wakeline.models.records import Record, f4, u1
from wakeline.models.ship_types import GROUP_OF, NOUNS, better_type
from wakeline.stream.alerts.episodes import evidence_getter, note_finding
from wakeline.stream.alerts.kinds import WARNING, Event, Kind
from wakeline.stream.alerts.phrases import Wording, observed
from wakeline.stream.compiled import compiled
from wakeline.stream.core.behaviour import Behaviour, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.tracks.habits import describe_traits

KIND = Kind(code=11, hold_s=6 * 3600.0)
_CHECK_MINUTES = 10


class BetterType(Record):
    group: u1
    bits: f4
    mean_kn: f4


_evidence = evidence_getter(BetterType)


@compiled
def _on_minute(context: Context, track: Track, state: None, minute: Row) -> None:
    if minute.sog > UNDER_WAY_KN and track.way_minutes % _CHECK_MINUTES == 0:
        describe_traits(track, minute.traits)
        group, bits = better_type(context.types, GROUP_OF[track.ship_type], minute.traits)
        if bits >= context.types.limit_bits and note_finding(context, track, KIND, WARNING, track.start, 0):
            seen = _evidence(context)
            seen.group, seen.bits, seen.mean_kn = group, bits, track.way_speed / track.way_minutes


def _words(event: Event, seen: BetterType, setting: Setting) -> Wording:
    size, noun = f"{event.length} m and " if event.length else "", NOUNS[seen.group]
    return Wording(
        f"looks like a {noun}: at {size}{seen.mean_kn:.0f} kn, that type fits better by {seen.bits:.0f} bits",
        [observed("type that fits best", noun, NOUNS[GROUP_OF[event.ship_type]], seen.bits)],
    )


BEHAVIOUR = Behaviour(
    "false-type",
    KIND,
    "Another ship type explains its size, speed and turning at least 7 bits better",
    words=_words,
    evidence=BetterType,
    on_minute=_on_minute,
)
