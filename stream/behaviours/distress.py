"""A distress beacon that is active. Its alert follows it as it drifts."""

import numpy as np

from wakeline.base.geometry import distance
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f8
from wakeline.stream.alerts.episodes import note_finding, note_update
from wakeline.stream.alerts.kinds import CRITICAL, Event, Kind
from wakeline.stream.alerts.phrases import Wording, measured, observed
from wakeline.stream.core.behaviour import Behaviour, Reset, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.mmsi import BEACON_ACTIVE
from wakeline.stream.log.records import Report

KIND = Kind(code=13)
_MOVED_M = 100.0  # about as far as a person in the water can be seen


class LastTold(Record):
    lat: f8
    lon: f8


@compiled
def _on_beacon(context: Context, track: Track, told: LastTold, report: Report) -> None:
    if track.status == BEACON_ACTIVE:
        moved = not (np.isnan(track.lat) or distance(told.lat, told.lon, track.lat, track.lon) < _MOVED_M)
        raised = note_finding(context, track, KIND, CRITICAL, track.time, 0)
        if raised or (moved and note_update(context, track, KIND, 0)):
            told.lat, told.lon = track.lat, track.lon


def _words(event: Event, seen: None, setting: Setting) -> Wording:
    active = observed("beacon", "active", "silent, or on test")
    if np.isnan(event.lat):
        return Wording("is active with no position yet", [active])
    place = (
        measured("latitude", event.lat, "°N", event.fix_time),
        measured("longitude", event.lon, "°E", event.fix_time),
    )
    return Wording(f"is active at {place[0]['seen']}, {place[1]['seen']}", [active, *place])


BEHAVIOUR = Behaviour(
    "distress",
    KIND,
    "A SART, man-overboard beacon or EPIRB is active, and not on test. Critical, and updated for each 100 m it moves",
    words=_words,
    state=LastTold,
    reset=Reset.WITH_WATCH,
    on_beacon=_on_beacon,
)
