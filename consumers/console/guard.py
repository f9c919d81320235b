"""What each request may do. The console shows where ships are, and it can silence alerts."""

from collections.abc import Awaitable, Callable
from functools import partial
from urllib.parse import urlsplit

from fastapi import HTTPException
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from wakeline.consumers.console.access import Access
from wakeline.consumers.store.accounts import ADMIN, OFFICER, ROLES, VIEWER

MAX_BODY_BYTES = 16_384
# By the start of the path.
_LARGER_BODIES = {"/api/rules": 1 << 18, "/api/routines": 1 << 18, "/api/detections": 1 << 23}
LOOPBACK_NAMES = frozenset({"localhost", "127.0.0.1", "::1"})
# The page itself holds no data, and it is what asks for the password.
_OPEN_PATHS = ("/healthz", "/readyz", "/static/", "/vendor/")


def role_for(method: str, path: str) -> str | None:
    """The least that may make this request. None if anybody may."""
    reads = method in ("GET", "HEAD")
    if path == "/" or path.startswith(_OPEN_PATHS) or (path == "/api/session" and not reads):
        return None
    return ADMIN if path.startswith("/api/accounts") else VIEWER if reads else OFFICER


class Guard:
    def __init__(self, access: Access, host: str, is_loopback: bool, tile_url: str | None) -> None:
        self._access, self._hosts, self._is_loopback = access, LOOPBACK_NAMES | {host}, is_loopback
        tiles = urlsplit((tile_url or "").replace("{s}", "*"))
        images = f"{tiles.scheme}://{tiles.netloc}" if tiles.netloc else ""
        self._headers = {
            "Content-Security-Policy": f"default-src 'self'; img-src 'self' data: {images}; "
            "frame-ancestors 'none'; base-uri 'none'",
            "X-Content-Type-Options": "nosniff",
            "Referrer-Policy": "strict-origin",
        }

    def _check(self, request: Request, ways_in: list[str]) -> None:
        host, origin, path = request.headers.get("host", ""), request.headers.get("origin"), request.scope["path"]
        # A page elsewhere can point its own name at this machine. It cannot know a password.
        name = host.rpartition(":")[0] if host.rpartition(":")[2].isdigit() else host
        if not ways_in and not (self._is_loopback and name.strip("[]").lower() in self._hosts):
            raise HTTPException(403, "Without accounts or a token, the console answers only to a loopback name.")
        if origin is not None and origin.partition("://")[2] != host:
            raise HTTPException(403, "The request comes from another site.")
        length = request.headers.get("content-length", "0")
        most = next((size for start, size in _LARGER_BODIES.items() if path.startswith(start)), MAX_BODY_BYTES)
        if "transfer-encoding" in request.headers or len(length) > 9 or int(length) > most:
            raise HTTPException(413, f"A request must state its length, and be at most {most} bytes.")
        if needed := role_for(request.method, path):
            if not (caller := self._access.caller(request, ways_in)):
                raise HTTPException(401, "Sign in, or give a token.", {"WWW-Authenticate": "Bearer"})
            if ROLES.index(caller.role) < ROLES.index(needed):
                raise HTTPException(403, f"That takes the role of {needed}.")
            request.state.caller = caller

    def _refusal(self, request: Request) -> Response | None:
        ways_in = self._access.ways_in
        try:
            self._check(request, ways_in)
        except HTTPException as error:
            ways = {"sign_in": ways_in} if error.status_code == 401 else {}
            return JSONResponse({"detail": error.detail} | ways, error.status_code, error.headers)
        return None

    async def __call__(self, request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
        request.state.refusal = partial(run_in_threadpool, self._refusal, request)  # a long answer asks again
        response = await request.state.refusal() or await call_next(request)
        response.headers.setdefault("Cache-Control", "no-cache")
        for name, value in self._headers.items():
            response.headers.setdefault(name, value)
        return response
