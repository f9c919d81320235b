"""Limits on guessing passwords and tokens. Each console counts for itself."""

import math
import threading
import time
from collections.abc import Hashable

from fastapi import HTTPException

WINDOW_S = 300.0
MOST_BY_NAME, MOST_BY_ADDRESS = 5, 20
_MOST_COUNTED = 10_000


class Guesses:
    """A guess counts from when it is made, so that many at once gain nothing. A right one is then forgiven."""

    def __init__(self, most: int) -> None:
        self._most, self._lock = most, threading.Lock()
        self._made: dict[str, dict[Hashable, float]] = {}

    def count(self, who: str, guess: Hashable) -> None:
        """The same guess counts once, so a program with an old token locks out no other on its machine."""
        now = time.monotonic()
        with self._lock:
            made = {each: at for each, at in self._made.pop(who, {}).items() if now - at < WINDOW_S}
            self._made[who] = made
            if len(self._made) > _MOST_COUNTED:
                del self._made[next(iter(self._made))]
            if guess not in made and len(made) >= self._most:
                wait_s = math.ceil(min(made.values()) + WINDOW_S - now)
                refusal = f"Too many wrong attempts. Try again in {math.ceil(wait_s / 60)} min."
                raise HTTPException(429, refusal, {"Retry-After": str(wait_s)})
            made.setdefault(guess, now)

    def forgive(self, who: str, guess: Hashable) -> None:
        with self._lock:
            self._made.get(who, {}).pop(guess, None)
