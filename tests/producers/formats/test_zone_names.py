"""Times that end in a zone's abbreviation."""

import json

import pandas as pd
import pytest

from tests.producers.formats.test_nmea import position
from wakeline.base.errors import WakelineError
from wakeline.producers.formats.json_messages import JsonDecoder
from wakeline.producers.messages import Tally
from wakeline.producers.reading import ReadOptions

# The clocks go back among these, so that 02:00 and 02:30 come twice.
MOMENTS = pd.date_range("2023-10-28 23:00", periods=8, freq="30min", tz="UTC").tz_convert("Europe/Oslo")
TIMES = [moment.timestamp() for moment in MOMENTS]


def table(pattern="%F %T %Z", moments=MOMENTS, **others):
    return pd.DataFrame({"mmsi": 219000001, "time": moments.strftime(pattern), "lat": 56.1, "lon": 11.2, **others})


FILES = {
    "csv": table().to_csv(),
    "in brackets": table("%d.%m.%Y %H:%M (%Z)").to_csv(),
    "as Java writes them": table("%a %b %d %T %Z %Y").to_csv(),
    "with the date apart": table("%I:%M %p %Z", date=MOMENTS.strftime("%F")).to_csv(),
    "beside the time of export": table(exported="2024-01-01 00:00").to_csv(),
    "json": table().to_json(orient="records"),
    "nmea": "\n".join(f"{time} {position()}" for time in table()["time"]),
}


@pytest.mark.parametrize("form", FILES)
def test_they_are_read_by_the_zone_given_and_refused_without(read, form, caplog):
    assert read(FILES[form], time_zone="Europe/Oslo")["time"].tolist() == TIMES and not caplog.text
    with pytest.raises(WakelineError, match=r"end in CEST.*--time-zone"):
        read(FILES[form])


def test_an_offset_serves_for_one_name_only(read):
    assert read(table(moments=MOMENTS[4:]).to_csv(), time_zone="UTC+1")["time"].tolist() == TIMES[4:]
    with pytest.raises(WakelineError, match="both CEST and CET"):
        read(FILES["csv"], time_zone="UTC+1")


def test_a_place_that_has_another_name_is_warned_of(read, caplog):
    read(FILES["csv"], time_zone="Asia/Tokyo")
    assert "CET were read as JST" in caplog.text


def test_no_zone_is_asked_for_where_the_times_are_known_without(read):
    assert read(table(received=TIMES).to_csv())["time"].tolist() == TIMES
    assert read(table("%F %T GMT", MOMENTS.tz_convert("UTC")).to_csv())["time"].tolist() == TIMES
    assert read(f"Started 2023-10-29 01:00:00 CEST\n{TIMES[0]} {position()}")["time"].tolist() == TIMES[:1]


@pytest.mark.parametrize(("zone", "wanted"), [(None, TIMES[1]), ("Europe/Oslo", TIMES[0])])
def test_a_live_feed_loses_nothing(zone, wanted):
    decoder = JsonDecoder("feed", ReadOptions(time_zone=zone), Tally())
    record = json.dumps(table().to_dict("records")[0]).encode()
    assert decoder.decode(record, arrival=TIMES[1])["time"].tolist() == [wanted]
