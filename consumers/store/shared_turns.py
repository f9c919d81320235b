"""Which console sends an alert to an output. All of them try: the first to claim it in Redis sends it, and notes that.

A claim changes while its console lives. Another takes it over once it has seen it stand still, by its own clock and
with Redis answering, so that a fail-over makes no living console seem dead.
"""

import itertools
import logging
import secrets
import threading
import time
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import redis

from wakeline.base.clients.redis import replicated
from wakeline.consumers.store.outbox import Waiting
from wakeline.consumers.store.turns import MINE, SENT, WAIT, Turns

logger = logging.getLogger(__name__)

_CLAIMED = "claimed by "
_BEAT_S, _ABANDONED_S = 0.5, 5.0
_KEPT_S = 7 * 86400  # what is older lies behind the marks of `sent_marks.py`
# Without Redis for so long, an alert is sent although another console may send it too.
_CRITICAL_PATIENCE_S, _PATIENCE_S = 20.0, 120.0
_LONGEST_ATTEMPT_S = 7.0  # any more was a freeze of this process
_INFORMED_S = 10.0
_SCRIPT = files("wakeline.consumers.store").joinpath("turn.lua").read_text()


class SharedTurns(Turns):
    """The output's thread calls `take` and `finish`, for one alert at a time. A second thread renews that claim.

    The lock keeps a renewal from landing in Redis after the outcome that it would overwrite.
    """

    def __init__(self, client: Any, key_prefix: str, stop: threading.Event) -> None:
        self._redis, self._prefix = client, key_prefix
        self._mine, self._beats = f"{_CLAIMED}{secrets.token_hex(8)} ", itertools.count()
        self._lock = threading.Lock()
        self._sending: str | None = None
        self._unnoted: dict[str, str] = {}
        self._seen, self._seen_at, self._still_s = "", 0.0, 0.0  # another's claim
        self._away_s: float | None = None
        self._informed_at = float("-inf")
        threading.Thread(target=self._tend, args=(stop,), name="turns", daemon=True).start()

    def _put(self, alert_id: str, value: str, replacing: str = "") -> str:
        arguments = self._mine, replacing, value, _KEPT_S
        return str(replicated(self._redis, "EVAL", _SCRIPT, 1, self._prefix + alert_id, *arguments).decode())

    def _claim(self, alert_id: str, replacing: str = "") -> str:
        return self._put(alert_id, f"{self._mine}{next(self._beats)}", replacing)

    def _is_abandoned(self, claim: str) -> bool:
        now = time.monotonic()
        self._still_s = self._still_s + min(_BEAT_S, now - self._seen_at) if claim == self._seen else 0.0
        self._seen, self._seen_at = claim, now
        return self._still_s >= _ABANDONED_S

    def _ask(self, event: Waiting) -> str:
        began, found = time.monotonic(), self._claim(event.alert["id"])
        if self._is_abandoned(found) if found.startswith(_CLAIMED) else found and event.again:
            found = self._claim(event.alert["id"], found)
        if found:
            return WAIT if found.startswith(_CLAIMED) else found
        return MINE if time.monotonic() - began < _ABANDONED_S / 2 else WAIT

    def _note_away(self, error: Exception) -> None:
        if self._away_s is None:
            logger.warning("Alerts wait for Redis, in case another console is sending them: %s", error)
            self._away_s, self._still_s = 0.0, 0.0

    def take(self, event: Waiting) -> str:
        if (away_s := self._away_s) is not None:
            answer = MINE if away_s >= (_CRITICAL_PATIENCE_S if event.critical else _PATIENCE_S) else WAIT
        else:
            try:
                answer = self._ask(event)
            except redis.RedisError as error:
                self._note_away(error)
                return WAIT
        self._sending = event.alert["id"] if answer == MINE else None
        return answer

    def _note_outcomes(self) -> None:
        for alert_id, outcome in self._unnoted.copy().items():
            if outcome:
                replicated(self._redis, "SET", self._prefix + alert_id, outcome, "EX", _KEPT_S)
            else:
                self._put(alert_id, "")
            if self._unnoted[alert_id] == outcome:
                del self._unnoted[alert_id]

    def finish(self, event: Waiting, outcome: str | None) -> None:
        self._unnoted[event.alert["id"]], self._sending = outcome or "", None
        if self._away_s is None:
            try:
                with self._lock:
                    self._note_outcomes()
            except redis.RedisError as error:
                self._note_away(error)

    def _beat(self) -> None:
        with self._lock:
            self._note_outcomes()
            if sending := self._sending:
                self._claim(sending)
            elif self._away_s is not None:
                self._redis.set(self._prefix, "", ex=1)  # a full or read-only Redis still answers a ping
            self._note_outcomes()  # of a delivery that has ended meanwhile
            self._away_s = None

    def _tend(self, stop: threading.Event) -> None:
        began = time.monotonic()
        while not stop.wait(_BEAT_S):
            try:
                if self._sending or self._unnoted or self._away_s is not None:
                    self._beat()
            except redis.RedisError as error:
                self._note_away(error)
                self._away_s = (self._away_s or 0) + min(_LONGEST_ATTEMPT_S, time.monotonic() - began)
            began = time.monotonic()

    def sent_elsewhere(self, ids: Sequence[str]) -> list[str]:
        if ids and self._away_s is None:
            try:
                outcomes = self._redis.mget([self._prefix + each for each in ids])
                return [each for each, outcome in zip(ids, outcomes, strict=True) if outcome == SENT.encode()]
            except redis.RedisError as error:
                self._note_away(error)
        return []

    def note_informed(self) -> None:
        self._informed_at = time.monotonic()

    @property
    def is_informed(self) -> bool:
        return time.monotonic() - self._informed_at < _INFORMED_S
