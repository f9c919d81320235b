"""The API for alerts, verdicts, silences and the live stream."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import replace
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Header, HTTPException, Path, Query, Response
from fastapi.responses import JSONResponse, StreamingResponse
from pydantic import BaseModel, Field

from wakeline.consumers.console import exports, scenes
from wakeline.consumers.console.period import Period
from wakeline.consumers.console.queue import queue_of
from wakeline.consumers.console.state import ConsoleState
from wakeline.consumers.console.typed import Comment, Operator
from wakeline.consumers.store.history import Search, State
from wakeline.consumers.store.verdicts import OutdatedError, Said
from wakeline.stream.alerts.kinds import SEVERITIES
from wakeline.stream.alerts.schema import SCHEMA
from wakeline.stream.behaviours.registry import KINDS

Kind = Literal[KINDS]  # type: ignore[valid-type]
Severity = Literal[SEVERITIES]  # type: ignore[valid-type]
_STATUS_S = 2.0


class Verdict(BaseModel):
    verdict: Literal["acknowledged", "confirmed", "false"] | None
    comment: Comment | None = None
    operator: Operator | None = None
    findings: int | None = Field(None, description="The episode's, as it was read. If it has more by now, 409")


class Remark(BaseModel):
    comment: Comment = Field(min_length=1)
    operator: Operator | None = None


class Silence(BaseModel):
    mmsi: int | None = Field(None, gt=0, lt=2**30)
    kind: Kind | None = None
    minutes: float = Field(gt=0, le=30 * 24 * 60)
    operator: Operator | None = None


def _search(
    period: Period,
    q: Annotated[str, Query(max_length=100, description="Part of a name or an MMSI")] = "",
    kind: Kind | None = None,
    severity: Annotated[Severity, Query(description="The least severity")] = "info",
    state: State = "all",
) -> Search:
    return Search(q, kind, severity, state, period.since, period.until)


Searched = Annotated[Search, Depends(_search)]


async def _stream(console: ConsoleState, sequence: int, closing: Callable[[], bool]) -> AsyncIterator[str]:
    revision, told = None, 0.0
    while not closing():
        if revision != console.history.revision:
            revision = console.history.revision
            while events := console.history.events_after(sequence):
                sequence = events[-1]["sequence"]
                yield "".join(f"id: {event['sequence']}\nevent: alert\ndata: {event['body']}\n\n" for event in events)
            yield "event: change\ndata: {}\n\n"
        if time.monotonic() - told >= _STATUS_S:
            told = time.monotonic()
            yield f"retry: 1000\nevent: status\ndata: {json.dumps(console.full_status())}\n\n"
        await asyncio.sleep(0.1)


def alert_routes(console: ConsoleState, closing: Callable[[], bool]) -> APIRouter:
    routes, history = APIRouter(prefix="/api", tags=["alerts"]), console.history

    def known(episode: str) -> dict[str, Any]:
        if not (found := history.episode(episode)):
            raise HTTPException(404, "There is no such alert.")
        return found

    @routes.get("/queue")
    def get_queue(search: Searched, limit: Annotated[int, Query(ge=1, le=5000)] = 200) -> Response:
        """For the page: the episodes, what the filters hide, the silences, and the critical alerts that wait."""
        return JSONResponse(queue_of(history, search, limit))

    @routes.get("/alerts")
    def list_alerts(
        search: Searched,
        limit: Annotated[int, Query(ge=1, le=5000)] = 200,
        offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
    ) -> list[dict[str, Any]]:
        """Episodes, worst first: each is its latest alert's `data`, with its times and verdict."""
        return history.search(replace(search, limit=limit, offset=offset))

    @routes.get("/alerts.csv", response_class=Response)
    def export_csv(search: Searched) -> Response:
        download = {"Content-Disposition": 'attachment; filename="alerts.csv"'}
        return StreamingResponse(exports.as_csv(history.found(search)), headers=download, media_type="text/csv")

    @routes.get("/alerts.geojson")
    def export_geojson(search: Searched) -> Response:
        return StreamingResponse(exports.as_geojson(history.found(search)), media_type="application/geo+json")

    @routes.get("/alert.schema.json")
    def alert_schema() -> Response:
        """The JSON Schema of an alert."""
        return JSONResponse(SCHEMA)

    @routes.get("/alerts/{episode}")
    def get_alert(episode: str) -> Response:
        """One episode, with its events, its log, the vessel's track around it, the other ship and those nearby."""
        found = known(episode)
        found |= console.track_of(found) | {"log": console.verdicts.of(episode)}
        return JSONResponse(found | scenes.scene_of(console.tracks, found, found["points"]))

    @routes.get("/alerts/{episode}/replay")
    def get_replay(episode: str) -> Response:
        """The vessels around its latest finding, each with `points` of time, lat, lon, speed and course."""
        return JSONResponse(scenes.replay_of(console.tracks, known(episode)))

    @routes.put("/alerts/{episode}/verdict", status_code=204)
    def set_verdict(episode: str, body: Verdict) -> None:
        """Acknowledge or confirm an episode, mark it as false, or with null put it back in the queue."""
        said = Said(body.verdict or "reopened", body.comment or None, body.operator or None)
        try:
            console.verdicts.add(episode, said, body.findings, console.track_of(known(episode)))
        except OutdatedError:
            raise HTTPException(409, "The alert has a new finding; read it first.") from None

    @routes.post("/alerts/{episode}/comments", status_code=204)
    def add_comment(episode: str, body: Remark) -> None:
        """Add to its log, and leave its verdict as it is."""
        console.verdicts.add(known(episode)["episode"], Said("comment", body.comment, body.operator or None))

    @routes.get("/verdicts.jsonl", response_class=Response)
    def export_verdicts() -> Response:
        """The whole log. Each line has the alert as the operator saw it and, for a verdict, the track."""
        lines = (json.dumps(said) + "\n" for said in console.verdicts.since(0, with_tracks=True))
        return StreamingResponse(lines, media_type="application/jsonl")

    @routes.get("/silences")
    def list_silences() -> list[dict[str, Any]]:
        return history.silences()

    @routes.post("/silences", status_code=201)
    def add_silence(body: Silence) -> dict[str, int]:
        """Keep a vessel's or a kind's alerts out of the queue and the outputs for a time. They are still stored."""
        if body.mmsi is None and body.kind is None:
            raise HTTPException(422, "A silence needs an mmsi, a kind, or both.")
        return {"id": history.silence(body.mmsi, body.kind, body.minutes * 60, body.operator or None)}

    @routes.delete("/silences/{number}", status_code=204)
    def end_silence(number: Annotated[int, Path(ge=0, lt=2**62)]) -> None:
        if not history.end_silence(number):
            raise HTTPException(404, "There is no such silence.")

    @routes.get("/refused")
    def list_refused(limit: Annotated[int, Query(ge=1, le=5000)] = 200) -> list[dict[str, Any]]:
        """The alerts that an output has refused, which are set aside."""
        return [{"output": each.name} | event for each in console.forwarders for event in each.outbox.refused(limit)]

    @routes.post("/refused/send")
    def send_refused() -> dict[str, int]:
        """Send them again, each with the later events of its episode."""
        return {"queued": sum(each.outbox.send_again() for each in console.forwarders)}

    @routes.get("/events", response_class=StreamingResponse)
    def stream_events(last_event_id: Annotated[int | None, Header(ge=0, lt=2**62)] = None) -> StreamingResponse:
        """Server-sent events: `alert` (a CloudEvent), `change` (the queue has changed) and `status`."""
        # An id from another console's history may lie beyond the end of this one.
        start = min(history.last_sequence(), 2**62 if last_event_id is None else last_event_id)
        return StreamingResponse(
            _stream(console, start, closing), media_type="text/event-stream", headers={"Cache-Control": "no-store"}
        )

    return routes
