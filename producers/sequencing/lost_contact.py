"""Keeps time going in the log for a live feed that has fallen silent, or that no process reads any more."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from wakeline.base.toolkit.arrays import Table, joined
from wakeline.stream.log.records import END, REPORT, TICK, end_marks

SILENT_S = 120.0
_GIVEN_UP_S = 6 * 3600.0
_REVIEW_S = 10.0
_VERSION = 1


class _Heard(NamedTuple):
    known: float  # by the feed's clock
    at: float  # by this machine's


def _mark(feed: int, kind: int, known: float) -> Table:
    mark = end_marks([feed], known)
    mark["kind"], mark["doubtful"] = kind, True
    return mark


class LostContact:
    """Each feed has a small file in `folder`, which its reader keeps fresh. Several processes may share the folder."""

    def __init__(self, folder: Path | None, clock: Callable[[], float] = time.time) -> None:
        self._folder, self._clock = folder, clock
        self._started = self._reviewed = clock()
        self._feeds: dict[int, _Heard | None] = {}

    def _read(self, feed: int) -> tuple[_Heard | None, float]:
        """And when that was written."""
        try:
            note = json.loads((self._folder / f"{feed}.json").read_text()) if self._folder else {}
            return _Heard(note["known"], note["at"]), note["written"]
        except (OSError, ValueError, KeyError):
            return None, 0.0

    def _write(self, feed: int, heard: _Heard | None) -> None:
        if not self._folder:
            return
        path = self._folder / f"{feed}.json"
        with suppress(OSError):  # a full disk is told of by what matters more, and this is written again soon
            if heard is None:
                path.unlink()
                return
            self._folder.mkdir(parents=True, exist_ok=True)
            note = {"version": _VERSION, "written": self._clock(), **heard._asdict()}
            path.with_suffix(".new").write_text(json.dumps(note))
            path.with_suffix(".new").replace(path)

    def _unread_feeds(self, now: float) -> dict[int, _Heard | None]:
        names = (path.stem for path in self._folder.glob("*.json")) if self._folder else ()
        notes = {feed: self._read(feed) for feed in map(int, filter(str.isdigit, names)) if feed not in self._feeds}
        return {feed: heard for feed, (heard, written) in notes.items() if now - written >= SILENT_S}

    def _review(self, now: float) -> list[Table]:
        marks, unread = [], self._unread_feeds(now)
        # At a start, a feed's own backlog may yet come.
        for feed, heard in (unread | (self._feeds if now - self._started >= SILENT_S else {})).items():
            if heard and (silent_s := now - heard.at) >= SILENT_S:
                marks.append(_mark(feed, END if silent_s >= _GIVEN_UP_S else TICK, heard.known + silent_s))
                if silent_s >= _GIVEN_UP_S:
                    self.forget(feed)
        self.save()
        return marks

    def forget(self, feed: int) -> None:
        self._write(feed, None)
        if feed in self._feeds:
            self._feeds[feed] = None

    def save(self) -> None:
        for feed, heard in self._feeds.items():
            if heard:
                self._write(feed, heard)

    def marks_before(self, feed: int, known: Table) -> Table:
        """Called for every chunk of a live feed, with the times of its rows. Gives the rows that go before those."""
        now, marks = self._clock(), []
        heard = self._feeds[feed] = self._feeds[feed] if feed in self._feeds else self._read(feed)[0]
        if len(known):
            self._feeds[feed] = _Heard(float(known[-1]), now)
            if not heard:
                self.save()
            elif min(now - heard.at, known[0] - heard.known) >= SILENT_S:
                marks.append(_mark(feed, TICK, known[0]))
        if abs(now - self._reviewed) >= _REVIEW_S:
            self._reviewed = now
            marks += self._review(now)
        return joined(marks, REPORT)
