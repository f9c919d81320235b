"""All that the page needs to show its queue, in one answer."""

from dataclasses import replace
from typing import Any

from wakeline.consumers.store.history import History, Search
from wakeline.consumers.store.silences import Silences

_MOST_RINGED, _MOST_CRITICAL = 500, 50


def queue_of(history: History, search: Search, limit: int) -> dict[str, Any]:
    alerts, silences = history.search(replace(search, limit=limit + 1)), Silences(history).in_force()
    active = history.search(Search(state="active", severity="warning", limit=_MOST_RINGED))
    ringed = [alert for alert in active if not alert["silenced"] and alert["verdict"] != "false"]
    hides_silenced = bool(silences) and search.state in ("unsilenced", "waiting")
    return {
        "alerts": alerts[:limit],
        "more": len(alerts) > limit,
        "notes_hidden": search.severity != "info"
        and bool(history.search(replace(search, severity="info", gravest="info", limit=1))),
        "silenced_hidden": hides_silenced and history.has_silenced(search),
        "silences": silences,
        # These three are the same whatever the filters.
        "critical": history.search(Search(state="waiting", severity="critical", limit=_MOST_CRITICAL)),
        "ringed": [{name: alert[name] for name in ("episode", "mmsi", "severity")} for alert in ringed],
        "going_on": sum(not alert["verdict"] for alert in ringed),
    }
