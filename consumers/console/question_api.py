"""The API for an investigator's questions: who was there, whom to inspect, and a case file."""

import json
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.responses import HTMLResponse, JSONResponse

from wakeline.consumers.console import scenes
from wakeline.consumers.console.map_api import Degrees
from wakeline.consumers.console.period import Period
from wakeline.consumers.console.state import ConsoleState
from wakeline.consumers.console.typed import explaining
from wakeline.consumers.console.vessel_api import Mmsi
from wakeline.consumers.questions.areas import area_asked
from wakeline.consumers.questions.case_file import case_file
from wakeline.consumers.questions.presence import presence
from wakeline.consumers.questions.records import Records
from wakeline.consumers.results.sketch import ZoneShapes

_LONGEST_REPLAY_S = 2 * 3600
_STANDS_ALONE = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'; base-uri 'none'"


def question_routes(console: ConsoleState) -> APIRouter:
    routes, records = (
        APIRouter(prefix="/api", tags=["questions"]),
        Records(console.tracks, console.activities, console.history),
    )

    def watched() -> list[int]:
        return [each["mmsi"] for each in console.orders.vessels.all()]

    @routes.get("/presence")
    def list_presence(
        period: Period,
        lat: float | None = None,
        lon: float | None = None,
        radius_m: float = 1000.0,
        area: Annotated[str | None, Query(max_length=20_000, description="A GeoJSON polygon, not a spot")] = None,
    ) -> Response:
        """The vessels that were `heard` there, and then those that could have been there while silent, by `chance`."""
        with explaining():
            return JSONResponse(presence(console.tracks, area_asked(lat, lon, radius_m, area), *period))

    @routes.get("/traffic")
    def get_traffic(
        period: Period, west: Degrees = -180, south: Degrees = -90, east: Degrees = 180, north: Degrees = 90
    ) -> Response:
        """To replay up to two hours: the `vessels` nearest the box's middle, and how many were `left_out`."""
        if period.since is None or period.until is None or period.until - period.since > _LONGEST_REPLAY_S + 60:
            raise HTTPException(422, "Give since and until, at most two hours apart.")
        return JSONResponse(scenes.traffic_in(console.tracks, (west, south, east, north), period.since, period.until))

    @routes.get("/risk")
    def list_risks(period: Period, limit: Annotated[int, Query(ge=1, le=100_000)] = 200) -> Response:
        """Whom to inspect: the vessels with points for the period, the highest `risk` first, with the `reasons`."""
        return JSONResponse(records.ranking(period.since, period.until, watched())[:limit])

    @routes.get("/vessels/{mmsi}/case", response_class=HTMLResponse)
    def get_case_file(mmsi: Mmsi, period: Period) -> Response:
        """A printable page that needs no other file."""
        if not console.tracks.vessel(mmsi):
            raise HTTPException(404, "That vessel has not been heard lately.")
        drawn = json.loads(console.layers)["zones"]["features"]
        zones = ZoneShapes([zone["properties"]["name"] for zone in drawn], [zone["geometry"] for zone in drawn])
        page = case_file(records, mmsi, period.since, period.until, zones, watched())
        return HTMLResponse(page, headers={"Content-Security-Policy": _STANDS_ALONE})

    return routes
