"""A distress beacon that is active."""

import numpy as np

from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.episodes import note_finding
from wakeline.stream.alerts.kinds import CRITICAL, Event, Kind
from wakeline.stream.alerts.phrases import Wording, observed
from wakeline.stream.compiled import compiled
from wakeline.stream.core.behaviour import Behaviour, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.mmsi import BEACON_ACTIVE
from wakeline.stream.log.records import Report

KIND = Kind(code=13, story=kinds.DISTRESS)


@compiled
def _on_beacon(context: Context, track: Track, state: None, report: Report) -> None:
    if track.status == BEACON_ACTIVE:
        # Its first position is news, if the text came before it.
        note_finding(context, track, KIND, CRITICAL, track.time, 0 if np.isnan(track.lat) else 1)


def _words(event: Event, seen: None, setting: Setting) -> Wording:
    where = "with no position yet" if np.isnan(event.lat) else f"at {event.lat:.4f}, {event.lon:.4f}"
    return Wording(f"is active {where}", [observed("beacon", "active", "silent, or on test")])


BEHAVIOUR = Behaviour(
    "distress",
    KIND,
    "A SART, man-overboard beacon or EPIRB is active, and not on test. Critical",
    words=_words,
    on_beacon=_on_beacon,
)
