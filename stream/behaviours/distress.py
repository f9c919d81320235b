"""A distress beacon that is active. Its alert follows it as it drifts."""

import numpy as np

from wakeline.base.geometry import distance
from wakeline.base.seamanship import NO_STATUS
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f8, u4
from wakeline.stream.alerts.findings import find, sustain
from wakeline.stream.alerts.kinds import CRITICAL, Event, Kind
from wakeline.stream.alerts.phrases import Wording, measured, observed
from wakeline.stream.core.behaviour import Behaviour, Reset, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.mmsi import BEACON_ACTIVE
from wakeline.stream.log.records import BEACON, Report

KIND = Kind(code=13, gravity=90, stands=True, spoken=True, follows=True)
_MOVED_M = 100.0  # by judgement: about as far as a person in the water can be seen


class LastTold(Record):
    lat: f8
    lon: f8
    moves: u4


@compiled
def _on_word(context: Context, track: Track, told: LastTold, report: Report) -> None:
    if report.kind == BEACON and report.status == BEACON_ACTIVE:
        if not (np.isnan(track.lat) or distance(told.lat, told.lon, track.lat, track.lon) < _MOVED_M):
            told.lat, told.lon, told.moves = track.lat, track.lon, told.moves + 1
        found = find(context, KIND, CRITICAL, track.time)
        found.measure, found.step = told.moves, 1
    elif report.kind == BEACON and report.status == NO_STATUS:  # only a test says that there is no emergency
        sustain(context, KIND)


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
    standing="active",
    words=_words,
    state=LastTold,
    reset=Reset.NEVER,
    on_word=_on_word,
)
