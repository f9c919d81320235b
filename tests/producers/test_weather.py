"""Weather tables as people save them."""

import numpy as np
import pytest

from tests import traffic
from tests.producers.formats.two_ships import FRAME
from wakeline.producers.weather import read_weather


@pytest.mark.parametrize(
    "row",
    ['2024-03-04 10:00,4.5,"10,000"', "2024-03-04 10:00;4,5;10.000", "2024-03-04 10:00;4,5;10 000"],
)
def test_a_thousands_mark_in_the_weather_is_no_decimal_mark(tmp_path, row):
    (tmp_path / "weather.csv").write_text(f"time{row[16]}wind{row[16]}visibility\n{row}\n")
    assert read_weather(tmp_path / "weather.csv").values[0, [0, 3]].tolist() == [4.5, 10_000]


def test_weather_that_misses_the_traffic_is_told_once(tmp_path, caplog):
    (tmp_path / "weather.csv").write_text("Time (UTC+2),wind,rain\n2024-03-04 12:00,4,-999\n")
    weather = read_weather(tmp_path / "weather.csv")
    caplog.clear()
    assert weather.at(np.array([traffic.START]))[0, [0, 2]] == pytest.approx([4, np.nan], nan_ok=True)
    assert not caplog.text
    weather.at(FRAME["time"].to_numpy()), weather.at(FRAME["time"].to_numpy())
    assert caplog.text.count("does not cover the traffic at 2024-03-04T23:56:00Z") == 1
