"""JSON, live and in files of any size."""

import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.producers.formats.test_nmea import summed
from tests.producers.formats.two_ships import (
    BARE,
    FEATURES,
    FRAME,
    RECORDS,
    assert_right,
    changed,
    clock,
)
from wakeline.base.errors import WakelineError
from wakeline.producers.formats import json_messages, json_objects
from wakeline.producers.formats.json_messages import JsonDecoder
from wakeline.producers.messages import MessageKind, Tally
from wakeline.producers.reading import ReadOptions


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


@pytest.mark.parametrize(
    "dating", ["$" + summed("PGHP,1,2024,3,4,10,0,0,0,219,,2190047,1,"), "\\" + summed("c:1709546400") + "\\"]
)
def test_a_time_in_a_record_of_its_own_dates_the_next_sentence(dating):
    decoder = JsonDecoder("broker", ReadOptions(), tally := Tally())
    records = (json.dumps({"nmea": [line]}).encode() + b"\n" for line in (dating, BARE[0]))
    assert [time for record in records for time in decoder.decode(record, arrival=2e9)["time"]] == [1709546400]
    assert not +tally.dropped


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


@pytest.mark.parametrize("copies", [1, 400])
def test_the_cells_of_a_table_by_columns_go_by_their_labels(read, copies):
    table = json.loads(pd.concat([FRAME] * copies, ignore_index=True).to_json())
    table["lat"] = dict(reversed(table["lat"].items()))
    assert_right(read(json.dumps(table, separators=(",", ":")))[: len(FRAME)])
    table["name"] = {"1": "ARUNA"}
    assert read(json.dumps(table, separators=(",", ":")))["name"][:3].tolist() == [b"", b"ARUNA", b""]
