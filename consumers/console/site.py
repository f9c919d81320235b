"""Puts the console's page and API on a web application."""

from collections.abc import Callable
from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from xstatic.pkg import leaflet

from wakeline.consumers.console.activity_api import activity_routes
from wakeline.consumers.console.alert_api import alert_routes
from wakeline.consumers.console.forecast_api import forecast_routes
from wakeline.consumers.console.handover import handover_routes
from wakeline.consumers.console.map_api import map_routes
from wakeline.consumers.console.state import ConsoleState
from wakeline.consumers.console.vessel_api import vessel_routes

_STATIC = Path(__file__).with_name("static")


def add_console(
    app: FastAPI, console: ConsoleState, tile_url: str | None, has_token: bool, closing: Callable[[], bool]
) -> None:
    app.include_router(alert_routes(console, closing))
    app.include_router(activity_routes(console.activities))
    app.include_router(map_routes(console, tile_url, has_token))
    app.include_router(vessel_routes(console))
    app.include_router(forecast_routes(console))
    app.include_router(handover_routes(console))
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.mount("/vendor", StaticFiles(directory=leaflet.BASE_DIR))
    app.add_api_route("/", lambda: FileResponse(_STATIC / "index.html"), include_in_schema=False)
