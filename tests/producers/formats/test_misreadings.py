"""Files and feeds that could be misread in silence. Each is read right, or the user is told why not."""

import bz2
import gzip
import io
import json
import zipfile

import numpy as np
import pyarrow as pa
import pytest
import shapely
from pyarrow import parquet as arrow_parquet

from tests import traffic
from tests.producers.formats.test_nmea import position, sentences
from tests.producers.formats.two_ships import BARE, FRAME, POINTS, assert_right, changed, clock, csv, parquet
from wakeline.base.errors import WakelineError
from wakeline.producers.formats.archives import arrow_tables
from wakeline.producers.formats.detection import read_path
from wakeline.producers.live.decoding import LiveDecoder
from wakeline.producers.live.links import _boxes
from wakeline.producers.messages import MessageKind, Tally
from wakeline.producers.reading import ReadOptions

START = traffic.START
ROWS = [list(row.values()) for row in FRAME.to_dict("records")]


def split_angles():
    parts = {}
    for axis in ("lat", "lon"):
        minutes, seconds = divmod(FRAME[axis] * 3600, 60)
        parts |= {f"{axis}_deg": minutes // 60, f"{axis}_min": minutes % 60, f"{axis}_sec": seconds}
    return parts


RIGHT = {
    "a date and a time with a prefix": csv("time", locDate=clock("%F"), locTime=clock("%T")),
    "and as a spreadsheet's day": csv("time", locDate=FRAME["time"] // 86400 + 25569, locTime=clock("%T")),
    "arrays under a comment": "// export\n" + json.dumps([list(FRAME), *ROWS]),
    "and in capitals": csv("time", RECVTIME=clock("%T"), BUILDDATE="2001-01-01", RECVDATE=clock("%Y%m%d")),
    "and with two prefixes": csv("time", obs_date=clock("%F"), gps_time=clock("%T")),
    "and beside sentences": csv("time", rxDate=clock("%F"), logTime=clock("%T"), raw=BARE),
    "arrays under a header": json.dumps([list(FRAME), *ROWS], indent=1),
    "arrays, one to a line": "\n".join(map(json.dumps, [list(FRAME), *ROWS])),
    "arrays beside their names": json.dumps({"fields": [{"name": name} for name in FRAME], "rows": ROWS}),
    "arrays in an envelope": json.dumps({"range": "A1", "values": [list(FRAME), *ROWS]}),
    "degrees, minutes and seconds apart": csv("lat lon", **split_angles()),
    "a unit run into its name": csv("sog", SPEEDKMH=FRAME["sog"] * 1.852),
    "a unit in each cell": csv(sog=[f"{knots * 1.852} km/h" for knots in FRAME["sog"]]),
    "local time, and UTC under any name": csv(time=clock(hours=1), **{"Position Received (UTC)": clock()}),
    "the time of the export first": csv("time", export_date=clock(hours=2), raw=BARE, msg_timestamp=clock()),
    "points under another name": csv("lat lon", location=shapely.to_wkt(POINTS)),
    "sentences under any key": "\n".join(
        json.dumps({"at": time, "msg": {"lines": [line]}}) for time, line in zip(FRAME["time"], BARE, strict=True)
    ),
    "the least latitude of something": csv(lat_min=54, lon_min=14),
    "columns of other things": csv(wind_speed=9, source_type="satellite", file_name="a", vessel_type="Unknown"),
}


@pytest.mark.parametrize("way", RIGHT)
def test_it_is_read_right_with_nothing_to_say(read, caplog, way):
    assert_right(read(RIGHT[way]))
    assert not caplog.text


@pytest.mark.parametrize("text", [json.dumps(ROWS * 99), json.dumps({"data": ROWS * 99})], ids=["bare", "wrapped"])
def test_arrays_without_a_header_are_read_by_their_places(read, text):
    with pytest.raises(WakelineError, match=r"--column mmsi=NAME.*bare arrays"):
        read(text)
    found = read(text, columns={field: str(place + 1) for place, field in enumerate(FRAME)})
    assert len(found) == 99 * len(FRAME)
    assert_right(found[-len(FRAME) :])


def test_hemispheres_far_from_their_numbers(read):
    found = read(f"mmsi,time,lat,lon,wind,a,note,b\n219000001,{START},33.5,72.2,N,S,x,W\n")
    assert found[["lat", "lon"]].tolist() == [(-33.5, -72.2)]


@pytest.mark.parametrize("name", ["time_jst", "Timestamp CET", "Time (ship time)", "Time (Beijing)", "time [New York]"])
def test_a_zones_name_in_a_header_is_not_taken_for_utc(read, name):
    with pytest.raises(WakelineError, match="--time-zone"):
        read(csv("time", **{name: clock(hours=9)}))


def test_records_under_their_mmsis(read):
    fix = {"time": START, "lat": 56, "lon": 11}
    assert read(json.dumps({"219000001": fix, "219000002": [fix]}))["mmsi"].tolist() == [219000001, 219000002]


@pytest.mark.parametrize(
    "columns",
    [
        {"L_FORE": 120, "L_AFT": 30, "W_LEFT": 11, "W_RIGHT": 12},
        {"bow": 120, "stern": 30, "port": 11, "starboard": 12},
        {"DistanceToBow": 120, "DistanceToStern": 30, "DistanceToPort": 11, "dist_stbd": 12},
        {"LENGTHFT": 492, "Beam (')": 75.5},
        {"Length": "492 ft", "Beam": "23m"},
    ],
)
def test_a_size_under_any_name(read, caplog, columns):
    assert set(read(csv(**columns))[["length", "width"]].tolist()) == {(150, 23)} and not caplog.text


@pytest.mark.parametrize("parent", [{"hullType": "Tanker"}, {"type": "Frachter"}, {"info": {"type": "Tanker"}}])
def test_a_type_that_is_lost_beside_a_list_of_positions_is_named(read, caplog, parent):
    read(json.dumps({"mmsi": 219000001, **parent, "track": [{"time": START, "lat": 56, "lon": 11}]}))
    assert "is not used" in caplog.text or "'Frachter'" in caplog.text


def test_positions_as_nmea_writes_them(read, caplog):
    found = read(f"mmsi,time,lat,ns,lon,ew\n219000001,{START},3330.000,S,07212.000,W\n")
    assert found[["lat", "lon"]].tolist() == [(-33.5, -72.2)] and "degrees and minutes" in caplog.text


@pytest.mark.parametrize(
    ("columns", "ship_type", "status"),
    [
        ({"AISTYPE": 80, "AISSTATUS": 6}, 80, 6),
        ({"Vessel Class": "70-Cargo", "nav_state": "NAV_STATUS_NOT_UNDER_COMMAND"}, 70, 2),
        ({"type": "position", "vessel_category": "Chemical", "status": "<NavigationStatus.AtAnchor: 1>"}, 80, 1),
        ({"ship_type": "VESSEL_TYPE_SAILING", "status": "Vessel aground"}, 36, 6),
        ({"type": 18, "status": "Under way"}, 0, 0),
        ({"ais_type": 1, "shiptype": "Offshore Supply Ship", "status": "NUC"}, 14, 2),
    ],
)
def test_a_type_and_a_status_under_any_name(read, caplog, columns, ship_type, status):
    assert set(read(csv(**columns))[["ship_type", "status"]].tolist()) == {(ship_type, status)} and not caplog.text


@pytest.mark.parametrize(
    "column",
    [{"type": [1, 4, 18]}, {"Msg No": [1, 4, 18]}, {"msg_type": ["PositionReport", "BaseStationReport", "Other"]}],
)
def test_a_base_station_is_no_ship_whatever_names_its_message(read, column):
    assert read(changed()[:3].assign(**column).to_csv())["kind"].tolist() == [0, MessageKind.BASE_STATION, 0]


@pytest.mark.parametrize(
    ("without", "columns", "said"),
    [
        ("", {"HULLTYPE": "Tanker"}, "'HULLTYPE' is not used; if it is the type, give --column type="),
        ("", {"voyage status code": 6}, "--column status="),
        ("sog", {"ground speed": 8}, "--column sog="),
        ("", {"Hemisphere": "SW"}, "'Hemisphere' is not used"),
        ("", {"ship_type": "Frachter"}, "'ship_type' are not understood as a type, such as 'Frachter'"),
        ("", {"status": "vor Anker"}, "not understood as a status"),
        ("", {"length": "long"}, "not understood as a length"),
    ],
)
def test_a_column_that_is_lost_is_named(read, caplog, without, columns, said):
    for text in (csv(without, **columns), changed(without, **columns).to_json(orient="records")):
        caplog.clear()
        assert_right(read(text), ("lat", "lon"))
        assert said in caplog.text


LONG = traffic.sail(219000001, [(60, 8, 45)])
TIMES = {
    "float32": LONG["time"].astype("f4"),
    "once float32": LONG["time"].astype("f4").astype("f8"),
    "float32 as text": [str(time) for time in LONG["time"].astype("f4")],
    "a spreadsheet's digits": [f"{time:.5E}" for time in LONG["time"]],
}


@pytest.mark.parametrize("way", TIMES)
def test_rounded_times_are_refused(read, way):
    table = pa.table({field: LONG[field] for field in ("mmsi", "lat", "lon")} | {"time": TIMES[way]})
    arrow_parquet.write_table(table, packed := io.BytesIO())
    with pytest.raises(WakelineError, match="float32"):
        read(packed.getvalue())


def test_times_that_are_round_are_not_rounded(read):
    days = START // 86400 * 86400 + 86400 * np.arange(len(FRAME))
    assert read(parquet(time=days.astype(float)))["time"].tolist() == days.tolist()


@pytest.mark.parametrize("options", [{}, {"use_dictionary": False, "column_encoding": {"name": "DELTA_BYTE_ARRAY"}}])
def test_one_vast_name_is_not_copied_for_every_row(read, monkeypatch, options):
    rows, name = 2000, "A" * 100_000
    table = pa.table(
        {"mmsi": [219000001] * rows, "time": START + np.arange(rows), "lat": [56] * rows, "lon": [11] * rows}
    )
    names = pa.DictionaryArray.from_arrays(np.zeros(rows, "i4"), [name])
    arrow_parquet.write_table(table.append_column("name", names), packed := io.BytesIO(), store_schema=False, **options)
    sizes, flat = [], arrow_tables._flat
    monkeypatch.setattr(arrow_tables, "_flat", lambda table: sizes.append(table.nbytes) or flat(table))
    found = read(packed.getvalue())
    assert found["name"].tolist() == [b"A" * 48] * rows and max(sizes) < rows * len(name) / 10


TEXT = traffic.csv_text(traffic.normal_traffic(2)).encode()


def zipped(data):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("day.csv", data)
    return packed.getvalue()


def spoiled(data, share):
    at = int(len(data) * share)
    return data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :]


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, zipped])
def test_nothing_is_made_of_a_file_with_a_damaged_byte(tmp_path, caplog, pack):
    for share in (0.1, 0.5, 0.9):
        (tmp_path / "bad").write_bytes(spoiled(pack(TEXT), share))
        with pytest.raises(WakelineError, match="damaged"):
            next(read_path(str(tmp_path / "bad"), ReadOptions(), Tally()))
    (tmp_path / "good").write_bytes(pack(TEXT))
    assert sum(map(len, read_path(str(tmp_path), ReadOptions(), tally := Tally()))) == TEXT.count(b"\n") - 1
    assert tally.dropped["damaged file"] == 1


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: pa.compress(data, "zstd", asbytes=True)])
def test_a_file_that_is_only_cut_short_is_no_damaged_one(read, caplog, pack):
    found = read(pack(TEXT * 2)[:-20])
    assert found[:500].tolist() == read(TEXT)[:500].tolist() and "cut short" in caplog.text


def test_the_parts_of_a_gzip_file_before_the_damage_are_read(read):
    whole = gzip.compress(TEXT)
    for rest in (spoiled(whole, 0.5), b"rubbish"):
        assert read(whole + rest).tolist() == read(TEXT).tolist()


def test_half_a_surrogate_pair_costs_only_its_letter(read):
    record = {"mmsi": 219000001, "time": START, "lat": 56, "lon": 11, "name": "A\ud83dB", "\udc00 type": "Tug"}
    assert read(json.dumps(record))["name"].tolist() == [b"A?B"]


def moored(second):
    return position(speed=0, second=second)


STATION = sentences(type=4, mmsi=2190001, year=2024, month=3, day=4, hour=10, minute=0, second=0, lat=56, lon=11)[0]


@pytest.mark.parametrize("form", ["{line},{count}", "{count} {line}"])
@pytest.mark.parametrize(
    ("heard", "times"),
    [
        ([(STATION, 0), *((moored(60), at) for at in (0.1, 0.2, 0.5))], [START] * 4),
        ([(moored(at // 2), at / 2) for at in range(8)], [np.nan] * 8),
    ],
    ids=["by a base station", "by the fixes' seconds"],
)
def test_a_count_of_samples_is_told_from_a_time_though_no_ship_moves(read, form, heard, times):
    lines = (form.format(line=line, count=1_150_000_000 + round(47_000 * at)) for line, at in heard)
    assert read("\n".join(lines))["time"].tolist() == pytest.approx(times, nan_ok=True, rel=0)


def test_the_times_of_a_ship_that_is_seldom_heard_are_no_count(read):
    times = START + 3600 * np.arange(8)
    assert read("\n".join(f"{moored(7 * at)},{time}" for at, time in enumerate(times)))["time"].tolist() == list(times)


def hear(*documents):
    lines = "".join(json.dumps(each) + "\n" for each in documents)
    return LiveDecoder("feed", ReadOptions(), Tally()).decode(lines.encode(), START + 900, 7)


def test_ais_catchers_stations_and_upstream_times_are_kept():
    relayed = {"class": "AIS", "rxtime": "20240304101500", "rxuxtime": START + 900, "toa": START, "nmea": BARE[:1]}
    found = hear(*(relayed | {"station_id": number} for number in (1, 2, 1)))
    assert set(found["time"]) == {START} and found["receiver"][0] == found["receiver"][2] != found["receiver"][1]
    batches = hear(*({"protocol": "jsonaiscatcher", "stationid": name, "msgs": [relayed]} for name in "AB"))
    assert len(set(batches["receiver"])) == 2


def test_aishubs_and_marinetraffics_units_hold_on_a_live_feed():
    aishub = {"MMSI": 219000001, "TIME": START, "LONGITUDE": -6750000, "LATITUDE": 33660000, "COG": 90, "SOG": 4}
    marinetraffic = {"MMSI": "219000001", "SHIP_ID": "7", "LAT": "56.1", "LON": "-11.25", "SPEED": "4", "COURSE": "9"}
    human = aishub | {"LONGITUDE": -11.25, "LATITUDE": 56.1, "COG": 9, "SOG": 0.4, "DRAUGHT": 2.1, "NAVSTAT": 0}
    for record in (aishub | {"NAVSTAT": 0, "DRAUGHT": 21}, human, marinetraffic | {"DRAUGHT": "21"}):
        ((*found,),) = hear(record)[["lat", "lon", "sog", "cog", "draught"]].tolist()
        assert found == pytest.approx([56.1, -11.25, 0.4, 9, 2.1])


@pytest.mark.parametrize("box", ["-20,170,-10,-175", "-20,170,-10,185", "-20,-190,-10,-175"])
def test_a_box_across_180_degrees_is_asked_for_in_two_halves(box):
    assert _boxes(box) == [[[-20, 170], [-10, 180]], [[-20, -180], [-10, -175]]]


@pytest.mark.parametrize("box", ["54,10,58", "10,54,100,58", "a,b,c,d"])
def test_a_box_that_is_none_is_refused(box):
    with pytest.raises(ValueError, match="SOUTH,WEST,NORTH,EAST"):
        _boxes(box)
