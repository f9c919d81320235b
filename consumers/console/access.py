"""Who is asking: by a trusted proxy's word, a session, a program's token, or the one shared token."""

import hashlib
import ipaddress
import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, NamedTuple

import redis
from fastapi import Depends, Request

from wakeline.base.errors import WakelineError
from wakeline.base.text import name_text
from wakeline.consumers.console.guessing import MOST_BY_ADDRESS, MOST_BY_NAME, Guesses
from wakeline.consumers.store.accounts import OFFICER, VIEWER, Accounts, account_id
from wakeline.consumers.store.kept_list import Entry

_LOOK_AGAIN_S = 0.2


class Caller(NamedTuple):
    role: str
    name: str | None = None  # None if the console has not checked it
    is_among_accounts: bool = False  # so that a name that is typed could pass for another's

    def signature(self, typed: str | None) -> str | None:
        """The name under which its acts are logged."""
        if self.name or not self.is_among_accounts:
            return self.name or typed or None
        return f"{typed} (shared token)" if typed else "(shared token)"


def _caller(request: Request) -> Caller:
    return request.state.caller


Who = Annotated[Caller, Depends(_caller)]


def _header_text(value: str) -> str:
    """A header is read as Latin-1, but most clients send UTF-8."""
    try:
        return value.encode("latin-1").decode()
    except UnicodeError:
        return value


class Access:
    def __init__(self, accounts: Accounts, token: str | None, proxies: Sequence[str], user_header: str) -> None:
        self.accounts, self._token, self._user_header = accounts, token, user_header
        try:
            self._proxies = [ipaddress.ip_network(each, strict=False) for each in proxies]
        except ValueError as error:
            raise WakelineError(f"--trusted-proxy takes an address or a network: {error}") from error
        self._by_name, self._by_address = Guesses(MOST_BY_NAME), Guesses(MOST_BY_ADDRESS)
        self._looked_at = 0.0

    @property
    def ways_in(self) -> list[str]:
        """None means that the console is open to all on this machine."""
        ways = {"password": self.accounts.are_in_use, "token": self._token, "proxy": self._proxies}
        return [name for name, is_open in ways.items() if is_open]

    @staticmethod
    def cookie_name(request: Request) -> str:
        """A browser sends a host's cookies to all its ports, so each console has its own."""
        return f"wakeline-{hashlib.sha256(request.headers.get('host', '').encode()).hexdigest()[:8]}"

    def _is_proxied(self, request: Request) -> bool:
        peer = request.client and ipaddress.ip_address(request.client.host)
        peer = getattr(peer, "ipv4_mapped", None) or peer
        return any(peer in network for network in self._proxies) if peer else False

    def _address(self, request: Request) -> str:
        forwarded = self._is_proxied(request) and ",".join(request.headers.getlist("x-forwarded-for"))
        return (forwarded or (request.client.host if request.client else "")).rpartition(",")[2].strip()[:60]

    def is_encrypted(self, request: Request) -> bool:
        return request.scope["scheme"] == "https" or request.headers.get("x-forwarded-proto") == "https"

    def _by_proxy(self, request: Request) -> Caller | None:
        """Whoever it names may look. To do more, they need an account of that name."""
        named = request.headers.getlist(self._user_header) if self._is_proxied(request) else []
        if len(named) != 1 or not (name := name_text(_header_text(named[0]).encode())[:200]):
            return None
        account = self.accounts.named(name)
        return (
            Caller(account["role"], account["name"]) if account and account["kind"] == "user" else Caller(VIEWER, name)
        )

    def _by_cookie(self, request: Request) -> Entry | None:
        if not (cookie := request.cookies.get(self.cookie_name(request))):
            return None
        if (account := self.accounts.session_of(cookie, self._token)) is not None:
            return account
        if time.monotonic() - self._looked_at > _LOOK_AGAIN_S:  # another console may just have opened it
            with suppress(redis.RedisError):
                self.accounts.exchange()
            self._looked_at = time.monotonic()
        return self.accounts.session_of(cookie, self._token)

    def _by_token(self, request: Request, token: str) -> Entry | None:
        """A program's cannot be guessed, so no limit keeps it out."""
        if (account := self.accounts.by_token(token)) or not self._token:
            return account
        address, given = self._address(request), token.encode(errors="replace")
        self._by_address.count(address, hash(given))
        if not secrets.compare_digest(given, self._token.encode()):
            return None
        self._by_address.forgive(address, hash(given))
        return {}

    def caller(self, request: Request, ways_in: list[str]) -> Caller | None:
        if not ways_in:
            return Caller(OFFICER)
        if named := self._by_proxy(request):
            return named
        bearer = _header_text(request.headers.get("authorization", "")).removeprefix("Bearer ")
        if (account := self._by_cookie(request)) is None and bearer:
            account = self._by_token(request, bearer)
        if account:
            return Caller(account["role"], account["name"])
        return None if account is None else Caller(OFFICER, is_among_accounts=ways_in != ["token"])

    def _by_password(self, request: Request, name: str, password: str) -> Entry | None:
        counted, attempt = ((self._by_address, self._address(request)), (self._by_name, account_id(name))), object()
        for guesses, who in counted:
            guesses.count(who, attempt)
        if account := self.accounts.by_password(name, password):
            for guesses, who in counted:
                guesses.forgive(who, attempt)
        return account

    def sign_in(self, request: Request, name: str, secret: str) -> str | None:
        """Gives the cookie. With no name, the secret is a token."""
        account = self._by_password(request, name, secret) if name else self._by_token(request, secret)
        if account is None:
            return None
        return self.accounts.open_session(account.get("id", ""), account.get("secret") or self._token or "")
