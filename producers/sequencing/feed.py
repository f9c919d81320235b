"""One feed's place in the log, as the compiled sequencer writes it."""

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f8, i8, u4
from wakeline.stream.log.records import Report

MOST_APPROACHES, MOST_JOINING = 32, 62  # that one message can tell of; other ships join their area when next heard
SPARE_ROWS = MOST_APPROACHES + MOST_JOINING + 2  # the most that one message adds to the log, silences apart


class Feed(Record):
    id: u4
    tick: f8
    now: f8
    strangers: f8  # vessels that have lately been logged, and are not yet established
    strangers_time: f8
    rows: i8  # this and the rest count since they were last read
    fresh: i8  # fixes that are their vessel's newest
    behind: i8  # fixes that are not, since this same feed has given a newer one
    stale: i8  # fixes too old to be told from repeats
    duplicates: i8
    refused: i8
    misplaced: i8  # by a faulty receiver


@compiled
def append_row(log: Table, feed: Feed, kind: int, time: float, known: float) -> Report:
    row: Report = log[feed.rows]
    feed.rows += 1
    row.kind, row.feed, row.time, row.known = kind, feed.id, time, known
    return row
