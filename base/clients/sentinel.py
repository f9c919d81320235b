"""Follows a Redis primary through fail-overs.

redis-py asks one sentinel, and only when it connects. It would wait on a frozen primary until its time-out, and go on
writing to a deposed one. Here all the sentinels are asked all the time, and an answer counts only from their primary.
"""

import socket
import threading
import time
import weakref
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import redis

Address = tuple[str, int]
_ASK_EVERY_S, _ANSWER_KEEPS_S, _SENTINEL_WAIT_S = 0.2, 2.0, 3.0
_PROMOTING = ("select_slave", "send_slaveof_noone", "wait_promotion")  # a replica may be a primary already


class _View(NamedTuple):
    """What one sentinel has said."""

    epoch: int  # rises with each fail-over
    promoting: bool
    primary: Address
    replicas: int  # that are well
    asked_at: float


def _fields(answer: list[str]) -> dict[str, str]:
    return dict(zip(answer[::2], answer[1::2], strict=True))


def _view_of(sentinel: redis.Redis, name: str) -> _View:
    asked_at, questions = time.monotonic(), sentinel.pipeline(transaction=False)
    for question in ("MASTER", "GET-MASTER-ADDR-BY-NAME", "REPLICAS"):
        questions.execute_command("SENTINEL", question, name)
    answer, (host, port), replicas = questions.execute()
    primary = _fields(answer)
    well = sum(each["flags"] == each.get("role-reported") == "slave" for each in map(_fields, replicas))
    return _View(
        int(primary["config-epoch"]), primary.get("failover-state") in _PROMOTING, (host, int(port)), well, asked_at
    )


def _keep_asking(owner: "weakref.ref[Sentinels]", address: Address, sentinel: redis.Redis) -> None:
    while sentinels := owner():
        sentinels.ask(address, sentinel)
        del sentinels  # so that the thread ends with the last client
        time.sleep(_ASK_EVERY_S)


class Sentinels:
    """`settings` are those of a connection to a sentinel."""

    def __init__(self, addresses: Sequence[Address], name: str, settings: dict[str, Any]) -> None:
        self._name, self._count = name, len(addresses)
        self._views: dict[Address, _View] = {}
        self._failures: dict[Address, str] = {}
        self._links: dict[socket.socket, Address] = {}
        self._changed = threading.Condition()
        settings = settings | {
            "socket_timeout": _ANSWER_KEEPS_S,
            "socket_connect_timeout": _ANSWER_KEEPS_S,
            "protocol": 2,
        }
        for host, port in addresses:
            pool = redis.ConnectionPool(host=host, port=port, decode_responses=True, **settings)
            arguments = weakref.ref(self), (host, port), redis.Redis.from_pool(pool)
            threading.Thread(target=_keep_asking, args=arguments, name="sentinel", daemon=True).start()

    def ask(self, address: Address, sentinel: redis.Redis) -> None:
        try:
            view = _view_of(sentinel, self._name)
        except (redis.RedisError, OSError, TypeError, LookupError, ValueError) as error:
            self._failures[address] = str(error).rpartition("caused error: ")[2]
            return
        with self._changed:
            self._views[address] = view
            self._failures.pop(address, None)
            agreed = self._agreed()
            for link in [link for link, server in self._links.items() if agreed and server != agreed.primary]:
                with suppress(OSError):
                    link.shutdown(socket.SHUT_RDWR)  # wakes whoever waits on it
            self._changed.notify_all()

    def _agreed(self) -> _View | None:
        """A fail-over takes more than half of the sentinels, so any half has one that took part."""
        fresh = [view for view in self._views.values() if time.monotonic() - view.asked_at < _ANSWER_KEEPS_S]
        newest = max(fresh) if 2 * len(fresh) >= self._count else None
        return newest if newest and not newest.promoting else None

    def current(self) -> _View:
        with self._changed:
            if view := self._changed.wait_for(self._agreed, _SENTINEL_WAIT_S):
                return view
        causes = "".join(f"; {host}:{port}: {cause}" for (host, port), cause in self._failures.copy().items())
        raise redis.ConnectionError(f"the sentinels name no primary for {self._name!r}{causes}")

    def monitor(self, link: socket.socket, server: Address) -> None:
        with self._changed:
            self._links[link] = server

    def close(self, link: socket.socket) -> None:
        with self._changed:
            del self._links[link]
            link.close()


class PrimaryConnection(redis.Connection):
    def __init__(self, sentinels: Sentinels, **settings: Any) -> None:
        self._sentinels = sentinels
        self._link: socket.socket | None = None
        super().__init__(**settings)

    def _drop_link(self) -> None:
        link, self._link = self._link, None
        if link:
            self._sentinels.close(link)

    def _connect(self) -> socket.socket:
        self._drop_link()
        self.host, self.port = self._sentinels.current().primary
        made = super()._connect()
        self._link = made.dup()  # TLS takes the socket itself
        self._sentinels.monitor(self._link, (self.host, self.port))
        return made

    def disconnect(self, *arguments: Any, **details: Any) -> None:
        super().disconnect(*arguments, **details)
        self._drop_link()

    def read_response(self, *arguments: Any, **details: Any) -> Any:
        answer = super().read_response(*arguments, **details)
        try:
            if self._sentinels.current().primary != (self.host, self.port):
                raise redis.ConnectionError(f"{self.host}:{self.port} is no longer the primary")
        except redis.ConnectionError:
            self.disconnect()
            raise
        return answer


class PrimaryTlsConnection(redis.SSLConnection, PrimaryConnection):
    pass
