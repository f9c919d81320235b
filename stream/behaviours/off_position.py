"""An aid to navigation that reports that it is not where it should be."""

import numpy as np

from wakeline.base.toolkit.compiled import compiled
from wakeline.stream.alerts.findings import find
from wakeline.stream.alerts.kinds import Event, Kind, Severity
from wakeline.stream.alerts.phrases import Wording, observed, place_words
from wakeline.stream.core.behaviour import Behaviour, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import Report, RowKind

KIND = Kind(code=33, gravity=12, stands=True, spoken=True, ranks=False, lifted=False)


@compiled
def _on_signal(context: Context, track: Track, state: None, report: Report) -> None:
    if report.off_position:
        find(context, KIND, Severity.INFO, report.time)


def _words(event: Event, seen: None, setting: Setting) -> Wording:
    flagged = observed("station", "off position", "on position")
    if np.isnan(event.lat):
        return Wording("reports that it is off position, and does not say where it is", [flagged])
    where, place = place_words(event.lat, event.lon, event.fix_time)
    return Wording(f"reports that it is off position, at {where}", [flagged, *place])


BEHAVIOUR = Behaviour(
    "off-position",
    KIND,
    "A floating aid to navigation reports that it is off position. A note",
    standing="off position",
    words=_words,
    on_signal=_on_signal,
    signal=RowKind.AID,
)
