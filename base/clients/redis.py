"""Reaches Redis at the address that `--redis` gives: one server, or a primary by way of its sentinels."""

import time
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urlsplit

import redis
from redis.connection import parse_url

from wakeline.base.clients.sentinel import PrimaryConnection, PrimaryTlsConnection, Sentinels
from wakeline.base.errors import WakelineError

_SENTINEL_PORT = 26379
_SENTINEL_FORM = "redis+sentinel://HOST:26379,HOST:26379,HOST:26379/NAME"
_FAIL_OVER_S = 15.0  # that a command waits at its start
_REPLICATION_MS = 300


def _sentinel_pool(url: str, settings: dict[str, Any]) -> redis.ConnectionPool:
    scheme, _, rest = url.partition("://")
    rest, _, query = rest.partition("?")
    authority, _, path = rest.partition("/")
    login, at, hosts = authority.rpartition("@")
    name, _, number = path.partition("/")
    servers = [urlsplit(f"//{host}") for host in hosts.split(",")]
    addresses = sorted({(server.hostname or "", server.port or _SENTINEL_PORT) for server in servers})
    if not name or not all(host for host, _ in addresses):
        raise ValueError
    settings |= parse_url(f"{scheme.partition('+')[0]}://{login}{at}/{int(number or 0)}?{query}")
    plain = settings.pop("connection_class", redis.Connection)
    password = settings.pop("sentinel_password", settings["password"])
    user = settings.pop("sentinel_username", "default" if password else None)  # which an open sentinel accepts too
    tls = {key: value for key, value in settings.items() if key.startswith("ssl_")}
    plain(**settings)  # refuses an unknown option
    asking = {"connection_class": plain, "username": user, "password": password, **tls}
    return redis.ConnectionPool(
        connection_class=PrimaryConnection if plain is redis.Connection else PrimaryTlsConnection,
        sentinels=Sentinels(addresses, unquote(name), asking),
        **settings,
    )


def has_sentinels(url: str) -> bool:
    return url.lower().startswith(("redis+sentinel://", "rediss+sentinel://"))


def connect(url: str, password: str | None, patience_s: float = 60) -> redis.Redis:
    """No command is ever retried, since one that timed out may have run."""
    settings: dict[str, Any] = {
        "password": password,
        "socket_timeout": patience_s,
        "socket_connect_timeout": min(5, patience_s),
    }
    try:
        pool = _sentinel_pool(url, settings) if has_sentinels(url) else redis.ConnectionPool.from_url(url, **settings)
        pool.connection_class(**pool.connection_kwargs)
    except (ValueError, TypeError):
        # Not the library's message, which may quote a part of the password.
        raise WakelineError(
            f"--redis must look like redis://HOST:6379/0 or {_SENTINEL_FORM}, with rediss for TLS"
        ) from None
    return redis.Redis.from_pool(pool)


def _sentinels_of(client: redis.Redis) -> Sentinels | None:
    return client.connection_pool.connection_kwargs.get("sentinels")


def _answers(client: redis.Redis, deadline: float) -> bool:
    try:
        return bool(client.ping())
    except (redis.ConnectionError, redis.TimeoutError) as error:
        if isinstance(error, redis.AuthenticationError) or time.monotonic() > deadline:
            raise
        return False


def check_server(client: Any) -> None:
    deadline = time.monotonic() + (_FAIL_OVER_S if _sentinels_of(client) else 0)
    while not _answers(client, deadline):
        time.sleep(0.2)
    with suppress(redis.ResponseError):  # a hosted one may forbid the question
        if (mode := client.info("server").get("redis_mode", "standalone")) != "standalone":
            raise WakelineError(
                f"--redis names a server that runs in {mode} mode; give a single server, or {_SENTINEL_FORM}"
            )


def replicated(client: redis.Redis, *command: Any) -> Any:
    """Runs a write, and waits a moment until the replicas have it too, so that a fail-over does not undo it."""
    commands, sentinels = client.pipeline(transaction=False), _sentinels_of(client)
    commands.execute_command(*command)
    if sentinels and (replicas := sentinels.current().replicas):
        commands.wait(replicas, _REPLICATION_MS)
    return commands.execute()[0]
