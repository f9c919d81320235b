"""Keeps time going in the log for a live feed that has fallen silent, or that no ingest reads any more."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.stream.log.records import RowKind, end_marks

SILENT_S = 120.0
GIVEN_UP_S = 6 * 3600.0
_REVIEW_S = 10.0

Heard = tuple[float, float]  # by the feed's clock, and by the log's


def _mark(feed: int, kind: int, known: float) -> Table:
    mark = end_marks([feed], known)
    mark["kind"], mark["doubtful"] = kind, True
    return mark


@dataclass
class LostContact:
    """`now` is always when the latest chunk was put in the log."""

    feeds: dict[int, Heard] = field(default_factory=dict)
    started: float = np.nan  # since when the log has had no gap
    reviewed: float = np.nan

    def hear(self, feed: int, known: Table, now: float) -> list[Table]:
        """Called with the times of a feed's next rows. Gives the marks that go before those."""
        (then_known, then), self.feeds[feed] = self.feeds.get(feed, (np.nan, np.nan)), (float(known[-1]), now)
        return [_mark(feed, RowKind.TICK, known[0])] if now - then >= SILENT_S <= known[0] - then_known else []

    def review(self, now: float) -> list[Table]:
        if abs(now - self.reviewed) < _REVIEW_S:
            return []
        if not abs(now - self.reviewed) <= SILENT_S / 2:
            self.started = now
        self.reviewed, marks = now, []
        # After a gap, a feed's own backlog may yet come.
        for feed, (known, then) in list(self.feeds.items()) if now - self.started >= SILENT_S else ():
            if (silent_s := now - then) >= SILENT_S:
                marks.append(_mark(feed, RowKind.END if silent_s >= GIVEN_UP_S else RowKind.TICK, known + silent_s))
                if silent_s >= GIVEN_UP_S:
                    del self.feeds[feed]
        return marks

    def adopt(self, feeds: Mapping[int, Heard]) -> None:
        """From an earlier release, unless the feed has gone on since."""
        for feed, heard in feeds.items():
            if self.feeds.get(feed, heard)[0] - heard[0] < SILENT_S:
                self.feeds[feed] = heard
