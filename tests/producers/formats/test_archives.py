import gzip
import io
import json
import re
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import traffic
from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import joined
from wakeline.producers.formats.nmea.encode import to_nmea
from wakeline.producers.messages import MESSAGE, Tally
from wakeline.producers.reading import ReadOptions
from wakeline.producers.sequencing.sorting import SortedMessages, in_time_order
from wakeline.producers.sources import read_sorted
from wakeline.producers.weather import read_weather

MESSAGES = traffic.together(
    *(traffic.sail(219000001 + n, [(3, 10.5, 45)], start=traffic.START + 10 * 86400) for n in (0, 1))
)
CLEAN = traffic.csv_text(MESSAGES)
HEADER, *ROWS = CLEAN.splitlines()


def dated(spelling):
    return re.sub(r"2024-03-14T10:(\d\d):(\d\d)", spelling, CLEAN)


def zipped(**files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def parquet():
    pyarrow.parquet.write_table(pyarrow.csv.read_csv(io.BytesIO(CLEAN.encode())), packed := io.BytesIO())
    return packed.getvalue()


SAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "lower case header": "\n".join([HEADER.lower(), *ROWS]),
    "byte order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR only": CLEAN.replace("\n", "\r"),
    "title and blank rows": "Positions by MMSI, March\n\n" + CLEAN.replace("\n", "\n,,,,,,,,,,\n\n"),
    "all quoted": "\n".join('"' + line.replace(",", '","') + '"' for line in [HEADER, *ROWS]),
    "trailing separators": "\n".join([HEADER, *(row + ",," for row in ROWS)]),
    "header repeated": "\n".join([HEADER, *ROWS[:3], HEADER, *ROWS[3:]]),
    "day first": dated(r"14/03/2024 10:\1:\2"),
    "month first": dated(r"3/14/2024 10:\1:\2 AM"),
    "dots": dated(r"14.03.2024 10:\1:\2"),
    "month as a word": dated(r"14-Mar-2024 10:\1:\2"),
    "with a zone": dated(r"2024-03-14 05:\1:\2-05:00"),
    "date apart": dated(r"2024-03-14,10:\1:\2").replace("BaseDateTime", "Date,Time (UTC)"),
    "words for codes": CLEAN.replace(",70,0,", ",Cargo,Under way using engine,"),
    "gzip": gzip.compress(CLEAN.encode()),
    "zstd": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
    "zip with other things": zipped(readme="About these files", data=gzip.compress(CLEAN.encode())),
    "parquet": parquet(),
    "zipped parquet": zipped(data=parquet()),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(read, way):
    assert read(SAVED[way]).tolist() == MESSAGES.tolist()


def test_a_doubtful_date_is_refused_until_its_order_is_given(read):
    with pytest.raises(WakelineError, match="--date-order"):
        read(dated(r"04/03/2024 10:\1:\2"))
    assert read(dated(r"04/03/2024 10:\1:\2"), date_order="day-first")["time"][0] == traffic.START


def test_an_unknown_column_is_named_and_can_be_given(read):
    with pytest.raises(WakelineError, match="--column lat=NAME"):
        read(CLEAN.replace("LAT", "Breite"))
    assert read(CLEAN.replace("LAT", "Breite"), columns={"lat": "breite"}).tolist() == MESSAGES.tolist()


@pytest.mark.parametrize(
    "bad", ['219000009,2024-03-14T10:00:00,54.8,"15', "1,2,3", "\udcff\0", ROWS[0] + ",extra", "x" * 200_000]
)
def test_a_bad_row_costs_no_other(read, bad):
    tally, text = Tally(), "\n".join([HEADER, *ROWS[:2], bad, *ROWS[2:]])
    assert read(text.encode(errors="surrogateescape"), tally).tolist() == MESSAGES.tolist()
    assert tally.dropped.total() == 1


def test_a_name_may_hold_a_stray_quote(read):
    assert read(CLEAN.replace("SHIP 1,", '"BLUE,'))["name"].tolist() == [b"BLUE", b"SHIP 2"] * 6


def test_a_cut_download_gives_what_it_has(read):
    tally, whole = Tally(), traffic.normal_traffic(2)
    found = read(gzip.compress(traffic.csv_text(whole).encode())[:-9000], tally)
    assert len(whole) / 2 < len(found) < len(whole)
    assert tally.dropped["damaged file"] == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"", "holds no data"),
        (lambda: b"Dear all,\nthe files follow.", "is not NMEA, JSON, or a table"),
        (lambda: CLEAN.encode("utf-16"), "UTF-16"),
        (lambda: re.sub(r"21900000\d", "2.19E+08", CLEAN), "rounded the MMSIs"),
        (lambda: gzip.compress(b"\n" * 10**8), "expands more than"),
        (lambda: gzip.compress(gzip.compress(gzip.compress(gzip.compress(b"x")))), "layers deep"),
        (lambda: zipped(data=CLEAN)[:-30], "damaged or unfinished zip"),
        (lambda: parquet()[:-30], "cannot be read as Parquet"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(WakelineError, match=cause):
        read(content())


def test_scoring_never_falls_back_on_the_wall_clock(tmp_path):
    (tmp_path / "bare").write_text("".join(line.rpartition("\\")[2] for line in to_nmea(MESSAGES)))
    with pytest.raises(WakelineError, match="no report has a time"):
        read_sorted([str(tmp_path / "bare")], ReadOptions(), Tally())


CATCHER = {
    "type": 1,
    "mmsi": 219000001,
    "rxtime": "20240304100000",
    "lat": 56.1,
    "lon": 11.25,
    "speed": 10.5,
    "course": 45.0,
}
GPSD = [
    {"class": "TPV", "time": "2024-03-04T10:00:00.000Z"},
    {"class": "AIS", "type": 1, "mmsi": 219000001, "scaled": False}
    | {"lat": 33660000, "lon": 6750000, "speed": 105, "course": 450},
]
AISSTREAM = {
    "Message": {
        "PositionReport": {
            "MessageID": 1,
            "UserID": 219000001,
            "Latitude": 56.1,
            "Longitude": 11.25,
            "Sog": 10.5,
            "Cog": 45,
        }
    },
    "MetaData": {"time_utc": "2024-03-04 10:00:00.000000001 +0000 UTC"},
}


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(CATCHER),
        f'{{"cut": \n{{"type": 1, "mmsi": [], "Message": 3}}\n{json.dumps(CATCHER)}',
        "\n".join(map(json.dumps, GPSD)),
        json.dumps(AISSTREAM, indent=4),
        json.dumps([AISSTREAM], indent=2),
    ],
)
def test_json_from_each_program(read, text):
    assert read(text)[["mmsi", "time", "lat", "lon", "sog", "cog"]].tolist() == [
        (219000001, traffic.START, 56.1, 11.25, 10.5, 45)
    ]


@given(st.integers(0, 999), st.integers(200, 5000))
def test_any_order_and_any_memory_give_the_same_sequence(seed, run_rows):
    messages = traffic.normal_traffic(2)
    messages["time"] -= messages["time"] % 60  # many ties
    shuffled = messages[np.random.default_rng(seed).permutation(len(messages))]
    blocks = list(SortedMessages(np.array_split(shuffled, 30), run_rows))
    assert joined(blocks, MESSAGE).tobytes() == in_time_order(messages).tobytes()


def test_weather_is_the_latest_recent_observation(tmp_path):
    (tmp_path / "weather.csv").write_text("Station 7\nTime;Wind speed (kn)\n2024-03-04 11:00;9,5\n2024-03-04 10:00;4\n")
    winds = read_weather(tmp_path / "weather.csv").at(traffic.START + np.array([-1, 0, 3599, 3600, 90000]))[:, 0]
    assert np.array_equal(winds, [np.nan, 4, 4, 9.5, np.nan], equal_nan=True)


def test_weather_is_read_again_when_its_file_changes_and_kept_while_that_is_unreadable(tmp_path, caplog):
    path, next_day = tmp_path / "weather.csv", np.array([traffic.START + 86400])
    path.write_text("time,wind\n2024-03-04 10:00,4\n")
    weather = read_weather(path)
    assert np.isnan(weather.at(next_day)[0, 0])
    path.write_text("time,wind\n2024-03-05 10:00,30\n")
    assert weather.at(next_day)[0, 0] == 30
    for spoil in (lambda: path.write_text(""), lambda: path.write_text("time,wind\n"), path.unlink):
        spoil()
        assert weather.at(next_day)[0, 0] == weather.at(next_day)[0, 0] == 30
    assert caplog.text.count("stays as it was last read") == 3
