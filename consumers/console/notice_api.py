"""The API for safety texts and aids to navigation."""

from typing import Annotated, Any

from fastapi import APIRouter, Query

from wakeline.consumers.console.map_api import Degrees
from wakeline.consumers.console.state import ConsoleState
from wakeline.consumers.console.vessel_api import Mmsi


def notice_routes(console: ConsoleState) -> APIRouter:
    routes = APIRouter(prefix="/api")

    @routes.get("/vessels/{mmsi}/texts", tags=["vessels"])
    def list_texts(mmsi: Mmsi) -> list[dict[str, Any]]:
        """The safety texts that it has sent, the latest first. `mayday` marks a call of its own."""
        return console.notices.texts(mmsi)

    @routes.get("/aids", tags=["picture"])
    def list_aids(
        west: Degrees = -180,
        south: Degrees = -90,
        east: Degrees = 180,
        north: Degrees = 90,
        limit: Annotated[int, Query(ge=1, le=5000)] = 500,
    ) -> list[dict[str, Any]]:
        """The aids to navigation heard in the last day. Those that are off position come first."""
        return console.notices.aids((west, south, east, north), console.picture.now, limit)

    return routes
