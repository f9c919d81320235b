import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.traffic import LAT, LON, START, normal_traffic, sail, together
from wakeline.base.vessel_classes import Size
from wakeline.models.chart import marks
from wakeline.models.chart.fitting import fit_chart
from wakeline.models.chart.marks import NO_CELL, find_key, is_marked, marked_cell

MINUTE = [
    ("mmsi", "u4"),
    ("size", "u1"),
    ("length", "u2"),
    ("close_pass", "?"),
    ("at_berth", "?"),
    ("at_anchor", "?"),
]
MINUTE += [(name, "f8") for name in ("time", "lat", "lon", "sog", "cog", "shore_m")]
TRAFFIC = normal_traffic(24)
IN_THE_LANE = LAT, LON + 0.2


def chart_of(*vessels):
    fixes = np.sort(together(*vessels), order=["mmsi", "time"])
    minutes = np.zeros(len(fixes), MINUTE)
    for name in set(minutes.dtype.names) & set(fixes.dtype.names):
        minutes[name] = fixes[name]
    minutes["size"], minutes["shore_m"] = np.where(minutes["length"] >= 80, Size.LARGE, Size.SMALL), 20_000
    return fit_chart(minutes, lambda lats, lons, margin: np.zeros(len(lats), bool))


def stoppers(count, lat):
    return [sail(219500000 + n, [(5, 10, 90), (60, 0, 90)], lat=lat, lon=LON + 0.176) for n in range(count)]


@pytest.mark.parametrize(("count", "lat", "marked"), [(1, LAT - 0.3, False), (2, LAT - 0.3, True), (3, LAT, False)])
def test_a_stopping_place_takes_several_stops_and_a_fair_share_of_those_who_pass(count, lat, marked):
    chart = chart_of(TRAFFIC, *stoppers(count, lat))
    assert is_marked(chart, marks.SHIPS_STOP, lat, LON + 0.2) == marked
    assert not is_marked(chart, marks.SHIPS_STOP, lat, LON + 0.26)


@pytest.mark.parametrize(("days_apart", "marked"), [(0, False), (1, True)])
def test_one_bad_day_makes_no_anchorage_of_a_lane(days_apart, marked):
    legs = [(5, 10, 90), (480, 0, 90)]
    held = [
        sail(219500000 + n, legs, lon=LON + 0.176, start=START + 600 * n + 86400 * days_apart * n) for n in range(20)
    ]
    chart = chart_of(TRAFFIC, *held)
    assert is_marked(chart, marks.SHIPS_STOP, *IN_THE_LANE) == marked
    assert marked or not is_marked(chart, marks.SHIPS_WAIT, *IN_THE_LANE)


def test_boats_that_stop_make_no_anchorage_for_ships():
    boats = [sail(219500000 + n, [(60, 0, 0)], lat=LAT - 0.3, length=12, ship_type=37) for n in range(5)]
    chart = chart_of(TRAFFIC, *boats)
    assert [is_marked(chart, mark, LAT - 0.3, LON) for mark in (marks.BOATS_STOP, marks.SHIPS_STOP)] == [True, False]


def test_a_lane_is_one_way_and_a_channel_is_not():
    chart = chart_of(TRAFFIC)
    assert chart.cells["lane_course"][marked_cell(chart, marks.ONE_WAY, *IN_THE_LANE)] == pytest.approx(90, abs=2)
    back = [
        sail(219500000 + n, [(90, 12, 270)], lat=LAT + 0.002, lon=LON + 0.4, start=START + n * 3600) for n in range(10)
    ]
    assert not is_marked(chart_of(TRAFFIC, *back), marks.ONE_WAY, *IN_THE_LANE)


def test_one_tides_convoy_is_no_lane():
    assert not is_marked(chart_of(normal_traffic(8)), marks.ONE_WAY, *IN_THE_LANE)


@given(st.lists(st.integers(0, 9), max_size=20).map(sorted), st.integers(-1, 10))
def test_a_key_is_found_at_its_first_place(keys, key):
    """A watch list may have one key twice, with the graver entry first."""
    assert find_key(np.array(keys, np.int64), key) == (keys.index(key) if key in keys else NO_CELL)
