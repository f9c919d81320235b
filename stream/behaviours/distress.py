"""A distress beacon that is active, or a vessel that has sent a MAYDAY as text. Its alert follows it as it drifts."""

import numpy as np

from wakeline.base.geometry import distance
from wakeline.base.seamanship import NO_STATUS
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import copy_record
from wakeline.base.toolkit.records import Record, f8, u4
from wakeline.stream.alerts.findings import cancel, evidence_getter, find, has_findings, sustain
from wakeline.stream.alerts.kinds import Event, Kind, Severity
from wakeline.stream.alerts.phrases import Wording, clock_text, observed, place_words
from wakeline.stream.core.behaviour import Behaviour, Reset, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.mmsi import BEACON_ACTIVE
from wakeline.stream.log.records import Report, RowKind
from wakeline.stream.log.texts import Text, copy_whole_text, text_digest, text_in

KIND = Kind(code=13, gravity=90, stands=True, spoken=True, follows=True)
_MOVED_M = 100.0  # by judgement: about as far as a person in the water can be seen
_SHIP_MOVED_M = 1852.0  # by judgement: a vessel is seen from farther
_CALL_STANDS_S = 6 * 3600.0  # by judgement: few calls are cancelled by text, and by then help has come


class Call(Text):
    time: f8  # 0 if there is none


class LastAnnounced(Record):
    lat: f8
    lon: f8
    moves: u4  # and new calls
    call: Call
    cancelled: f8


_evidence = evidence_getter(Call)


@compiled
def _follow(context: Context, track: Track, last: LastAnnounced, since: float, moved_m: float) -> None:
    if not (np.isnan(track.lat) or distance(last.lat, last.lon, track.lat, track.lon) < moved_m):
        last.lat, last.lon, last.moves = track.lat, track.lon, last.moves + 1
    found = find(context, KIND, Severity.CRITICAL, since)
    found.measure, found.step = last.moves, 1
    copy_record(_evidence(found), last.call)


@compiled
def _hear_text(context: Context, last: LastAnnounced, report: Report) -> None:
    """A copy that comes late, through another receiver, undoes nothing."""
    if report.time < max(last.call.time, last.cancelled):
        return
    if report.kind == RowKind.MAYDAY:
        last.moves += text_digest(report) != text_digest(last.call)
        copy_whole_text(last.call, report)
        last.call.time = report.time
    else:
        last.call.time, last.cancelled = 0, report.time
        cancel(context, KIND)


@compiled
def _on_word(context: Context, track: Track, last: LastAnnounced, report: Report) -> None:
    if report.kind == RowKind.BEACON:
        if report.status == BEACON_ACTIVE:
            _follow(context, track, last, track.time, _MOVED_M)
        elif report.status == NO_STATUS:  # only a test says that there is no emergency
            sustain(context, KIND)
        return
    if report.kind == RowKind.MAYDAY or report.kind == RowKind.CANCELLATION:
        _hear_text(context, last, report)
    # Few vessels have findings, and so most are spared fetching this state.
    if (report.kind == RowKind.MAYDAY or has_findings(context)) and report.time - last.call.time <= _CALL_STANDS_S:
        _follow(context, track, last, last.call.time, _SHIP_MOVED_M)


def _words(event: Event, call: Call, setting: Setting) -> Wording:
    where, place = ("", []) if np.isnan(event.lat) else place_words(event.lat, event.lon, event.fix_time)
    if not call.time:
        active = observed("beacon", "active", "silent, or on test")
        return Wording(f"is active at {where}" if place else "is active with no position yet", [active, *place])
    text = text_in(call.name, call.call_sign, call.destination)
    whereabouts = f"it was at {where} at {clock_text(event.fix_time)}" if place else "it has given no position"
    return Wording(
        f'sent "{text}" at {clock_text(call.time)}; {whereabouts}', [observed("safety text", text, "none"), *place]
    )


BEHAVIOUR = Behaviour(
    "distress",
    KIND,
    "A SART, man-overboard beacon or EPIRB is active and not on test, or a vessel sends [its own "
    "MAYDAY](feeds.md#safety-texts). Critical. Updated when a beacon moves 100 m, or a vessel 1 "
    "NM",
    standing="signalling distress",
    words=_words,
    evidence=Call,
    state=LastAnnounced,
    reset=Reset.NEVER,
    on_word=_on_word,
)
