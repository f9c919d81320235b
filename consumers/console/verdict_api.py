"""The API for what officers say of alerts: verdicts, comments and silences, and the log of it all."""

import json
from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Path, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import Field

from wakeline.consumers.console.access import Who
from wakeline.consumers.console.alert_api import known_episode
from wakeline.consumers.console.period import Period
from wakeline.consumers.console.state import ConsoleState
from wakeline.consumers.console.typed import Body, Comment, Kind, Operator
from wakeline.consumers.store.verdicts import OutdatedError, Said

Judgement = Literal["acknowledged", "confirmed", "false"]


class _Saying(Body):
    operator: Operator | None = None
    key: str | None = Field(None, max_length=60, description="Give the same in a retry, and the comment is logged once")


class Verdict(_Saying):
    verdict: Judgement | None
    comment: Comment | None = None
    findings: int | None = Field(None, description="The episode's, as it was read. If it has more by now, 409")
    over: list[Judgement | None] | None = Field(None, description="The verdicts that it may replace. Of another, 409")


class Remark(_Saying):
    comment: Comment = Field(min_length=1)


class Silence(Body):
    mmsi: int | None = Field(None, gt=0, lt=2**30)
    kind: Kind | None = None
    minutes: float = Field(gt=0, le=30 * 24 * 60)
    critical: bool | None = Field(
        None, description="Whether it hides critical alerts. By default those of its `kind`, or such as stand now"
    )
    operator: Operator | None = None


def _silence_text(silence: dict[str, Any]) -> str:
    vessel = f"{silence['name'] or ''} MMSI {silence['mmsi']}".strip() if silence["mmsi"] else "any vessel"
    return f"{silence['kind'] or 'alerts'} of {vessel}, until {silence['until']}"


def verdict_routes(console: ConsoleState) -> APIRouter:
    routes = APIRouter(prefix="/api", tags=["verdicts"])

    def silences() -> dict[int, dict[str, Any]]:
        return {each["id"]: each for each in console.silences.in_force()}

    @routes.put("/alerts/{episode}/verdict", status_code=204)
    def set_verdict(episode: str, body: Verdict, who: Who) -> None:
        """Acknowledge or confirm an episode, mark it as false, or with null put it back in the queue."""
        said = Said(body.verdict or "reopened", body.comment or None, who.signature(body.operator), body.key)
        try:
            track = console.track_of(known_episode(console, episode))
            console.verdicts.add(episode, said, body.findings, track, body.over)
        except OutdatedError as error:
            raise HTTPException(409, str(error)) from None

    @routes.post("/alerts/{episode}/comments", status_code=204)
    def add_comment(episode: str, body: Remark, who: Who) -> None:
        """Add to its log, and leave its verdict as it is."""
        said = Said("comment", body.comment, who.signature(body.operator), body.key)
        console.verdicts.add(known_episode(console, episode)["episode"], said)

    @routes.get("/verdicts.jsonl", response_class=Response)
    def export_verdicts() -> Response:
        """The whole log. Each line has the alert as the operator saw it and, for a verdict, the track."""
        lines = (json.dumps(said) + "\n" for said in console.verdicts.since(0, with_tracks=True))
        return StreamingResponse(lines, media_type="application/jsonl")

    @routes.get("/verdicts/by-kind")
    def count_verdicts(period: Period) -> list[dict[str, Any]]:
        """Of warnings and critical alerts. `confirmed_share` is of those that were confirmed or marked false."""
        return console.verdicts.by_kind(*period)

    @routes.get("/log")
    def get_log(period: Period, limit: Annotated[int, Query(ge=1, le=5000)] = 200) -> list[dict[str, Any]]:
        """Who gave each verdict, and who changed each silence, routine, rule, listing and account. The latest first."""
        return console.changes.latest(period.since, period.until, limit)

    @routes.get("/silences")
    def list_silences() -> list[dict[str, Any]]:
        return console.silences.in_force()

    @routes.post("/silences", status_code=201)
    def add_silence(body: Silence, who: Who) -> dict[str, int]:
        """Keep a vessel's or a kind's alerts out of the queue and the outputs for a time. They are still stored."""
        if body.mmsi is None and body.kind is None:
            raise HTTPException(422, "A silence needs an mmsi, a kind, or both.")
        before, name = silences(), who.signature(body.operator)
        number = console.silences.add(body.mmsi, body.kind, body.minutes * 60, name, body.critical)
        if number not in before and (made := silences().get(number)):
            console.changes.add(name, "silence", "made", _silence_text(made))
        return {"id": number}

    @routes.delete("/silences/{number}", status_code=204)
    def end_silence(number: Annotated[int, Path(ge=0, lt=2**62)], who: Who, operator: Operator = "") -> None:
        if not (silence := silences().get(number)) or not console.silences.end(number):
            raise HTTPException(404, "There is no such silence.")
        console.changes.add(who.signature(operator), "silence", "ended", _silence_text(silence))

    return routes
