"""Tables as other programs write them."""

import json
import re

import numpy as np
import pytest
import shapely

from tests import traffic
from tests.producers.formats.two_ships import (
    BARE,
    FEATURES,
    FRAME,
    MIDNIGHT,
    POINTS,
    RECORDS,
    assert_right,
    changed,
    clock,
    csv,
    parquet,
)
from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import joined
from wakeline.producers.formats.detection import read_path
from wakeline.producers.messages import MESSAGE, MessageKind, Tally
from wakeline.producers.reading import ReadOptions
from wakeline.producers.sources import read_sorted
from wakeline.stream.log.eta import eta_text
from wakeline.stream.log.mmsi import is_placeholder
from wakeline.stream.log.records import RowKind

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


def test_each_file_of_a_folder_is_judged_by_its_own_cells(tmp_path):
    texts = [csv(), csv(sog=FRAME["sog"] * 1.852), csv().replace(",", ", "), csv() + ",,,,,\n"]
    (folder := tmp_path / "folder").mkdir()
    for number, text in enumerate(texts):
        (folder / str(number)).write_text(text)
    blocks = list(read_path(str(folder), ReadOptions(), Tally()))
    assert len(blocks) == len(texts)
    for block in blocks:
        assert_right(block)
