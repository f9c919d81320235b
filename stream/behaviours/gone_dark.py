"""A vessel that falls silent where it should be heard."""

from wakeline.models.places import grid as places
from wakeline.models.places.grid import district_row
from wakeline.models.records import Record, f4, u1
from wakeline.models.ship_types import GROUP_OF, PLEASURE, is_large
from wakeline.stream.alerts.episodes import evidence_getter, note_finding
from wakeline.stream.alerts.kinds import WARNING, Event, Kind
from wakeline.stream.alerts.phrases import Wording, duration_text, observed
from wakeline.stream.compiled import compiled
from wakeline.stream.core.behaviour import Behaviour, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import Report

KIND = Kind(code=8, hold_s=0.0, stands=True)
_WITNESSES = 3
_RELIABLE_SILENT_SHARE = 0.01
_RELIABLE_VESSELS = 30


class Silent(Record):
    duration_s: f4
    witnesses: u1
    silent_share: f4  # of the vessels that training saw here


_evidence = evidence_getter(Silent)


@compiled
def _silent_share(context: Context, lat: float, lon: float, large: bool) -> float:
    """The share of vessels that training lost sight of here; 1 if it saw too few to say."""
    place = context.places.values[district_row(context.places.keys, lat, lon, large)]
    return place[places.SILENCE] if place[places.DISTRICT_VESSELS] >= _RELIABLE_VESSELS else 1.0


@compiled
def _on_silence(context: Context, track: Track, state: None, silence: Report) -> None:
    """Reception must be good all the way to where the vessel should be, and good today."""
    if not context.run.learned or silence.local_count < _WITNESSES or GROUP_OF[track.ship_type] == PLEASURE:
        return
    large = is_large(track.ship_type, track.length)
    share = max(
        _silent_share(context, track.lat, track.lon, large), _silent_share(context, silence.lat, silence.lon, large)
    )
    if share <= _RELIABLE_SILENT_SHARE and note_finding(context, track, KIND, WARNING, track.time, 0):
        seen = _evidence(context)
        seen.duration_s, seen.witnesses, seen.silent_share = context.run.now - track.time, silence.local_count, share


def _words(event: Event, seen: Silent, setting: Setting) -> Wording:
    lasted = duration_text(seen.duration_s)
    return Wording(
        f"has been silent for {lasted} where reception is reliable, while {seen.witnesses} vessels nearby are heard",
        [observed("silence", lasted, f"{seen.silent_share:.1%} of vessels fall silent here")],
    )


BEHAVIOUR = Behaviour(
    "gone-dark",
    KIND,
    "A vessel over 5 kn is silent for 30 minutes where 99% of vessels stay heard, while three nearby are heard",
    words=_words,
    evidence=Silent,
    on_silence=_on_silence,
)
