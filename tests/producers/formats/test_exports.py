"""What other programs write, and what must not be misread."""

import io
import json
import re
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import traffic
from tests.producers.formats.test_nmea import sentences, summed
from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import joined
from wakeline.producers.formats import json_messages, json_objects
from wakeline.producers.formats.detection import read_path
from wakeline.producers.formats.json_messages import JsonDecoder
from wakeline.producers.formats.nmea.decoder import NmeaDecoder
from wakeline.producers.formats.nmea.encode import to_nmea
from wakeline.producers.messages import MESSAGE, MessageKind, Tally
from wakeline.producers.reading import ReadOptions
from wakeline.producers.sources import read_sorted
from wakeline.producers.weather import read_weather
from wakeline.stream.log.eta import eta_text
from wakeline.stream.log.mmsi import is_placeholder
from wakeline.stream.log.records import RowKind

MIDNIGHT = traffic.START + 14 * 3600  # at the end of 4 March 2024
SHIPS = traffic.together(
    traffic.sail(219000001, [(8, 8.4, 45)], start=MIDNIGHT - 240),
    traffic.sail(219000002, [(8, 14.2, 200)], start=MIDNIGHT - 240),
)
FRAME = pd.DataFrame({field: SHIPS[field] for field in ("mmsi", "time", "lat", "lon", "sog", "cog")})
FRAME = FRAME.astype({"sog": float, "cog": float}).round({"sog": 1})
BARE = [line.rpartition("\\")[2].strip() for line in to_nmea(SHIPS) if ",1,1,,A,1" in line]


def clock(spelling="%Y-%m-%d %H:%M:%S", hours=0):
    return [datetime.fromtimestamp(time + hours * 3600, UTC).strftime(spelling) for time in FRAME["time"]]


def changed(without="", **columns):
    return FRAME.drop(columns=without.split()).assign(**columns)


def csv(without="", **columns):
    return changed(without, **columns).to_csv(index=False)


def parquet(without="", **columns):
    changed(without, **columns).to_parquet(packed := io.BytesIO())
    return packed.getvalue()


def assert_right(messages, fields=tuple(FRAME)):
    found = messages[messages["kind"] == RowKind.POSITION]
    for field in fields:
        assert found[field].tolist() == pytest.approx(FRAME[field].tolist(), abs=0.01 if "og" in field else 1e-5, rel=0)


RECORDS = FRAME.to_dict("records")
POINTS = shapely.points(FRAME["lon"], FRAME["lat"])
FEATURES = [
    {
        "type": "Feature",
        "mmsi": row["mmsi"],
        "geometry": {"type": "Point", "coordinates": [row["lon"], row["lat"]]},
        "properties": {"sog": row["sog"], "cog": row["cog"], "timestamp": 7, "timestampExternal": row["time"] * 1000},
    }
    for row in RECORDS
]
NESTED = [
    {
        "staticData": {"mmsi": row["mmsi"], "timestamp": "2024-01-01T00:00:00Z"},
        "lastPositionUpdate": {key: value for key, value in row.items() if key != "mmsi"},
    }
    for row in RECORDS
]
WRITTEN = {
    **{
        name: csv("sog", **{name: FRAME["sog"] * factor})
        for name, factor in {
            **{"SPEED (KNOTSx10)": 10, "SOG [0.1 kn]": 10, "Speed (km/h)": 1.852, "speed_kmh": 1.852},
            **{"Speed m/s": 0.514444, "speedMps": 0.514444, "SOG (mph)": 1.150779, "sog_kts": 1},
        }.items()
    },
    **{
        name: csv("time", **{name: clock(hours=hours)})
        for name, hours in {
            **{"Time (UTC+8)": 8, "Timestamp GMT-03:30": -3.5, "time_utc+0545": 5.75, "Time [Europe/Oslo]": 1},
            **{"UTC Time": 0, "logged": 0},
        }.items()
    },
    "an offset that the cells repeat": csv("time", **{"Time (UTC+8)": clock("%Y-%m-%dT%H:%M:%S+08:00", 8)}),
    "local and UTC": csv("time", **{"Timestamp": clock(hours=1), "Time (UTC)": clock()}),
    "local and UTC, with dates": csv(
        "time",
        **{"Date (Local)": clock("%F", 1), "Time (Local)": clock("%T", 1)},
        **{"Date (UTC)": clock("%F"), "Time (UTC)": clock("%T")},
    ),
    "the report's second": csv("time", timestamp=7, received_at=clock()),
    "seconds of the day": csv("time", time=36000 + 60 * FRAME.index, epoch=FRAME["time"]),
    "a spreadsheet's days": csv(time=FRAME["time"] / 86400 + 25569),
    "year first": csv(time=clock("%y-%m-%d %T")),
    "year first, with slashes": csv(time=clock("%y/%m/%d %T")),
    "year last": csv(time=clock("%d.%m.%y %T")),
    "prefixes": changed().add_prefix("fix_").assign(vessel_timestamp=0, max_speed=30).to_csv(),
    "a count of rows called message_id": csv(message_id=FRAME.index + 1),
    "WKT": csv("lat lon", geometry=shapely.to_wkt(POINTS)),
    "hexadecimal WKB": csv("lat lon", geom=shapely.to_wkb(POINTS, hex=True)),
    "big-endian WKB with heights": parquet("lat lon", geometry=shapely.to_wkb(shapely.force_3d(POINTS), byte_order=0)),
    "native points": parquet("lat lon", geometry=[{"x": row["lon"], "y": row["lat"]} for row in RECORDS]),
    "pairs": parquet("lat lon", geometry=[[row["lon"], row["lat"]] for row in RECORDS]),
    **{
        f"JSON by {orient}": FRAME.to_json(orient=orient)
        for orient in ("records", "columns", "index", "split", "table")
    },
    "JSON of text": FRAME.astype(str).to_json(orient="records", lines=True),
    "JSON with slashes": changed(time=clock("%Y/%m/%d %T")).to_json(orient="records"),
    "JSON with the year first": changed(time=clock("%y/%m/%d %T")).to_json(orient="records"),
    "JSON after a header": json.dumps([{"ERROR": False, "RECORDS": len(RECORDS)}, RECORDS]),
    "GeoJSON": json.dumps({"type": "FeatureCollection", "features": FEATURES}, indent=0),
    "nested JSON": json.dumps({"data": {"vessels": {"nodes": NESTED}}}),
    "a batch of sentences": json.dumps(
        {
            "encodetime": "20250101000000",
            "msgs": [{"toa": t, "nmea": [n]} for t, n in zip(FRAME.time, BARE, strict=True)],
        }
    ),
    "sentences after another time": csv("time", created=clock(hours=2), timestamp=clock(), raw=BARE),
    "sentences, with the month as a word": csv("time", Date=clock("%a %b %d %Y"), Time=clock("%T"), NMEA=BARE),
    "unquoted sentences": csv("time", id=1_500_000_000, raw=BARE, **{"Time (UTC+2)": clock(hours=2)}).replace('"', ""),
}


@pytest.mark.parametrize("way", WRITTEN)
def test_an_export_is_read_right_with_nothing_to_correct(read, caplog, way):
    assert_right(read(WRITTEN[way]))
    assert not caplog.text


@pytest.mark.parametrize(
    ("columns", "said"),
    [
        ({"sog": (FRAME["sog"] * 10).round()}, "tenths of a knot"),
        ({"sog": FRAME["sog"] * 1.852}, "km/h"),
        ({"sog": FRAME["sog"] * 0.514444, "cog": np.radians(FRAME["cog"])}, "m/s"),
        ((FRAME[["lat", "lon", "sog", "cog"]] * [600_000, 600_000, 10, 10]).round(), "600,000"),
    ],
)
def test_an_evident_unit_is_corrected_aloud(read, caplog, columns, said):
    assert_right(read(csv(**columns)))
    assert said in caplog.text
    assert_right(read(changed(**columns).to_json(orient="records")))


def test_speeds_that_match_no_unit_are_kept_with_a_warning(read, caplog):
    assert read(csv(sog=FRAME["sog"] * 3))["sog"][0] == pytest.approx(25.2)
    assert "0.33 times as fast" in caplog.text and "--speed-unit" in caplog.text


def test_one_vessels_false_speed_is_not_a_unit(read, caplog):
    fleet = traffic.together(*(traffic.sail(219000001 + n, [(8, 10, 45)]) for n in range(3)))
    fleet["sog"][fleet["mmsi"] == 219000001] *= 1.852
    assert read(traffic.csv_text(fleet))["sog"].max() == pytest.approx(18.52, abs=0.05) and not caplog.text


def test_a_snapshot_of_impossible_whole_speeds_is_in_tenths(read):
    assert read(changed(sog=(FRAME["sog"] * 10).round())[:2].to_csv())["sog"].tolist() == pytest.approx([8.4, 14.2])
    marinetraffic = changed("mmsi sog", MMSI=FRAME["mmsi"], SHIP_ID=7, SPEED=34)[:1]
    assert read(marinetraffic.to_json(orient="records"))["sog"].tolist() == pytest.approx([3.4])


@pytest.mark.parametrize(
    ("text", "cause", "options"),
    [
        (csv("time", **{"Time (local)": clock(hours=9)}), "--time-zone", {"time_zone": "Asia/Tokyo"}),
        (csv("time", **{"Time (CET)": clock(hours=1)}), "--time-zone", {"time_zone": "+01:00"}),
        (csv(time=clock("%y-%m-%d %T"))[:500], "--date-order year-first", None),
        (csv(time=clock("%y/%m/%d %T"))[:500], "--date-order year-first", None),
        (csv(time=36000 + 60 * FRAME.index), "no column for time", None),
        (csv(**(FRAME[["lat", "lon"]] * 900_000).round()), "unknown unit", None),
        (csv(lat=5606, lon=1115, sog=8), "unknown unit", None),
        (json.dumps([{"ERROR": False}, [{"MMSI": 219000001, "TIME": 1e9, "N": 56}]]), "lat among MMSI", None),
        (csv(lon=211), "32 no position", None),
        (parquet(mmsi=FRAME["mmsi"].astype("float32")), "32-bit floats", None),
        (csv().encode("utf-16"), "--encoding", {"encoding": "utf-16"}),
        (
            FRAME.rename(columns={"mmsi": "schiff"}).to_json(orient="records"),
            "mmsi among schiff",
            {"columns": {"mmsi": "schiff"}},
        ),
        (
            FRAME.rename(columns={"lat": "breite"}).to_json(orient="records"),
            "--column lat=",
            {"columns": {"lat": "breite"}},
        ),
    ],
)
def test_a_refusal_names_its_cause_and_the_option(read, text, cause, options):
    with pytest.raises(WakelineError, match=cause):
        read(text)
    if options:
        assert_right(read(text, **options))


def test_draughts_and_imo_numbers_as_exports_write_them(read):
    assert set(read(csv(draught=85, imo="9,074,729"))[["draught", "imo"]].tolist()) == {(8.5, 9074729)}


def test_a_reports_own_second_is_kept(read):
    assert read(changed()[:3].assign(utc_second=[7, None, 62]).to_csv())["second"].tolist() == [7, 60, 62]


def test_a_stated_speed_unit_is_obeyed(read):
    assert read(csv(sog=FRAME["sog"] * 10), speed_unit="knots")["sog"][0] == 84


def test_only_noaas_negative_numbers_are_unwrapped(read):
    rows = "\n219000001,2024-03-04T10:00:00,56,11,{},{}" * 2
    text = "MMSI,BaseDateTime,LAT,LON,SOG,COG" + rows.format(-42.4, -139.6, -1, -1)
    found = read(text)
    assert [*found["sog"], *found["cog"]] == pytest.approx([60, np.nan, 270, np.nan], nan_ok=True)
    found = read(text.replace("BaseDateTime", "time"))
    assert np.isnan([*found["sog"], *found["cog"]]).all()


def test_other_text_than_utf_8_is_told_and_can_be_read(read, caplog):
    text = csv(name="SØLVMÅGE").encode("cp1252")
    assert_right(read(text))
    assert "--encoding" in caplog.text
    assert set(read(text, encoding="cp1252")["name"]) == {"SØLVMÅGE".encode()}


@pytest.mark.parametrize("rounded", ["2.19E+08", "2.19000E+08", "2.190000e+08"])
def test_rounded_mmsis_merge_no_ships(read, caplog, rounded):
    lines = csv().splitlines()
    assert_right(read("\n".join([*lines, *(re.sub(r"^\d+", rounded, line) for line in lines[1:5])])))
    assert "rounded" in caplog.text


def test_mmsis_with_points_between_their_thousands_may_end_in_zeros(read):
    text = changed(mmsi="209.445.000")[:1].to_csv(sep=";", decimal=",")
    assert read(text)["mmsi"].tolist() == [209445000]


@pytest.mark.parametrize(("column", "ids"), [("mmsi", ["9f86d08", "a3f1c2e"]), ("vessel_id", [1, 2])])
def test_other_ids_get_stable_stand_ins(read, column, ids):
    frame = changed("mmsi", **{column: FRAME["mmsi"].map(dict(zip((219000001, 219000002), ids, strict=True)))})
    found, part = read(frame.to_csv()), read(frame[1:2].to_json(orient="records"))
    assert found["name"][:2].tolist() == [str(each).encode() for each in ids]
    assert len(set(found["mmsi"])) == 2 and part["mmsi"][0] == found["mmsi"][1]
    assert not any(map(is_placeholder, found["mmsi"].tolist()))


@pytest.mark.parametrize(
    ("columns", "size"),
    [
        ({"A": 120, "B": 30, "C": 11, "D": 12}, (150, 23)),
        ({"Dimension_to_Bow": 120, "Dimension_to_stern": 30, "Data_length": 28}, (150, 0)),
        ({"Length (ft)": 98, "beam_ft": 20}, (30, 6)),
        ({"A": 120, "B": 30}, (0, 0)),
        ({"mmsi": 982190001, "to_bow": 104, "to_stern": 218, "to_port": 35, "to_starboard": 1}, (0, 0)),
    ],
)
def test_sizes(read, columns, size):
    for text in (csv(**columns), changed(**columns).to_json(orient="records")):
        assert set(read(text)[["length", "width"]].tolist()) == {size}


@pytest.mark.parametrize("pasted", ["SEA\xa0STAR", "SEA\u202fSTAR\u200b", "\u200eSEA \xadSTAR"])
def test_a_name_is_what_it_looks_like_so_that_it_is_no_new_name_and_fits_the_watch_list(read, pasted):
    assert set(read(changed(name=pasted).to_csv())["name"].tolist()) == {b"SEA STAR"}


def test_a_message_type_tells_vessels_from_the_rest(read):
    found = read(changed(name="X")[:5].assign(Message_ID=[1, 4, 21, 5, 8], Millisecond=250).to_csv())
    assert found["kind"].tolist() == [RowKind.POSITION, MessageKind.BASE_STATION, RowKind.AID, MessageKind.STATIC]
    assert found["time"][0] == FRAME["time"][0] + 0.25


@pytest.mark.parametrize(
    "record",
    [
        {"type": 70, "refA": 90, "refB": 20, "refC": 8, "refD": 8, "draught": 75, "callSign": "OXAB2", "imo": 9074729},
        {"type": "Staticdata", "messageType": 5, "msgtime": "2024-03-04T10:00:00Z", "shipType": 70, "shipLength": 110}
        | {"draught": 75, "callSign": "OXAB2", "imoNumber": 9074729},
        {"class": "AIS", "type": 5, "scaled": False, "shiptype": 70, "to_bow": 90, "to_stern": 20, "draught": 75}
        | {"callsign": "OXAB2@@", "imo": 9074729},
    ],
)
def test_live_static_records(record):
    found = JsonDecoder("feed", ReadOptions(), Tally()).decode(
        json.dumps(record | {"mmsi": 219000001}).encode(), arrival=1e9
    )
    fields = ["kind", "ship_type", "length", "draught", "call_sign", "imo"]
    assert found[fields].tolist() == [(MessageKind.STATIC, 70, 110, 7.5, b"OXAB2", 9074729)]


KEYS = st.sampled_from(
    "mmsi type class scaled lat lon speed time date nmea name text messageType geometry coordinates data columns "  # noqa: SIM905
    "Message draught a b c d imo time_local vessel_id millisecond 0".split()
)
CELLS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5)
CELLS |= st.sampled_from([219000001, 14, 1, "04/03/2024 10:00", "2024-03-04 10:00", BARE[0], "\ud800"])
VALUES = st.recursive(CELLS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4))


@settings(max_examples=200)
@given(st.lists(st.dictionaries(KEYS, CELLS | VALUES), max_size=3))
def test_no_json_stops_a_live_feed(documents):
    decoder = JsonDecoder("feed", ReadOptions(), Tally(muted=True))
    for document in documents:
        decoder.decode(json.dumps({"mmsi": 219000001} | document).encode() + b"\n", arrival=1e9)
    assert decoder.decode(json.dumps(RECORDS[0]).encode())["time"].tolist() == [RECORDS[0]["time"]]


@pytest.mark.parametrize("longest", [300, 1 << 24])
@pytest.mark.parametrize("indent", [None, 0, 2])
def test_an_envelope_of_any_size_may_be_cut_anywhere(read, monkeypatch, longest, indent):
    monkeypatch.setattr("wakeline.producers.formats.json_messages.BLOCK_BYTES", 97)
    monkeypatch.setattr(json_objects, "_LONGEST_IN_FILE", longest)
    assert_right(read(json.dumps({"count": 1, "data": RECORDS}, indent=indent), tally := Tally()))
    assert not tally.dropped.total()


@pytest.mark.parametrize("orient", ["columns", "index", "split"])
def test_a_large_object_with_no_list_of_records_is_read_whole_or_refused(read, monkeypatch, orient):
    monkeypatch.setattr("wakeline.producers.formats.json_messages.BLOCK_BYTES", 97)
    monkeypatch.setattr(json_objects, "_LONGEST_IN_FILE", 300)
    assert_right(read(FRAME.to_json(orient=orient), tally := Tally()))
    assert not tally.dropped.total()
    monkeypatch.setattr(json_objects, "_LONGEST_WHOLE", 600)
    with pytest.raises(WakelineError, match="one record to a line"):
        read(FRAME.to_json(orient=orient))


@pytest.mark.parametrize("between", ["\n", "\r\n", ",", ",\n  ", " "])
def test_objects_parsed_many_at_once_are_those_parsed_one_by_one(read, monkeypatch, between):
    texts = [json.dumps(record | {"name": "},{" * (number % 7 == 0)}) for number, record in enumerate(RECORDS)]
    text = between.join([*texts[:9], '\n{"mmsi": 2190,,}\n' + texts[9], *texts[10:]])
    one_by_one = read(text, first := Tally())
    monkeypatch.setattr(json_objects, "_WINDOW", 400)
    assert read(text, second := Tally()).tobytes() == one_by_one.tobytes()
    assert_right(one_by_one)
    assert +first.dropped == +second.dropped == {"malformed": 1}


def test_a_malformed_record_costs_its_envelope_nothing_else(read):
    broken = FEATURES[0] | {"geometry": {"type": "Point", "coordinates": [4.0]}}
    assert_right(read(json.dumps({"features": [FEATURES[0], broken, *FEATURES[1:]]}), tally := Tally()))
    assert +tally.dropped == {"malformed": 1}


def test_sentences_and_fields_keep_their_order_among_other_records(read):
    documents = [
        document
        for number, (record, line) in enumerate(zip(RECORDS, BARE, strict=True))
        for document in ({"time": record["time"], "nmea": [line]} if number % 3 else record, {"gain": 3})
    ]
    assert_right(read("\n".join(map(json.dumps, documents))))


@pytest.mark.parametrize("piece_bytes", [1, 200])
def test_untidy_rows_are_read_wherever_a_table_is_cut(read, monkeypatch, piece_bytes):
    monkeypatch.setattr("wakeline.producers.formats.archives.delimited._PIECE_BYTES", piece_bytes)
    lines = csv(name="TWO\nLINES", last=1).splitlines()
    found = read("\n".join([*lines[:5], "219000001,17", *lines[5:], ""]), tally := Tally())
    assert_right(found)
    assert set(found["name"]) == {b"TWO LINES"} and +tally.dropped == {"wrong number of cells": 1}


def test_a_table_of_particulars_is_joined_to_the_positions(tmp_path):
    (tmp_path / "positions.csv").write_text(csv())
    (tmp_path / "register.csv").write_text("mmsi,imo,length\n219000001,IMO9074729,110\n219000003,,50\n")
    (tmp_path / "names.csv").write_text(f"mmsi,t,shipname\n219000002,{MIDNIGHT - 60},OLD\n219000002,{MIDNIGHT},NEW\n")
    found = joined(list(read_sorted([str(tmp_path)], ReadOptions(), Tally())), MESSAGE)
    first, second = found[found["mmsi"] == 219000001], found[found["mmsi"] == 219000002]
    assert set(first[["imo", "length", "name"]].tolist()) == {(9074729, 110, b"")}
    assert second["name"].tolist() == [b"OLD" if time < MIDNIGHT else b"NEW" for time in second["time"]]
    assert not second["length"].any() and len(found) == len(FRAME)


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


@pytest.mark.parametrize("spelling", ["%d.%m.%y %T", "%y.%m.%d %T", "%d/%m/%y %T"])
def test_one_date_with_a_likely_year_at_both_ends_is_asked_about(read, spelling):
    with pytest.raises(WakelineError, match=r"--date-order day-first or --date-order year-first"):
        read(csv(time=clock(spelling, hours=11 * 24 + 6)))


@pytest.mark.parametrize("block_bytes", range(60, 260, 7))
def test_a_cell_of_two_lines_is_whole_wherever_a_block_ends(read, monkeypatch, block_bytes):
    monkeypatch.setattr("wakeline.producers.formats.lines.BLOCK_BYTES", block_bytes)
    messages = read(changed(name="NORTH\nSTAR")[["name", *FRAME]].to_csv(index=False))
    assert_right(messages)
    assert set(messages["name"].tolist()) == {b"NORTH STAR"}


@pytest.mark.parametrize(
    "dating", ["$" + summed("PGHP,1,2024,3,4,10,0,0,0,219,,2190047,1,"), "\\" + summed("c:1709546400") + "\\"]
)
def test_a_time_in_a_record_of_its_own_dates_the_next_sentence(dating):
    decoder = JsonDecoder("broker", ReadOptions(), tally := Tally())
    records = (json.dumps({"nmea": [line]}).encode() + b"\n" for line in (dating, BARE[0]))
    assert [time for record in records for time in decoder.decode(record, arrival=2e9)["time"]] == [1709546400]
    assert not +tally.dropped


@pytest.mark.parametrize(
    ("cell", "eta"),
    [
        *((cell, "03-14T18:30Z") for cell in ("03-14T18:30Z", "2024-03-14 18:30:00", "14/03/2024 18:30", "226462")),
        *((cell, "03-14T18:30Z") for cell in ("2024/03/14 18:30", "14-Mar-2024 18:30", "45365.770833")),
        *((cell, None) for cell in ("", "soon", "04/03/2024 18:30", "00-00T24:60Z")),
    ],
)
def test_a_reported_eta(read, cell, eta):
    assert {eta_text(packed) for packed in read(csv(ETA=cell))["eta"].tolist()} == {eta}


def test_where_the_aerial_stands(read):
    sides = {"to_bow": 150, "to_stern": 30, "to_port": 8, "to_starboard": 22}
    assert read(csv(**sides))[["length", "width", "bow", "port"]][0].tolist() == (180, 30, 150, 8)


@pytest.mark.parametrize("cell", ["NavigationStatus.NotUnderCommand", "<NavigationStatus.NotUnderCommand: 2>"])
def test_a_status_as_a_decoder_prints_it(read, cell):
    assert set(read(csv(status=cell))["status"]) == {2}


@pytest.mark.parametrize(
    "columns",
    [{}, {"time": clock("%m/%d/%Y %T")}, {"raw": BARE}, {"note": [{"a": 1}] * len(FRAME)}, {"name": '},"a":{"0":1}}'}],
    ids=["plain", "doubtful dates", "sentences", "nested cells", "braces in a cell"],
)
def test_a_large_table_by_columns_is_read_as_its_records_are(read, monkeypatch, columns):
    monkeypatch.setattr(json_messages, "BLOCK_BYTES", 200_000)
    frame = pd.concat([changed(**columns)] * (6000 // len(FRAME)), ignore_index=True)
    frame = frame.assign(sog=frame["sog"].mask(frame.index % 7 == 0), mmsi=frame["mmsi"].mask(frame.index % 11 == 3))
    if "time" in columns:
        frame.loc[len(frame) - 1, "time"] = "03/24/2024 10:00:00"
    by_columns, by_records = Tally(), Tally()
    found, wanted = read(frame.to_json(), by_columns), read(frame.to_json(orient="records"), by_records)
    assert found.tobytes() == wanted.tobytes() and str(by_columns) == str(by_records)


def test_each_file_of_a_folder_is_judged_by_its_own_cells(tmp_path):
    texts = [csv(), csv(sog=FRAME["sog"] * 1.852), csv().replace(",", ", "), csv() + ",,,,,\n"]
    (folder := tmp_path / "folder").mkdir()
    for number, text in enumerate(texts):
        (folder / str(number)).write_text(text)
    blocks = list(read_path(str(folder), ReadOptions(), Tally()))
    assert len(blocks) == len(texts)
    for block in blocks:
        assert_right(block)


@pytest.mark.parametrize("copies", [1, 400])
def test_the_cells_of_a_table_by_columns_go_by_their_labels(read, copies):
    table = json.loads(pd.concat([FRAME] * copies, ignore_index=True).to_json())
    table["lat"] = dict(reversed(table["lat"].items()))
    assert_right(read(json.dumps(table, separators=(",", ":")))[: len(FRAME)])
    table["name"] = {"1": "ARUNA"}
    assert read(json.dumps(table, separators=(",", ":")))["name"][:3].tolist() == [b"", b"ARUNA", b""]
