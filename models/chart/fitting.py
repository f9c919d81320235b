"""Learns the chart from minutes, which must be in order of vessel, track and time.

A mark needs several vessels or visits, and a fair share of those that came by, so marks do not spread with training.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from wakeline.base.seamanship import STEAMING_KN, STOPPED_KN, UNDER_WAY_KN
from wakeline.base.toolkit.arrays import Table
from wakeline.base.vessel_classes import Size
from wakeline.models.chart import marks
from wakeline.models.chart.drawing import Lanes, around, cells_at, drawn, subdivided
from wakeline.models.chart.marks import Chart, ChartLevel, cell_centres, offsets_within

Inland = Callable[[Table, Table, float], Table]  # which latitudes and longitudes lie so many degrees inland

KNOWN_WATERS_VESSELS, _SELDOM = 10, 0.1
LANE_SHIPS, LANE_SHARE = 15, 0.95
_NEW_VISIT_S = 3600
_LEAST_VISITS, _STOPPING_SHARE, _CLOSE_SHARE = 2, 0.2, 0.05
_SHIP_REACH, _BOAT_REACH = 2, 1  # in cells: ships anchor a mile apart
_OCCASION_HOURS = 12
_LANE_DEGREES = 45
_LANE_HOURS = 12  # a channel may be one-way for a tide, and then the other
_LAND_VESSELS = 3
_LOST_S, _HEARD_PASSAGES, _LOST_SHARE = 1200, 4, 0.05  # chosen on ships silenced off California
_HEARD_OVER_S = 86400  # radio carries farther on some days
# Half a block; and shorelines are good to a few hundred metres, with ports built out beyond them.
_INLAND_DEGREES = 0.02


def _described(minutes: Table) -> pd.DataFrame:
    frame = pd.DataFrame(
        {
            name: minutes[name]
            for name in ("mmsi", "time", "sog", "cog", "close_pass", "at_berth", "at_anchor", "shore_m")
        }
    )
    large = minutes["size"] == Size.LARGE
    frame["large"], frame["stopped"], frame["passing"] = large, frame.sog < STOPPED_KN, frame.sog > STEAMING_KN
    for level in (ChartLevel.AREA, ChartLevel.DISTRICT, ChartLevel.BLOCK, ChartLevel.SPOT):
        frame[level] = cells_at(level, minutes["lat"], minutes["lon"])
    # A visit is a passage and the stop that ends it.
    passing = frame.passing.where(frame.stopped | frame.passing).astype(float).ffill()
    frame["visit"] = (
        (frame.mmsi.diff() != 0) | (passing.diff() > 0) | (frame.passing & (frame.time.diff() > _NEW_VISIT_S))
    ).cumsum()
    return frame


def _spread(rows: pd.DataFrame, level: int, reach: int) -> pd.DataFrame:
    """Each row, once for every cell within reach of its own."""
    offsets = offsets_within(reach)
    spread = rows.loc[rows.index.repeat(len(offsets))].reset_index(drop=True)
    spread[level] += np.tile(offsets, len(rows))
    return spread


def _count(rows: pd.DataFrame, level: int, what: str, reach: int = 0) -> pd.Series:
    return _spread(rows[[level, what]].drop_duplicates(), level, reach).groupby(level)[what].nunique()


def _occasions(doing: pd.DataFrame, level: int, reach: int) -> pd.Series:
    """In how many different periods a visit began to do it. Ships that are held up together are one."""
    began = doing.groupby("visit").time.transform("min")
    spread = _spread(doing.assign(began=began)[[level, "began"]].drop_duplicates(), level, reach)
    span = spread.groupby(level).began
    return 1 + (span.max() - span.min()) // (_OCCASION_HOURS * 3600)


def _where_usual(doing: pd.DataFrame, passing: pd.DataFrame, level: int, reach: int, share: float) -> Table:
    visits = _count(doing, level, "visit", reach)
    passages = _count(passing, level, "visit").reindex(visits.index, fill_value=0)
    return visits.index[(visits >= _LEAST_VISITS) & (visits >= share * passages)].to_numpy(np.int64)


def _where_stopping(stopped: pd.DataFrame, passing: pd.DataFrame, level: int, reach: int) -> Table:
    """Where many pass through, one bad day makes no stopping place."""
    usual = _where_usual(stopped, passing, level, reach, _STOPPING_SHARE)
    through = passing[~passing.visit.isin(stopped.visit)]
    is_route = _count(through, level, "visit").reindex(usual, fill_value=0) >= KNOWN_WATERS_VESSELS
    return usual[(~is_route | (_occasions(stopped, level, reach).reindex(usual) > 1)).to_numpy()]


def _with_at_least(vessels: int, rows: pd.DataFrame, level: int) -> Table:
    counts = _count(rows, level, "mmsi")
    return counts.index[counts >= vessels].to_numpy(np.int64)


def _passed_through(vessels: pd.DataFrame) -> Table:
    passed = _count(vessels[vessels.passing], ChartLevel.DISTRICT, "mmsi")
    stopped = _count(vessels[vessels.stopped], ChartLevel.DISTRICT, "mmsi").reindex(passed.index, fill_value=0)
    return passed.index[(passed >= KNOWN_WATERS_VESSELS) & (stopped <= _SELDOM * passed)].to_numpy(np.int64)


def _lanes(ships: pd.DataFrame) -> Lanes:
    """Cells around which nearly every passage of a ship has one course. A channel's sides are too close for it."""
    radians = np.radians(ships.cog)
    ships = ships.assign(east=np.sin(radians), north=np.cos(radians)).dropna(subset="cog")
    own = ships.groupby([ChartLevel.SPOT, "mmsi", "visit"], as_index=False)[["east", "north", "time"]].mean()
    near = _spread(own, ChartLevel.SPOT, 1).groupby([ChartLevel.SPOT, "mmsi", "visit"], as_index=False).mean()
    sums = near.groupby(ChartLevel.SPOT)[["east", "north"]].transform("sum")
    near["course"] = np.degrees(np.arctan2(sums.east, sums.north))
    near["along"] = np.cos(np.arctan2(near.east, near.north) - np.radians(near.course)) > np.cos(
        np.radians(_LANE_DEGREES)
    )
    cells = (
        near[near.along]
        .groupby(ChartLevel.SPOT)
        .agg(ships=("mmsi", "nunique"), course=("course", "first"), first=("time", "min"), last=("time", "max"))
    )
    share = near.groupby(ChartLevel.SPOT).along.mean().reindex(cells.index)
    lasting = cells["last"] - cells["first"] >= _LANE_HOURS * 3600
    cells = cells[
        (cells.ships >= LANE_SHIPS) & (share >= LANE_SHARE) & lasting & cells.index.isin(own[ChartLevel.SPOT])
    ]
    return Lanes(cells.index.to_numpy(np.int64), cells.course.to_numpy(), cells.ships.to_numpy())


def _lying_off(ships: pd.DataFrame) -> pd.DataFrame:
    slow = ships[(ships.sog < UNDER_WAY_KN) & (ships.shore_m > 0) & ~ships.at_berth]
    times = slow.groupby("visit").time
    return slow[times.transform("max") - times.transform("min") >= 2 * _NEW_VISIT_S]


def _well_heard(ships: pd.DataFrame) -> Table:
    """A ship is lost where its minutes break off under way, as at the edge of the feed's reach."""
    breaks_off = (ships.mmsi.diff(-1) != 0) | (-ships.time.diff(-1) >= _LOST_S)
    lost = ships[breaks_off & ships.passing & (ships.time < ships.time.max() - _LOST_S)]
    passages = _count(ships[ships.passing], ChartLevel.DISTRICT, "visit")
    losses = _count(lost, ChartLevel.DISTRICT, "visit").reindex(passages.index, fill_value=0)
    times = ships[ships.passing].groupby(ChartLevel.DISTRICT).time
    is_usual = (passages >= _HEARD_PASSAGES) & (times.max() - times.min() >= _HEARD_OVER_S)
    return passages.index[is_usual & (losses <= _LOST_SHARE * passages)].to_numpy(np.int64)


def _untravelled_land(frame: pd.DataFrame, inland: Inland) -> Table:
    """Rivers and canals are land to a shoreline, so only cells that no vessel came near count."""
    blocks = subdivided(
        around(_with_at_least(_LAND_VESSELS, frame, ChartLevel.AREA)), ChartLevel.AREA, ChartLevel.BLOCK
    )
    return np.setdiff1d(
        blocks[inland(*cell_centres(blocks), _INLAND_DEGREES)], around(frame[ChartLevel.BLOCK].to_numpy())
    )


def fit_chart(minutes: Table, inland: Inland) -> Chart:
    frame = _described(minutes)
    ships, stopped, passing = frame[frame.large], frame[frame.stopped], frame[frame.passing]
    berths = _where_usual(frame[frame.at_berth], passing[:0], ChartLevel.SPOT, 0, 0)
    anchorages = _where_stopping(frame[frame.at_anchor], passing, ChartLevel.SPOT, _BOAT_REACH)
    marked = {
        marks.BERTH: berths,
        marks.ANCHORAGE: np.setdiff1d(anchorages, berths),
        marks.VISITED: frame[ChartLevel.AREA].unique(),
        marks.SHIPS_PASS: _passed_through(ships),
        marks.BOATS_PASS: _passed_through(frame),
        marks.CLOSE_PASSES: _where_usual(frame[frame.close_pass], passing, ChartLevel.BLOCK, 1, _CLOSE_SHARE),
        marks.WELL_HEARD: _well_heard(ships),
        marks.LAND: _untravelled_land(frame, inland),
        marks.SHIPS_STOP: _where_stopping(ships[ships.stopped], ships[ships.passing], ChartLevel.SPOT, _SHIP_REACH),
        marks.SHIPS_WAIT: _where_stopping(_lying_off(ships), ships[ships.passing], ChartLevel.DISTRICT, 2),
        marks.BOATS_STOP: _where_stopping(stopped, passing, ChartLevel.SPOT, _BOAT_REACH),
    }
    return drawn(marked, _lanes(ships[ships.passing]))
