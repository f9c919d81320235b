"""The HTTP side of a process: metrics, health and, where there is one, the console."""

import ipaddress
import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from typing import TYPE_CHECKING

import prometheus_client
import uvicorn
from fastapi import FastAPI, Response
from fastapi.responses import JSONResponse

from wakeline.base.errors import WakelineError
from wakeline.consumers.console.guard import Guard
from wakeline.monitoring.metrics import Metrics

if TYPE_CHECKING:
    from wakeline.consumers.console.state import ConsoleState

logger = logging.getLogger(__name__)

MIN_TOKEN_LENGTH = 12


@dataclass(frozen=True)
class Site:
    listen: str | None
    default_port: int
    token: str | None = None
    tile_url: str | None = None


def _bind(site: Site, needs_token: bool) -> socket.socket:
    host, _, port = (site.listen or f":{site.default_port}").rpartition(":")
    if not port.isdigit() or int(port) > 65535:
        raise WakelineError(f"--listen takes HOST:PORT, not {site.listen!r}")
    if site.token and len(site.token) < MIN_TOKEN_LENGTH:
        raise WakelineError(f"the token must have at least {MIN_TOKEN_LENGTH} characters")
    try:
        family, *_, address = socket.getaddrinfo(host.strip("[]") or "127.0.0.1", port, type=socket.SOCK_STREAM)[0]
        if needs_token and not site.token and not ipaddress.ip_address(address[0]).is_loopback:
            raise WakelineError(f"the console listens on {host} only with a token; set WAKELINE_TOKEN")
        return socket.create_server(address, family=family)
    except OSError as error:
        if site.listen is None:  # the usual port is taken, as by a second worker
            return socket.create_server(("127.0.0.1", 0))
        raise WakelineError(f"cannot listen on {site.listen}: {error.strerror}") from error


def _application(metrics: Metrics) -> FastAPI:
    # The interactive pages are left out because they load their scripts from the internet.
    app = FastAPI(title="Wakeline", version=version("wakeline"), docs_url=None, redoc_url=None)

    @app.get("/metrics", tags=["operations"])
    def get_metrics() -> Response:
        return Response(prometheus_client.generate_latest(metrics.registry), media_type="text/plain; version=0.0.4")

    @app.get("/healthz", tags=["operations"])
    def get_health() -> Response:
        return JSONResponse({"alive": not metrics.is_stalled}, 503 if metrics.is_stalled else 200)

    @app.get("/readyz", tags=["operations"])
    def get_readiness() -> Response:
        parts = metrics.parts
        return JSONResponse(parts, 200 if parts and all(parts.values()) else 503)

    return app


@contextmanager
def serving(site: Site, metrics: Metrics, console: "ConsoleState | None" = None) -> Iterator[None]:
    listener, app = _bind(site, needs_token=console is not None), _application(metrics)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a short answer waits 40 ms for an ACK
    host, port = listener.getsockname()[:2]
    server = uvicorn.Server(
        uvicorn.Config(app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=2)
    )
    if console:
        from wakeline.consumers.console.site import add_console

        add_console(app, console, site.tile_url, bool(site.token), lambda: server.should_exit)
        app.middleware("http")(Guard(host, site.token, site.tile_url))
    thread = threading.Thread(target=server.run, args=([listener],), name="web", daemon=True)
    thread.start()
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}/"
    logger.info("The console is at %s" if console else "Metrics are at %smetrics", address)
    try:
        yield
    finally:
        server.should_exit = True
        thread.join(5)
