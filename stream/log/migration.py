"""Rows of the log that earlier releases wrote. Their layouts are in `released/`, and never change."""

from functools import cache
from importlib.resources import files

import numpy as np

from wakeline.base.geometry import KNOT
from wakeline.base.seamanship import STEAMING_KN
from wakeline.base.toolkit.arrays import Table, joined, take
from wakeline.base.toolkit.layouts import read_layouts
from wakeline.base.toolkit.records import restored
from wakeline.stream.log.records import PASSING_M, PASSING_S, REPORT, Neighbour, Report, RowKind


@cache
def released_layout(version: int) -> np.dtype:
    return read_layouts((files("wakeline.stream.log") / "released" / f"version_{version}.json").read_bytes())["reports"]


def _velocities(rows: Table) -> Table:
    return np.nan_to_num(rows["sog"] * KNOT * np.exp(1j * np.radians(rows["cog"])))


def up_to_date(stored: Table) -> Table:
    """Versions 1 and 2 stamped one threat on a fix. The faster ship carried a threat, and the lower MMSI a meeting."""
    reports = restored(stored, Report)
    if "threat" not in (stored.dtype.names or ()):
        return reports
    reports["nearest"]["carries"] = reports["nearest"]["mmsi"] < reports["mmsi"]
    rows = np.flatnonzero(stored["threat"]["mmsi"])
    approaches, others = take(reports, rows), restored(stored["threat"][rows], Neighbour)
    approaches["kind"], approaches["nearest"] = RowKind.APPROACH, others
    place, motion = others["north"] + 1j * others["east"], _velocities(others) - _velocities(approaches)
    seconds = -(place * motion.conj()).real / np.maximum(1e-6, np.abs(motion) ** 2)
    passing = (seconds > 0) & (seconds <= PASSING_S) & (np.abs(place + motion * seconds) <= PASSING_M)
    reports["close_pass"][rows] = passing & (approaches["sog"] > STEAMING_KN)
    alike = (approaches["sog"] == others["sog"]) & (approaches["mmsi"] < others["mmsi"])
    carried = (approaches["sog"] > others["sog"]) | alike
    order = np.argsort(np.append(np.arange(len(reports)), rows[carried]), kind="stable")
    return take(joined([reports, take(approaches, carried)], REPORT), order)
