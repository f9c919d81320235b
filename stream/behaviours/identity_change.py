"""A vessel that has changed its name, IMO number or type. The log carries a change only once it has been repeated."""

from wakeline.base.text import name_text
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import copy_record
from wakeline.base.toolkit.records import Record, u4
from wakeline.base.vessel_classes import DUTY_OF, GROUP_OF, NOUNS
from wakeline.stream.alerts.findings import evidence_getter, find
from wakeline.stream.alerts.kinds import Event, Kind, Severity
from wakeline.stream.alerts.phrases import Wording, observed
from wakeline.stream.core.behaviour import Behaviour, Reset, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.copying import merge_particulars
from wakeline.stream.log.records import Particulars, Report
from wakeline.stream.watch_list import name_key

KIND = Kind(code=26, gravity=15, hold_s=0.0, ranks=False)


class Known(Particulars):
    imo: u4


class Changed(Record):
    earlier: Known
    renamed: bool
    renumbered: bool
    retyped: bool


_evidence = evidence_getter(Changed)


@compiled
def _is_renamed(known: Known, track: Track) -> bool:
    same = True
    for index in range(len(track.name)):
        same &= known.name[index] == track.name[index]
    return bool(not same and known.name[0] and track.name[0] and name_key(known.name) != name_key(track.name))


@compiled
def _on_fix(context: Context, track: Track, known: Known, report: Report) -> None:
    renamed, renumbered = _is_renamed(known, track), min(known.imo, track.imo) != 0 and known.imo != track.imo
    # Within a group the code tells of the cargo, and a tug's tells whether it is towing.
    retyped = min(known.ship_type, track.ship_type) != 0 and GROUP_OF[known.ship_type] != GROUP_OF[track.ship_type]
    retyped &= not (DUTY_OF[known.ship_type] and DUTY_OF[track.ship_type])
    if renamed or renumbered or retyped:
        seen = _evidence(find(context, KIND, Severity.INFO, track.time))
        copy_record(seen.earlier, known)
        seen.renamed, seen.renumbered, seen.retyped = renamed, renumbered, retyped
    merge_particulars(known, track)
    known.imo = track.imo or known.imo


def _words(event: Event, seen: Changed, setting: Setting) -> Wording:
    changes = [
        (seen.renamed, "name", name_text(seen.earlier.name), name_text(event.name)),
        (seen.renumbered, "IMO number", str(seen.earlier.imo), str(event.imo)),
        (seen.retyped, "type", NOUNS[GROUP_OF[seen.earlier.ship_type]], NOUNS[GROUP_OF[event.ship_type]]),
    ]
    evidence = [observed(name, now, before) for changed, name, before, now in changes if changed]
    listed = " and ".join(f"its {item['name']} from {item['normal']} to {item['seen']}" for item in evidence)
    return Wording(f"has changed {listed}", evidence)


BEHAVIOUR = Behaviour(
    "identity-change",
    KIND,
    "A vessel repeatedly sends a new name, IMO number or type. A note",
    words=_words,
    evidence=Changed,
    state=Known,
    reset=Reset.NEVER,
    on_fix=_on_fix,
)
