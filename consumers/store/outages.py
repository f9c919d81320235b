"""The times when a feed was not heard, by the wall clock."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from wakeline.consumers.store.history import History

SILENT_S = 120.0
_SAVE_S = 20.0


class Outages:
    """The history has a row for each stretch in which a feed was heard. What lies between them is an outage."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._saved: dict[str, float] = {}

    def observe(self, feeds: Iterable[dict[str, Any]]) -> None:
        for feed in feeds:
            if feed["heard"] and feed["heard"] - self._saved.get(feed["name"], 0) >= _SAVE_S:
                self._history.database.write_if_room(partial(self._save, feed))
                self._saved[feed["name"]] = feed["heard"]

    @staticmethod
    def _save(feed: dict[str, Any], database: Any) -> None:
        lengthen = "UPDATE hearings SET last = max(last, :heard) WHERE feed = :name AND last >= :heard - :silent"
        if not database.execute(lengthen, feed | {"silent": SILENT_S + _SAVE_S}).rowcount:
            database.execute("INSERT INTO hearings VALUES (:name, :heard, :heard)", feed)

    def since(self, moment: float, feeds: Iterable[dict[str, Any]], now: float) -> list[dict[str, Any]]:
        """Each has `feed`, `start` and `end`. One that lasts has no end, and a feed never heard has no start."""
        statement = """SELECT * FROM (
            SELECT feed, last AS start, lead(first) OVER (PARTITION BY feed ORDER BY first) AS end FROM hearings)
            WHERE end >= ? ORDER BY start"""
        ended = self._history.transact(lambda database: database.execute(statement, (moment,)).fetchall())
        silent = (feed for feed in feeds if not feed.get("ended") and now - (feed["heard"] or 0) > SILENT_S)
        return [*map(dict, ended), *({"feed": feed["name"], "start": feed["heard"], "end": None} for feed in silent)]
