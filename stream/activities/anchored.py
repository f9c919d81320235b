"""A stay at anchor."""

from typing import Any

from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import u2
from wakeline.models.chart import marks
from wakeline.models.chart.sites import site_at, site_name
from wakeline.models.sea.port_names import place_at
from wakeline.stream.core.activity import Activity, closer, switch
from wakeline.stream.core.behaviour import Setting
from wakeline.stream.core.conduct import ActivitySpan, Rest
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import Report

_CODE = 1


class Anchored(ActivitySpan):
    arrival_seen: bool
    site: u2


_set_open = switch(_CODE, Anchored)


@compiled
def _on_fix(context: Context, track: Track, stay: Anchored, report: Report) -> None:
    lying = track.lying
    if lying.how == Rest.AT_ANCHOR:
        if not stay.open:
            stay.start, stay.lat, stay.lon, stay.arrival_seen = lying.since, lying.lat, lying.lon, lying.arrival_seen
            stay.site = site_at(context.chart, marks.ANCHORAGE, stay.lat, stay.lon)
        stay.end = track.time
    elif stay.open and lying.how == Rest.AT_BERTH:  # which shows only some time after she has made fast
        stay.end = min(stay.end, lying.since)
    _set_open(context, track, stay, lying.how == Rest.AT_ANCHOR)


def _details(stay: Anchored, setting: Setting) -> dict[str, Any]:
    facts = {"site": site_name("anchorage", stay.site), "start_seen": stay.arrival_seen}
    return place_at(stay.lat, stay.lon, in_roads=True) | facts


ACTIVITY = Activity("anchored", _CODE, Anchored, _details, _on_fix, closer(_set_open), state=Anchored)
