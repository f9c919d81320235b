"""Who may use the console: people with passwords, programs with tokens, and the sessions of those signed in."""

import hashlib
import hmac
import re
import secrets
import threading
import time
import unicodedata
from functools import cache
from pathlib import Path
from typing import Any

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from wakeline.base.errors import WakelineError
from wakeline.base.text import iso_time
from wakeline.consumers.store.damage import set_aside_in
from wakeline.consumers.store.kept_list import Entry, Layout
from wakeline.consumers.store.orders import ShelfOf, kept_list

ROLES = VIEWER, OFFICER, ADMIN = "viewer", "officer", "admin"  # each may do all that those before it may
ACCOUNTS = Layout("accounts", "accounts", "id", ("name", "role", "kind", "secret"), is_secret=True)
_SESSIONS = Layout("sessions", "sessions", "id", ("account", "proof"), is_secret=True)
LEAST_PASSWORD, MOST_PASSWORD = 12, 200
_SESSION_S = 30 * 86400  # a screen on the wall must not sign itself out during a watch
_MOST_ACCOUNTS, _MOST_SESSIONS = 1000, 50  # the latter of one account
_NAME = re.compile(r"\w[\w .@'+-]{0,59}")
_HASHER, _HASHING = PasswordHasher(), threading.Lock()  # each hash takes 64 MB


def account_id(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _bytes(secret: str) -> bytes:
    return unicodedata.normalize("NFC", secret).encode(errors="replace")


def _digest(secret: str) -> str:
    """For secrets that were drawn at random, and so cannot be guessed from it."""
    return hashlib.sha256(_bytes(secret)).hexdigest()


def _proof(cookie: str, secret: str) -> str:
    return hmac.new(_bytes(cookie), _bytes(secret), "sha256").hexdigest()


@cache
def _decoy() -> str:
    return _HASHER.hash(secrets.token_hex())


class Accounts:
    def __init__(self, folder: Path | None, shelf_of: ShelfOf | None = None) -> None:
        self._folder = folder
        self._accounts, self._sessions = (kept_list(each, folder, shelf_of) for each in (ACCOUNTS, _SESSIONS))

    def exchange(self) -> None:
        self._accounts.exchange()
        self._sessions.exchange()

    @property
    def are_in_use(self) -> bool:
        """Or were, until their file was damaged. That must not open the console to all."""
        return bool(self._accounts.all() or (self._folder and ACCOUNTS.file in " ".join(set_aside_in(self._folder))))

    def listed(self) -> list[dict[str, Any]]:
        return [{name: each[name] for name in ("name", "role", "kind", "time")} for each in self._accounts.all()]

    def named(self, name: str) -> Entry | None:
        return self._accounts.get(account_id(name))

    def _put(self, name: str, role: str | None, kind: str, secret: str | None) -> None:
        name, before = " ".join(unicodedata.normalize("NFC", name).split()), self.named(name) or {}
        if not _NAME.fullmatch(name):
            raise WakelineError("a name has up to 60 letters, digits, spaces and . @ ' + - _")
        if before.get("kind", kind) != kind:
            raise WakelineError(f"there is already a {before['kind']} called {before['name']}")
        if not before and len(self._accounts.all()) >= _MOST_ACCOUNTS:
            raise WakelineError(f"there are already {_MOST_ACCOUNTS:,} accounts, which is the most")
        facts = {"name": name, "role": role or before.get("role", VIEWER), "kind": kind}
        facts |= {"secret": secret or before.get("secret", ""), "time": iso_time(round(time.time()))}
        self._accounts.put(account_id(name), facts)

    def put_user(self, name: str, role: str | None, password: str | None) -> None:
        """What is not given stays as it was. A new password ends the user's sessions."""
        if password is not None and not LEAST_PASSWORD <= len(password) <= MOST_PASSWORD:
            raise WakelineError(f"a password has {LEAST_PASSWORD} to {MOST_PASSWORD} characters")
        with _HASHING:
            hashed = password and _HASHER.hash(_bytes(password))
        self._put(name, role, "user", hashed)

    def put_token(self, name: str, role: str | None) -> str:
        """Gives the token, which is not stored. It replaces any earlier one of that name."""
        token = f"wakeline_{secrets.token_urlsafe(32)}"
        self._put(name, role, "token", _digest(token))
        return token

    def remove(self, name: str) -> bool:
        if found := self.named(name):
            self._accounts.put(found["id"], None)
        return bool(found)

    def by_password(self, name: str, password: str) -> Entry | None:
        """It takes as long for a name that does not exist."""
        account = self.named(name)
        hashed = account and account["kind"] == "user" and account["secret"]
        try:
            with _HASHING:
                _HASHER.verify(hashed or _decoy(), _bytes(password))
        except (VerificationError, InvalidHashError):
            return None
        return account

    def by_token(self, token: str) -> Entry | None:
        digest = _digest(token)
        return next((each for each in self._accounts.all() if hmac.compare_digest(each["secret"], digest)), None)

    def open_session(self, account: str, secret: str) -> str:
        """Gives its cookie, which is not stored. It lasts only while the account has this secret."""
        earlier = [each["id"] for each in self._sessions.all() if each["account"] == account]
        for session in earlier[: 1 - _MOST_SESSIONS]:
            self._sessions.put(session, None, must_store=False)
        cookie = secrets.token_urlsafe(32)
        facts = {"account": account, "proof": _proof(cookie, secret), "expires": time.time() + _SESSION_S}
        self._sessions.put(_digest(cookie), facts, must_store=False)
        return cookie

    def session_of(self, cookie: str, shared_token: str | None) -> Entry | None:
        """Its account, which is empty for the shared token."""
        if not (session := self._sessions.get(_digest(cookie))):
            return None
        account = self._accounts.get(session["account"]) if session["account"] else {}
        secret = account["secret"] if account else None if session["account"] else shared_token
        return account if secret and hmac.compare_digest(session["proof"], _proof(cookie, secret)) else None

    def end_session(self, cookie: str) -> None:
        if self._sessions.get(_digest(cookie)):
            self._sessions.put(_digest(cookie), None, must_store=False)
