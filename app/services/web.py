"""The HTTP side of a process: metrics, health and, where there is one, the console."""

import logging
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version

import prometheus_client
import uvicorn
from fastapi import FastAPI, Response
from fastapi.responses import JSONResponse

from wakeline.base.errors import WakelineError
from wakeline.monitoring.metrics import Metrics

logger = logging.getLogger(__name__)

AddConsole = Callable[[FastAPI, str, Callable[[], bool]], None]  # is told the host, and whether the server is closing


@dataclass(frozen=True)
class Site:
    listen: str | None
    default_port: int
    tls_cert: str | None = None
    tls_key: str | None = None


def _bind(site: Site) -> socket.socket:
    host, _, port = (site.listen or f":{site.default_port}").rpartition(":")
    if not port.isdigit() or int(port) > 65535:
        raise WakelineError(f"--listen takes HOST:PORT, not {site.listen!r}")
    try:
        family, *_, address = socket.getaddrinfo(host.strip("[]") or "127.0.0.1", port, type=socket.SOCK_STREAM)[0]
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


def _server(site: Site, app: FastAPI) -> uvicorn.Server:
    if site.tls_key and not site.tls_cert:
        raise WakelineError("--tls-key needs --tls-cert")
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        ws="none",
        timeout_graceful_shutdown=2,
        proxy_headers=False,  # or a header could say that a request comes from a trusted proxy
        ssl_certfile=site.tls_cert,
        ssl_keyfile=site.tls_key,
    )
    try:
        config.load()
    except OSError as error:
        raise WakelineError(
            f"--tls-cert and --tls-key must be PEM files of a certificate and its key: {error}"
        ) from error
    return uvicorn.Server(config)


@contextmanager
def serving(site: Site, metrics: Metrics, add_console: AddConsole | None = None) -> Iterator[None]:
    """On a thread of its own. Routes run on further threads, several at once, beside the caller's work."""
    server = _server(site, app := _application(metrics))
    listener = _bind(site)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a short answer waits 40 ms for an ACK
    host, port = listener.getsockname()[:2]
    thread = threading.Thread(target=server.run, args=([listener],), name="web", daemon=True)
    with listener:
        if add_console:
            add_console(app, host, lambda: server.should_exit)
        thread.start()
        address = f"http{'s' * bool(site.tls_cert)}://{f'[{host}]' if ':' in host else host}:{port}/"
        logger.info("The console is at %s" if add_console else "Metrics are at %smetrics", address)
        try:
            yield
        finally:
            server.should_exit = True
            thread.join(5)
