"""The API for detections by radar or satellite."""

import threading
from collections import Counter
from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from kafka.errors import KafkaError
from pydantic import Field, TypeAdapter, ValidationError

from wakeline.base.errors import WakelineError
from wakeline.base.text import iso_seconds, seconds_of
from wakeline.base.toolkit.arrays import Table
from wakeline.consumers.console.period import Period
from wakeline.consumers.console.state import ConsoleState
from wakeline.consumers.console.typed import Body, explaining
from wakeline.consumers.questions.areas import Area
from wakeline.consumers.questions.detection_alerts import detection_alerts
from wakeline.consumers.questions.detections import match_detections
from wakeline.consumers.questions.matching import LOOK_S
from wakeline.consumers.store.detections import keep_detections, kept_detections
from wakeline.stream.behaviours.detected import DETECTION, MOST_DETECTIONS

ReadCsv = Callable[[bytes], Table]
Metres = Annotated[float, Field(gt=0, le=100_000)]


class Detection(Body):
    time: datetime
    lat: Annotated[float, Field(ge=-90, le=90)]
    lon: Annotated[float, Field(ge=-180, le=180)]
    length: Metres | None = None
    accuracy_m: Metres | None = None


Detections = Annotated[list[Detection], Field(max_length=MOST_DETECTIONS)]


class Image(Body):
    detections: Detections = Field(default_factory=list)
    csv: str | None = Field(default=None, max_length=2**31)  # the text of a table, in place of the list
    footprint: dict[str, Any] | None = None


_LIST = TypeAdapter(Detections)


def _image_in(body: bytes) -> Image:
    try:
        return (
            Image(detections=_LIST.validate_json(body))
            if body.lstrip()[:1] == b"["
            else Image.model_validate_json(body)
        )
    except ValidationError as error:
        raise RequestValidationError(error.errors(include_input=False, include_context=False)[:10]) from None


def _table(image: Image, read_csv: ReadCsv) -> Table:
    if image.csv is not None and image.detections:
        raise WakelineError("give either detections or csv")
    rows = [(seconds_of(each.time), each.lat, each.lon, each.length, each.accuracy_m) for each in image.detections]
    return np.array(rows, DETECTION) if image.csv is None else read_csv(image.csv.encode())


def detection_routes(console: ConsoleState, read_csv: ReadCsv) -> APIRouter:
    """Images are matched one at a time, since each one's alerts depend on the detections stored before it."""
    routes, tracks, in_turn = APIRouter(prefix="/api", tags=["questions"]), console.tracks, threading.Lock()

    def lately_dark(before: float) -> Table:
        rows = kept_detections(tracks, before - LOOK_S, before, True, MOST_DETECTIONS)
        latest = {
            (row["lat"], row["lon"]): iso_seconds(row["time"]) for row in reversed(rows) if row["reception"] == "good"
        }
        return np.array([(time, *place, np.nan, np.nan) for place, time in latest.items()], DETECTION)

    def match(body: bytes, is_json: bool) -> list[dict[str, Any]]:
        with explaining(), in_turn:
            image = _image_in(body) if is_json else None
            table = _table(image, read_csv) if image else read_csv(body)
            footprint = Area.of(image.footprint) if image and image.footprint is not None else None
            earlier = [lately_dark(float(table["time"].min()))] if len(table) else []
            found = match_detections(tracks, table, footprint, earlier)
            try:
                console.raise_alerts(detection_alerts(found, console.orders.joined_to(console.policy), Counter()))
            except KafkaError as error:
                raise HTTPException(503, "Kafka cannot be reached. Send the detections again.") from error
            keep_detections(tracks, found.rows)
            return found.rows

    @routes.post("/detections")
    async def add_detections(request: Request) -> Response:
        """Takes CSV; or JSON, as a list or as `detections` with a `footprint`. Each has `time`, `lat` and `lon`, and
        perhaps `length` and `accuracy_m`. Gives them back in order, with `mmsi` null for a dark vessel."""
        body = await request.body()
        return JSONResponse(await run_in_threadpool(match, body, body.lstrip()[:1] in (b"[", b"{")))

    @routes.get("/detections")
    def list_detections(
        period: Period, dark: bool | None = None, limit: Annotated[int, Query(ge=1, le=MOST_DETECTIONS)] = 200
    ) -> Response:
        """Those that were given, the latest first."""
        return JSONResponse(kept_detections(tracks, period.since or 0, period.until or 2**32, dark, limit))

    return routes
