"""The times when a feed was not heard, or Wakeline itself was not watching, by the wall clock."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from wakeline.consumers.store.history import History

SILENT_S = 120.0
ITSELF = ""
_SAVE_S = 5.0
_STOPPED = "Wakeline was stopped"


@dataclass
class _Stretch:
    first: float
    last: float
    cause: str | None = None  # of its end


class Outages:
    """The history has a row for each stretch in which a feed was heard. What lies between them is an outage."""

    def __init__(self, history: History) -> None:
        self._history, self._saved_at = history, 0.0
        self._unsaved: dict[tuple[str, float], _Stretch] = {}
        stored = "SELECT feed, max(first), last FROM hearings WHERE feed <> ? GROUP BY feed"
        self._latest = {feed: _Stretch(first, last) for feed, first, last in history.database.ask(stored, (ITSELF,))}

    def _hear(self, name: str, moment: float) -> None:
        stretch = self._latest.get(name)
        if not stretch or stretch.cause or moment - stretch.last > SILENT_S:
            stretch = self._latest[name] = _Stretch(moment, moment)
        if moment >= stretch.last:
            stretch.last, self._unsaved[name, stretch.first] = moment, stretch

    def observe(self, feeds: Iterable[dict[str, Any]], trouble: str | None, now: float) -> None:
        for feed in feeds:
            if feed["heard"]:
                self._hear(feed["name"], feed["heard"])
        if not trouble:
            self._hear(ITSELF, now)
        elif (own := self._latest.get(ITSELF)) and not own.cause:
            own.cause, self._unsaved[ITSELF, own.first] = trouble, own
        if now - self._saved_at >= _SAVE_S:
            self._saved_at = now
            self.save()

    def save(self) -> None:
        unsaved, self._unsaved = self._unsaved, {}

        def save(database: Any) -> None:
            for (feed, first), stretch in list(unsaved.items()):
                values = stretch.last, stretch.cause, feed, first
                lengthen = "UPDATE hearings SET last = ?, cause = ? WHERE feed = ? AND first = ?"
                if not database.execute(lengthen, values).rowcount:
                    database.execute("INSERT INTO hearings (last, cause, feed, first) VALUES (?, ?, ?, ?)", values)

        if unsaved and not self._history.database.write_if_room(save):
            self._unsaved = unsaved | self._unsaved

    def since(self, moment: float, feeds: Iterable[dict[str, Any]], now: float) -> list[dict[str, Any]]:
        """Each has `what`, `start` and `end`. One that lasts has no end, and a feed never heard has no start."""
        self.save()
        statement = """SELECT iif(feed = :itself, coalesce(cause, :stopped), feed) AS what, start, end FROM (
            SELECT feed, cause, last AS start, lead(first) OVER (PARTITION BY feed ORDER BY first) AS end FROM hearings)
            WHERE end >= :moment ORDER BY start"""
        values = {"itself": ITSELF, "stopped": _STOPPED, "moment": moment}
        outages = list(map(dict, self._history.database.ask(statement, values)))
        for name in (feed["name"] for feed in feeds if not feed.get("ended")):
            if not (stretch := self._latest.get(name)) or now - stretch.last > SILENT_S:
                outages.append({"what": name, "start": stretch and stretch.last, "end": None})
        if (own := self._latest.get(ITSELF)) and own.cause:
            outages.append({"what": own.cause, "start": own.last, "end": None})
        return outages
