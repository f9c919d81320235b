"""The API for where vessels will be."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query

from wakeline.consumers.console.arrivals import MOST_HOURS, arrivals, places_named, port_ahead
from wakeline.consumers.console.map_api import Degrees
from wakeline.consumers.console.outlook import moving_vessel, outlook_of, silent_vessels
from wakeline.consumers.console.state import ConsoleState
from wakeline.consumers.console.vessel_api import Mmsi


def forecast_routes(console: ConsoleState) -> APIRouter:
    routes, tracks = APIRouter(prefix="/api", tags=["forecasts"]), console.tracks

    def now() -> float:
        return console.picture.now or tracks.latest()

    @routes.get("/vessels/{mmsi}/forecast")
    def get_forecast(mmsi: Mmsi) -> dict[str, Any]:
        """`points` for three hours from now, each with the radius that holds it nine times in ten; `branches` with
        their chances, if routes fork; and its `arrival`. All are empty if it lies still, or is six hours unheard."""
        if not (known := tracks.vessel(mmsi)):
            raise HTTPException(404, "That vessel has not been heard lately.")
        facts = {"mmsi": mmsi, "heard": known["time"], "reported_eta": known["eta"]}
        if not (vessel := moving_vessel(tracks, mmsi, now())):
            return facts | {"points": [], "branches": [], "arrival": None}
        arrival = port_ahead(console.routes, vessel, now())
        return facts | outlook_of(console.routes, vessel, now()) | {"arrival": arrival}

    @routes.get("/arrivals")
    def list_arrivals(
        place: Annotated[str, Query(max_length=200, description="A zone's name, or a port's name or UN/LOCODE")],
        hours: Annotated[float, Query(gt=0, le=MOST_HOURS)] = 3,
    ) -> list[dict[str, Any]]:
        """The vessels that are due there, the soonest first, with the ETA that each reports."""
        if not (places := places_named(place, console.layers)):
            raise HTTPException(404, "No zone or port has that name.")
        return arrivals(places, console.routes, tracks, now(), hours)

    @routes.get("/silent")
    def list_silent(
        west: Degrees = -180, south: Degrees = -90, east: Degrees = 180, north: Degrees = 90
    ) -> list[dict[str, Any]]:
        """The last 300 vessels that fell silent there while making way, each with where it should be now."""
        return silent_vessels(console.routes, tracks, (west, south, east, north), now())

    return routes
