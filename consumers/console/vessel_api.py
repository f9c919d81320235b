"""The API for finding and following a vessel."""

import time
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Path, Query, Response
from fastapi.responses import JSONResponse

from wakeline.base.text import iso_seconds, iso_time, name_text
from wakeline.consumers.console import scenes
from wakeline.consumers.console.access import Who
from wakeline.consumers.console.period import Period
from wakeline.consumers.console.state import ConsoleState
from wakeline.consumers.console.typed import Body, Note, Operator, explaining

Mmsi = Annotated[int, Path(ge=0, lt=2**32)]
_MOST_DRAWN = 4000


class Listing(Body):
    note: Note | None = None
    operator: Operator | None = None


def vessel_routes(console: ConsoleState) -> APIRouter:
    routes, tracks = APIRouter(prefix="/api", tags=["vessels"]), console.tracks

    def known(mmsi: int) -> dict[str, Any]:
        if not (vessel := tracks.vessel(mmsi)):
            raise HTTPException(404, "That vessel has not been heard lately.")
        return vessel

    def bounds(period: Period) -> tuple[float, float]:
        return period.since or 0, 2**32 if period.until is None else period.until

    def put(mmsi: int, facts: dict[str, Any] | None, operator: str | None) -> None:
        if shown := facts or console.orders.vessels.get(mmsi):
            with explaining():
                console.orders.vessels.put(mmsi, facts)
            vessel = f"{shown.get('name') or ''} MMSI {mmsi}{': ' * bool(shown['note'])}{shown['note']}".strip()
            console.changes.add(operator, "watch list", "added" if facts else "taken off", vessel)

    @routes.get("/search")
    def search_vessels(
        q: Annotated[str, Query(max_length=100, description="Part of a name, MMSI, IMO number or call sign")] = "",
        limit: Annotated[int, Query(ge=1, le=500)] = 20,
    ) -> list[dict[str, Any]]:
        """Vessels, with or without alerts, and what each last reported."""
        return tracks.search(q, limit)

    @routes.get("/vessels/{mmsi}")
    def get_vessel(mmsi: Mmsi) -> Response:
        """What it last reported, those nearby then, and its scored `points`: time, lat, lon, speed, score and bits."""
        scored = console.picture.vessel(mmsi) or {}
        vessel = (tracks.vessel(mmsi) or scored) if scored else known(mmsi)
        nearby = scenes.nearby(tracks, mmsi, vessel, iso_seconds(vessel["time"]))
        return JSONResponse(scored | vessel | console.picture.track(mmsi) | {"nearby": nearby})

    @routes.get("/vessels/{mmsi}/alerts")
    def list_vessel_alerts(mmsi: Mmsi, limit: Annotated[int, Query(ge=1, le=5000)] = 50) -> Response:
        """The latest first, with those in which it is the other ship."""
        return JSONResponse(console.history.involving(mmsi, limit))

    @routes.get("/vessels/{mmsi}/track")
    def get_track(mmsi: Mmsi, period: Period) -> Response:
        """For drawing: up to 4,000 `points` of time, latitude, longitude, speed and course, being one in `every`.

        Fixes that are in doubt are apart, in `rivals`.
        """
        points, rivals = tracks.points(mmsi, *bounds(period)), scenes.rival_tracks(tracks, mmsi, *bounds(period))
        every = 1 + len(points) // _MOST_DRAWN
        return JSONResponse({"points": scenes.point_lists(points[::-every][::-1]), "every": every, "rivals": rivals})

    @routes.get("/vessels/{mmsi}/track.geojson")
    def export_track(mmsi: Mmsi, period: Period) -> Response:
        """Its reported positions, as lines."""
        lines = scenes.track_geojson(
            known(mmsi), tracks.points(mmsi, *bounds(period)), tracks.rivals(mmsi, *bounds(period))
        )
        return JSONResponse(lines, media_type="application/geo+json")

    @routes.get("/watch-list")
    def list_added() -> list[dict[str, Any]]:
        """The vessels that were put on the watch list from the console."""
        return console.orders.vessels.all()

    @routes.put("/watch-list/{mmsi}", status_code=204)
    def add_to_watch_list(mmsi: Annotated[int, Path(gt=0, lt=10**9)], body: Listing, who: Who) -> None:
        name, note = (tracks.vessel(mmsi) or {}).get("name"), name_text((body.note or "").encode())
        operator = who.signature(body.operator)
        put(mmsi, {"name": name, "note": note, "operator": operator, "time": iso_time(round(time.time()))}, operator)

    @routes.delete("/watch-list/{mmsi}", status_code=204)
    def take_off_watch_list(mmsi: Mmsi, who: Who, operator: Operator = "") -> None:
        put(mmsi, None, who.signature(operator))

    return routes
