"""A vessel on the user's watch list is heard. While it is listed, its other alerts are a grade higher."""

from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, i4
from wakeline.stream.alerts.findings import evidence_getter, find
from wakeline.stream.alerts.kinds import Event, Kind
from wakeline.stream.alerts.phrases import Wording, observed
from wakeline.stream.core.behaviour import Behaviour, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import Report
from wakeline.stream.watch_list import NOT_LISTED, listing_of

KIND = Kind(code=25, gravity=22, hold_s=7200.0, ranks=False, lifted=False)


class Listed(Record):
    entry: i4


_evidence = evidence_getter(Listed)


@compiled
def _on_word(context: Context, track: Track, state: None, report: Report) -> None:
    row = listing_of(context.listings, track)
    if row != NOT_LISTED:
        found = find(context, KIND, context.listings.severities[row], report.time)
        _evidence(found).entry = context.listings.entries[row]


def _words(event: Event, seen: Listed, setting: Setting) -> Wording:
    entry = setting.policy.watch_list.entries[seen.entry]
    predicate = f"is heard, and is on the watch list by its {entry.listed_by}"
    return Wording(
        f"{predicate}: {entry.note.rstrip('.')}" if entry.note else predicate,
        [observed("watch list", entry.note or "listed", "not listed")],
        {"listed_by": entry.listed_by},
    )


BEHAVIOUR = Behaviour(
    "watch-list",
    KIND,
    "A vessel on the [watch list](#watch-lists) is first heard, or is heard again after two hours of silence",
    words=_words,
    evidence=Listed,
    on_word=_on_word,
)
