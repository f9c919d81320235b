"""A short list that people keep in the console: the watch list, routines, rules, accounts or sessions.

Of two changes to an entry the later stands, and a removal is remembered. So copies can be merged in any order, each
console of a cluster has its own, and they put back what Redis loses.
"""

import json
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

import redis

from wakeline.base.errors import WakelineError
from wakeline.consumers.store.damage import read_or_discard
from wakeline.consumers.store.shelves import Shelf

VERSION = 1
Entry = dict[str, Any]  # with `changed`, and perhaps `expires`, in seconds since 1970
_Entries = dict[Any, Entry]
_OWN_FIELDS = ("changed", "expires")


class Layout(NamedTuple):
    name: str  # of its file, and of its key in Redis
    field: str  # of the document, which holds the entries
    key: str  # of an entry, which tells it from the others
    needs: tuple[str, ...] = ()
    is_secret: bool = False

    @property
    def file(self) -> str:
        return f"{self.name}.json"


def _recency(entry: Entry) -> tuple[float, str]:
    return entry.get("changed", 0), json.dumps(entry, sort_keys=True)


def _is_current(entry: Entry) -> bool:
    return not entry.get("expires") or entry["expires"] > time.time()


class KeptList:
    """Any thread may use it. With a `shared` shelf, `exchange` must be called from time to time."""

    def __init__(self, layout: Layout, shelf: Shelf, shared: Shelf | None = None) -> None:
        self.layout, self._shelf, self._shared = layout, shelf, shared
        self._lock = threading.RLock()
        self._entries: _Entries = {}
        self._content: bytes | None = None
        self._agreed: tuple[bytes | None, _Entries] | None = None  # the shared content and these entries, when alike

    def _decoded(self, content: bytes | None) -> list[Entry]:
        name, field, key, needs, _ = self.layout
        try:
            stored: Any = {"version": VERSION, field: []} if content is None else json.loads(content)
            if stored["version"] > VERSION:
                raise WakelineError(f"the console's {name} has format {stored['version']}: it needs a newer Wakeline")
            removed = [entry | {"removed": True} for entry in stored.get("removed", [])]
            if not all(entry.keys() >= set(needs) for entry in stored[field]):
                raise ValueError("an entry is incomplete")
            return list({entry[key]: entry for entry in (*stored[field], *removed)}.values())
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise WakelineError(f"the console's {name} cannot be read: {error!r}") from error

    def _merged(self, *lists: Iterable[Entry]) -> _Entries:
        entries: _Entries = {}
        for entry in filter(_is_current, (entry for each in lists for entry in each)):
            known = entries.get(key := entry[self.layout.key])
            entries[key] = entry if known in (None, entry) else max(entry, known, key=_recency)
        return entries

    def _writing(self, entries: _Entries, content: bytes | None) -> bytes:
        merged = self._merged(self._decoded(content), entries.values()).values()
        kept, removed = ([entry for entry in merged if ("removed" in entry) == wanted] for wanted in (False, True))
        return json.dumps({"version": VERSION, self.layout.field: kept, "removed": removed}).encode()

    def _take(self, entries: Iterable[Entry]) -> None:
        with self._lock:
            if (merged := self._merged(self._entries.values(), entries)) != self._entries:
                self._entries = merged

    def _refresh(self) -> _Entries:
        def read() -> None:
            if (content := self._shelf.read()) != self._content:
                self._take(self._decoded(content))
                self._content = content

        with self._lock:
            read_or_discard(read, self._shelf.discard)
            return self._entries

    def all(self) -> list[Entry]:
        """The oldest change first."""
        entries = (entry for entry in self._refresh().values() if "removed" not in entry and _is_current(entry))
        ordered = sorted(entries, key=lambda entry: entry.get("changed", 0))
        return [{name: value for name, value in entry.items() if name not in _OWN_FIELDS} for entry in ordered]

    def get(self, key: object) -> Entry | None:
        entry = self._refresh().get(key)
        return entry if entry and "removed" not in entry and _is_current(entry) else None

    def put(self, key: object, facts: Entry | None, must_store: bool = True) -> None:
        """With no facts, removes it. If it need not be stored, a full disk leaves it in memory."""
        with self._lock:
            before = self._refresh().get(key, {})
            entry = {"removed": True, "expires": before.get("expires")} if facts is None else facts
            entry = {self.layout.key: key} | entry | {"changed": max(time.time(), before.get("changed", 0) + 0.001)}
            with suppress(*([] if must_store else [OSError])):
                self._shelf.rewrite(lambda content: self._writing(self._entries | {key: entry}, content))
            self._take([entry])
        with suppress(redis.RedisError):  # a later exchange makes up for it
            self.exchange()

    def exchange(self) -> None:
        """No lock is held while Redis is asked, so that one that does not answer holds up no reader."""
        if not self._shared:
            return
        shared, content, own = self._shared, self._shared.read(), self._refresh()
        if self._agreed and self._agreed[0] == content and self._agreed[1] is own:
            return
        theirs = self._merged(read_or_discard(lambda: self._decoded(shared.read()), shared.discard))
        self._take(theirs.values())
        merged = self._entries
        if is_behind := self._merged(merged.values()) != theirs:
            shared.rewrite(lambda content: self._writing(merged, content))
        with self._lock, suppress(OSError):  # with a full disk, memory has it
            if self._merged(self._decoded(self._shelf.read())) != self._merged(merged.values()):
                self._shelf.rewrite(lambda content: self._writing(merged, content))
        self._agreed = None if is_behind else (content, merged)
