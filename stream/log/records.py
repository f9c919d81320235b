"""The log that the engine reads: one row for each report, tick or end mark. Unknown numbers are NaN."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from wakeline.models.arrays import Row as Row
from wakeline.models.arrays import Table as Table
from wakeline.models.network.variables import WEATHER as WEATHER
from wakeline.models.records import Record, f4, f8, u1, u2, u4

REPORT_VERSION = 1

POSITION = 0
BEACON = 1  # a distress beacon; status 14 means that it is active
SILENCE = 2  # the vessel has not been heard for a while; `local_count` others around where it should be have
TICK = 3  # the feed's clock has reached `time`; goes to every partition
END = 4  # the feed is over; goes to every partition

NAME_BYTES = 48
NO_STATUS = 255
CLOSE_M, LOCAL_M = 500.0, 2000.0


class Particulars(Record):
    name: Annotated[Any, f"S{NAME_BYTES}"]  # UTF-8, and empty if unknown; to compiled code, an array of bytes
    ship_type: u1  # the AIS code; 0 if unknown
    length: u2  # metres; 0 if unknown
    width: u2


class Motion(Record):
    lat: f8
    lon: f8
    sog: f4  # knots
    cog: f4  # degrees true
    heading: f4


class Neighbour(Record):
    mmsi: u4  # 0 if there is none
    east: f4  # metres from the reporting vessel
    north: f4
    sog: f4
    cog: f4
    ship_type: u1
    length: u2
    width: u2


class _Heading(Record):
    kind: u1
    feed: u4  # whose clock the row runs on
    time: f8  # seconds since 1970, UTC
    known: f8  # the feed's clock when the row was logged; later than `time` for a late report
    mmsi: u4


class _Flags(Record):
    status: u1
    coarse: bool  # a long-range report, good to 0.1 minute only


class Report(Particulars, _Flags, Motion, _Heading):
    close_count: u1
    local_count: u1
    nearest: Neighbour
    threat: Neighbour  # the vessel that will pass closest within the next minutes
    weather: Annotated[Table, "<f4", len(WEATHER)]


REPORT, PARTICULARS, MOTION = Report.dtype, Particulars.dtype.descr, Motion.dtype.descr


def end_marks(feeds: Sequence[int], time: float = 0.0) -> Table:
    marks = np.zeros(len(feeds), REPORT)
    marks["kind"], marks["feed"], marks["time"], marks["known"] = END, feeds, time, time
    return marks


def take(table: Table, rows: Table) -> Table:
    """`table[rows]`, copied as plain bytes: NumPy copies a structured row field by field, many times slower."""
    indices = np.flatnonzero(rows) if rows.dtype == bool else rows
    return table.view(f"V{table.itemsize}").take(indices, axis=0).view(table.dtype)


def joined(tables: Sequence[Table], dtype: np.dtype) -> Table:
    """`np.concatenate`, copied as plain bytes."""
    plain = f"V{dtype.itemsize}"
    return np.concatenate([np.empty(0, plain), *(table.view(plain) for table in tables)]).view(dtype)
