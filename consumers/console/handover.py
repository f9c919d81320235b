"""The page that one watch prints for the next."""

import time
from collections import deque
from datetime import UTC, datetime
from importlib.resources import files
from typing import Annotated, Any

import jinja2
from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse

from wakeline.base.text import iso_seconds
from wakeline.consumers.console.state import ConsoleState
from wakeline.consumers.results.wording import position_text
from wakeline.consumers.store.activities import ActivitySearch
from wakeline.consumers.store.history import Search

_MOST_ROWS = 500  # of each table


def _clock(moment: float | str) -> str:
    return f"{datetime.fromtimestamp(iso_seconds(moment) if isinstance(moment, str) else moment, UTC):%d %b %H:%M}"


def _movements(console: ConsoleState, since: float) -> list[dict[str, Any]]:
    """Those that became known since then, so that none falls between two hand-overs.

    A vessel that was already in port when first heard has not arrived.
    """
    opened = console.activities.search(ActivitySearch("port-call", opened_since=since, limit=20 * _MOST_ROWS))
    closed = console.activities.search(ActivitySearch("port-call", closed_since=since, limit=20 * _MOST_ROWS))
    arrivals = [call | {"what": "Arrived", "time": call["start"]} for call in opened if call.get("start_seen")]
    departures = [call | {"what": "Left", "time": call["end"]} for call in closed]
    return sorted(arrivals + departures, key=lambda each: iso_seconds(each["time"]))


def _as_handed_over(console: ConsoleState, alert: dict[str, Any]) -> dict[str, Any]:
    """With its whole log, and the last position that it had."""
    events = (console.history.episode(alert["episode"]) or {}).get("events", [])
    placed = [event for event in events if event["data"]["position"]["lat"] is not None]
    alert |= {
        "log": console.verdicts.of(alert["episode"]),
        "position": (placed[-1]["data"] if placed else alert)["position"],
    }
    heard = events and events[-1]["data"].get("not_heard_since")
    return alert | {"placed": heard or (placed and placed[-1] is not events[-1] and placed[-1]["time"])}


def _open_alerts(console: ConsoleState) -> list[dict[str, Any]]:
    """What is going on, and what is over but has not been dealt with."""
    going_on, waiting = (
        console.history.search(Search(state=state, severity="warning", limit=_MOST_ROWS + 1))
        for state in ("active", "waiting")
    )
    alerts = going_on + [alert for alert in waiting if alert["cleared"]]
    alerts.sort(key=lambda alert: alert["found"], reverse=True)
    alerts.sort(key=lambda alert: alert["severity"] != "critical")
    return [_as_handed_over(console, alert) for alert in alerts[: _MOST_ROWS + 1]]


def _render(console: ConsoleState, hours: float) -> str:
    now = time.time()
    # In a replay, or after the feeds have died, what happened at sea is by an earlier clock than the operators'.
    sea_now = min(now, console.picture.now or now)
    since, sea_since = now - hours * 3600, sea_now - hours * 3600
    pages = jinja2.Environment(autoescape=True, trim_blocks=True)
    pages.filters |= {"clock": _clock, "position": position_text}
    return pages.from_string(files(__package__).joinpath("handover.html.j2").read_text("utf-8")).render(
        {"hours": hours, "now": now, "since": since, "sea_now": sea_now, "sea_since": sea_since, "most": _MOST_ROWS},
        trouble=console.trouble,
        alerts=_open_alerts(console),
        verdicts=list(deque(console.verdicts.since(since), _MOST_ROWS + 1)),
        changes=[each for each in console.changes.latest(since, None, 20 * _MOST_ROWS) if not each["episode"]][::-1],
        silences=console.silences.in_force(),
        movements=_movements(console, sea_since),
        sightings=sorted(
            console.history.found(Search(kind="watch-list", since=sea_since)), key=lambda each: each["found"]
        ),
        outages=console.outages.since(since, console.status["feeds"], now),
    )


def handover_routes(console: ConsoleState) -> APIRouter:
    routes = APIRouter(tags=["reports"])

    @routes.get("/handover", response_class=HTMLResponse)
    def get_handover(hours: Annotated[float, Query(gt=0, le=7 * 24)] = 8) -> str:
        """Open alerts, and the shift's verdicts, changes, arrivals, departures, watch-list sightings and outages."""
        return _render(console, hours)

    return routes
