"""Who may talk to the console. It shows where ships are, and it can silence alerts."""

import hmac
import secrets
from collections.abc import Awaitable, Callable
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

MAX_BODY_BYTES = 16_384
LOOPBACK_NAMES = frozenset({"localhost", "127.0.0.1", "::1"})
# The page itself holds no data, and it is what asks for the token.
_OPEN_PATHS = ("/healthz", "/readyz", "/static/", "/vendor/")


class Guard:
    def __init__(self, host: str, token: str | None, tile_url: str | None) -> None:
        self._hosts, self._token = LOOPBACK_NAMES | {host}, token
        tiles = urlsplit((tile_url or "").replace("{s}", "*"))
        images = f"{tiles.scheme}://{tiles.netloc}" if tiles.netloc else ""
        self._headers = {
            "Content-Security-Policy": f"default-src 'self'; img-src 'self' data: {images}; "
            "frame-ancestors 'none'; base-uri 'none'",
            "X-Content-Type-Options": "nosniff",
            "Referrer-Policy": "strict-origin",
        }

    def _cookie(self, request: Request) -> tuple[str, str]:
        """A browser sends a host's cookies to all its ports. So each console has its own, which is not the token."""
        digest = hmac.new((self._token or "").encode(), request.headers.get("host", "").encode(), "sha256").hexdigest()
        return f"wakeline-{digest[:8]}", digest[8:]

    def _refusal(self, request: Request) -> tuple[int, str] | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        # A page elsewhere can point its own name at this machine. It cannot know the token.
        name = host.rpartition(":")[0] if host.rpartition(":")[2].isdigit() else host
        if not self._token and name.strip("[]").lower() not in self._hosts:
            return 403, "Without a token, the console answers only to a loopback name."
        if origin is not None and origin.partition("://")[2] != host:
            return 403, "The request comes from another site."
        length = request.headers.get("content-length", "0")
        if "transfer-encoding" in request.headers or len(length) > 9 or int(length) > MAX_BODY_BYTES:
            return 413, f"A request must state its length, and be at most {MAX_BODY_BYTES} bytes."
        if self._token and request.scope["path"] != "/" and not request.scope["path"].startswith(_OPEN_PATHS):
            given = request.headers.get("authorization", "").removeprefix("Bearer ")
            name, value = self._cookie(request)
            # A header is read as Latin-1, but most clients send UTF-8.
            pairs = [(given.encode(coding), self._token) for coding in ("latin-1", "utf-8")]
            pairs.append((request.cookies.get(name, "").encode(), value))
            if not any(secrets.compare_digest(one, other.encode()) for one, other in pairs):
                return 401, "The token is missing or wrong."
        return None

    async def __call__(self, request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
        refusal = self._refusal(request)
        response = JSONResponse({"detail": refusal[1]}, refusal[0]) if refusal else await call_next(request)
        if self._token and not refusal and request.scope["path"] == "/api/session":
            name, value = self._cookie(request)
            if request.method == "DELETE":
                response.delete_cookie(name, httponly=True, samesite="strict")
            elif "authorization" in request.headers:  # or a request that crossed a sign-out would undo it
                response.set_cookie(name, value, httponly=True, samesite="strict")
        response.headers.setdefault("Cache-Control", "no-cache")
        response.headers.update(self._headers)
        return response
