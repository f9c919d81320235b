"""Times beside NMEA sentences that cannot be taken at face value."""

import numpy as np
import pytest

from tests import traffic
from tests.producers.formats.test_nmea import sentences, summed
from tests.producers.formats.two_ships import BARE, FRAME
from wakeline.producers.formats.nmea.decoder import NmeaDecoder
from wakeline.producers.formats.nmea.encode import to_nmea
from wakeline.producers.messages import Tally


@pytest.mark.parametrize("first", [0, 990_000_000, 1_709_546_400])
def test_a_count_of_samples_is_no_time(read, first):
    counts = first + (FRAME["time"] - FRAME["time"][0]) * 48_000 + FRAME.index * 1280
    lines = [f"{line},{count:.0f}\n" for line, count in zip(BARE, counts, strict=True)]
    assert np.isnan(read("".join(lines))["time"]).all()
    live = NmeaDecoder("feed", Tally())
    assert [live.decode(line.encode(), 2e9)["time"][0] for line in lines][4:] == [2e9] * (len(lines) - 4)


def test_times_hours_apart_are_no_count(read):
    ship = traffic.sail(219000001, [(1800, 12, 90)])[::900]
    lines = [line.rpartition("\\")[2].strip() for line in to_nmea(ship) if ",1,1,,A,1" in line]
    text = "".join(f"{line},{time:.0f}\n" for line, time in zip(lines, ship["time"], strict=True))
    assert len(ship) > 3 and read(text)["time"].tolist() == ship["time"].tolist()


@pytest.mark.parametrize("gps", ["GPRMC,100000,A,,,,,,,190704,,,A", "GPZDA,100000.00,19,07,2004,,"])
def test_a_gps_that_missed_its_rollover_is_set_right_or_doubted(read, caplog, gps):
    (base,) = sentences(type=4, mmsi=2190001, year=2024, month=3, day=4, hour=10, minute=0, second=0, lat=56, lon=11)
    lines = [summed(gps, "$")] * 4 + BARE[:1]
    assert read("\n".join(lines))["time"][0] < 1.1e9 and "no base station" in caplog.text
    assert set(read("\n".join([*lines, base, *lines]))["time"]) == {traffic.START}
