"""A ship that lies off at sea, for a berth or for orders: it drifts, and now and then steams back to its place."""

from typing import Any

from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import f8, u1
from wakeline.base.vessel_classes import is_ship
from wakeline.models.chart import marks
from wakeline.models.chart.marks import is_marked
from wakeline.models.sea.port_names import place_at
from wakeline.stream.core.activity import Activity, closer, switch
from wakeline.stream.core.behaviour import Setting
from wakeline.stream.core.conduct import ActivitySpan, Halt, Rest, Wait
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import Report
from wakeline.stream.tracks.arriving import is_arriving, is_gradual
from wakeline.stream.tracks.voyages import LONG_HALT_S, WAITED_S

_CODE = 6


class Waiting(ActivitySpan):
    why: u1
    judged: f8  # the time of the stop that was last judged


_set_open = switch(_CODE, Waiting)


@compiled
def _why(context: Context, track: Track, halt: Halt) -> int:
    voyage, stop = track.voyage, halt.stopped
    if not voyage.held.time:
        return Wait.FIRST_HEARD
    if not is_gradual(voyage.held, stop) or is_marked(context.chart, marks.ONE_WAY, stop.lat, stop.lon):
        return Wait.NONE
    if stop.time != halt.began.time and (track.waiting or halt.adrift_s >= LONG_HALT_S):
        return Wait.AS_BEFORE
    if is_marked(context.chart, marks.SHIPS_WAIT, stop.lat, stop.lon):
        return Wait.WITH_OTHERS
    return Wait.OFF_PORT if is_arriving(context.sea, voyage, stop.lat, stop.lon) else Wait.NONE


@compiled
def _on_fix(context: Context, track: Track, wait: Waiting, report: Report) -> None:
    halt, how = track.voyage.halt, track.lying.how
    if not halt.began.time or how == Rest.AT_BERTH:
        track.waiting = Wait.NONE
    elif how == Rest.AT_ANCHOR:
        track.waiting = Wait.AS_BEFORE
    elif halt.stopped.time != wait.judged:
        track.waiting, wait.judged = _why(context, track, halt), halt.stopped.time
    if not track.waiting or how == Rest.AT_ANCHOR:
        _set_open(context, track, wait, False)
    elif not halt.going.time:
        wait.end = track.time
        if not wait.open and track.drift.how and track.time - halt.stopped.time >= WAITED_S and is_ship(track):
            stop = halt.stopped
            wait.start, wait.lat, wait.lon, wait.why = stop.time, stop.lat, stop.lon, track.waiting
            _set_open(context, track, wait, True)


def _details(wait: Waiting, setting: Setting) -> dict[str, Any]:
    return place_at(wait.lat, wait.lon, in_roads=True) | {"start_seen": wait.why != Wait.FIRST_HEARD}


ACTIVITY = Activity(
    "waiting", _CODE, Waiting, _details, _on_fix, closer(_set_open), state=Waiting, publishes=("waiting",)
)
