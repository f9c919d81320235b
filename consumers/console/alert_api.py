"""The API for reading alerts, and the live stream."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import replace
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Header, HTTPException, Query, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse

from wakeline.consumers.console import exports, scenes
from wakeline.consumers.console.period import Period
from wakeline.consumers.console.queue import queue_of
from wakeline.consumers.console.state import ConsoleState
from wakeline.consumers.console.typed import Kind
from wakeline.consumers.store.history import Search, State
from wakeline.stream.alerts.kinds import SEVERITIES
from wakeline.stream.alerts.schema import SCHEMA

Severity = Literal[SEVERITIES]  # type: ignore[valid-type]
_STATUS_S = 2.0
_MOST_SOUGHT = 500  # vessels


def known_episode(console: ConsoleState, episode: str) -> dict[str, Any]:
    if not (found := console.history.episode(episode)):
        raise HTTPException(404, "There is no such alert.")
    return found


async def _stream(
    console: ConsoleState, request: Request, sequence: int, closing: Callable[[], bool]
) -> AsyncIterator[str]:
    revision, sent_at = None, 0.0
    while not closing():
        has_news = revision != console.history.revision or time.monotonic() - sent_at >= _STATUS_S
        if has_news and await request.state.refusal():  # signed out, or the token is revoked
            return
        if revision != console.history.revision:
            revision = console.history.revision
            while events := console.history.events_after(sequence):
                sequence = events[-1]["sequence"]
                yield "".join(f"id: {event['sequence']}\nevent: alert\ndata: {event['body']}\n\n" for event in events)
            yield "event: change\ndata: {}\n\n"
        if time.monotonic() - sent_at >= _STATUS_S:
            sent_at = time.monotonic()
            yield f"retry: 1000\nevent: status\ndata: {json.dumps(console.full_status())}\n\n"
        await asyncio.sleep(0.1)


def alert_routes(console: ConsoleState, closing: Callable[[], bool]) -> APIRouter:
    routes, history = APIRouter(prefix="/api", tags=["alerts"]), console.history

    def searched(
        period: Period,
        q: Annotated[str, Query(max_length=100, description="Part of a name, MMSI, IMO number or call sign")] = "",
        kind: Kind | None = None,
        severity: Annotated[Severity, Query(description="The least severity")] = "info",
        state: State = "all",
    ) -> Search:
        mmsis = [vessel["mmsi"] for vessel in console.tracks.search(q, _MOST_SOUGHT)]
        return Search(q, kind, severity, state, period.since, period.until, mmsis=mmsis)

    @routes.get("/queue")
    def get_queue(
        search: Annotated[Search, Depends(searched)], limit: Annotated[int, Query(ge=1, le=5000)] = 200
    ) -> Response:
        """For the page: the episodes, what the filters hide, the silences, and the critical alerts that wait."""
        return JSONResponse(queue_of(history, search, limit))

    @routes.get("/alerts")
    def list_alerts(
        search: Annotated[Search, Depends(searched)],
        limit: Annotated[int, Query(ge=1, le=5000)] = 200,
        offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
    ) -> list[dict[str, Any]]:
        """Episodes, worst first: each is its latest alert's `data`, with its times and verdict."""
        return history.search(replace(search, limit=limit, offset=offset))

    @routes.get("/alerts.csv", response_class=Response)
    def export_csv(search: Annotated[Search, Depends(searched)]) -> Response:
        download = {"Content-Disposition": 'attachment; filename="alerts.csv"'}
        return StreamingResponse(
            exports.as_csv(history.found(search), console.verdicts), headers=download, media_type="text/csv"
        )

    @routes.get("/alerts.geojson")
    def export_geojson(search: Annotated[Search, Depends(searched)]) -> Response:
        return StreamingResponse(
            exports.as_geojson(history.found(search), console.verdicts), media_type="application/geo+json"
        )

    @routes.get("/alert.schema.json")
    def alert_schema() -> Response:
        """The JSON Schema of an alert."""
        return JSONResponse(SCHEMA)

    @routes.get("/alerts/{episode}")
    def get_alert(episode: str) -> Response:
        """One episode, with its events, its log, the vessel's track around it, the other ship and those nearby."""
        found = known_episode(console, episode)
        found |= console.track_of(found) | {"log": console.verdicts.of(episode)}
        return JSONResponse(found | scenes.scene_of(console.tracks, found, found["points"]))

    @routes.get("/alerts/{episode}/replay")
    def get_replay(episode: str) -> Response:
        """The vessels around its latest finding, each with `points` of time, lat, lon, speed and course."""
        return JSONResponse(scenes.replay_of(console.tracks, known_episode(console, episode)))

    @routes.get("/refused")
    def list_refused(limit: Annotated[int, Query(ge=1, le=5000)] = 200) -> list[dict[str, Any]]:
        """The alerts that an output has refused, which are set aside."""
        return [{"output": each.name} | event for each in console.forwarders for event in each.outbox.refused(limit)]

    @routes.post("/refused/send")
    def send_refused() -> dict[str, int]:
        """Send them again, each with the later events of its episode."""
        return {"queued": sum(each.outbox.send_again() for each in console.forwarders)}

    @routes.get("/events", response_class=StreamingResponse)
    def stream_events(
        request: Request, last_event_id: Annotated[int | None, Header(ge=0, lt=2**62)] = None
    ) -> StreamingResponse:
        """Server-sent events: `alert` (a CloudEvent), `change` (the queue has changed) and `status`."""
        # An id from another console's history may lie beyond the end of this one.
        start = min(history.last_sequence(), 2**62 if last_event_id is None else last_event_id)
        return StreamingResponse(
            _stream(console, request, start, closing),
            media_type="text/event-stream",
            headers={"Cache-Control": "no-store"},
        )

    return routes
