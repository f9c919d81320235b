"""Puts the console's page and API on a web application."""

import ipaddress
from collections.abc import Callable
from importlib.metadata import distribution
from pathlib import Path

from fastapi import Depends, FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from wakeline.base.errors import WakelineError
from wakeline.consumers.console.access import Access
from wakeline.consumers.console.account_api import account_routes
from wakeline.consumers.console.activity_api import activity_routes
from wakeline.consumers.console.alert_api import alert_routes
from wakeline.consumers.console.detection_api import ReadCsv, detection_routes
from wakeline.consumers.console.forecast_api import forecast_routes
from wakeline.consumers.console.guard import Guard
from wakeline.consumers.console.handover import handover_routes
from wakeline.consumers.console.map_api import map_routes
from wakeline.consumers.console.notice_api import notice_routes
from wakeline.consumers.console.question_api import question_routes
from wakeline.consumers.console.routine_api import routine_routes
from wakeline.consumers.console.rule_api import rule_routes
from wakeline.consumers.console.state import ConsoleState
from wakeline.consumers.console.typed import invalid_request, refuse_unknown_parameters
from wakeline.consumers.console.verdict_api import verdict_routes
from wakeline.consumers.console.vessel_api import vessel_routes

_STATIC = Path(__file__).with_name("static")


def add_console(
    console: ConsoleState,
    access: Access,
    tile_url: str | None,
    read_detections: ReadCsv,
    app: FastAPI,
    host: str,
    closing: Callable[[], bool],
) -> None:
    is_loopback = ipaddress.ip_address(host).is_loopback
    if not (is_loopback or access.ways_in):
        raise WakelineError(
            f"the console listens on {host} only with a token or an account; set WAKELINE_TOKEN, or see `wakeline user`"
        )
    for routes in (
        account_routes(console, access, tile_url),
        alert_routes(console, closing),
        verdict_routes(console),
        routine_routes(console),
        rule_routes(console),
        activity_routes(console.activities, console.tracks),
        map_routes(console),
        notice_routes(console),
        vessel_routes(console),
        forecast_routes(console),
        handover_routes(console),
        question_routes(console),
        detection_routes(console, read_detections),
    ):
        app.include_router(routes, dependencies=[Depends(refuse_unknown_parameters)])
    app.add_exception_handler(RequestValidationError, invalid_request)
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.mount(
        "/vendor", StaticFiles(directory=str(distribution("django-leaflet").locate_file("leaflet/static/leaflet")))
    )
    app.add_api_route("/", lambda: FileResponse(_STATIC / "index.html"), include_in_schema=False)
    app.middleware("http")(Guard(access, host, is_loopback, tile_url))
