"""What the sequencer adds to a report: who it is, and who is near it."""

import json

import numpy as np
import pytest

from tests.traffic import LAT, LON, METRES, START, log_of, sail, together
from wakeline.producers.formats.detection import read_path
from wakeline.producers.formats.nmea.encode import to_nmea
from wakeline.producers.messages import MessageKind, Tally
from wakeline.producers.reading import ReadOptions
from wakeline.stream.log.records import Craft, RowKind

OWN, OTHER, THIRD = 219000001, 219000002, 219000003


def at(east_m, north_m, after_s=1):
    return {
        "lat": LAT + north_m / METRES,
        "lon": LON + east_m / METRES / np.cos(np.radians(LAT)),
        "start": START + after_s,
    }


def reports(*vessels, mmsi=OWN):
    log = log_of(together(*vessels))
    return log[(log["kind"] == RowKind.POSITION) & (log["mmsi"] == mmsi)]


def eastbound(minutes=3, mmsi=OWN, **details):
    return sail(mmsi, [(minutes, 12, 90)], every=10, **details)


@pytest.mark.parametrize("second", [0, 59, 60, 61, 62, 63])
def test_every_format_tells_a_doubtful_position(tmp_path, second):
    ship = eastbound()[:1]
    ship["doubtful"] = second > 60
    body = {"MessageID": 1, "UserID": OWN, "Latitude": LAT, "Longitude": LON, "Timestamp": second}
    texts = [
        "".join(to_nmea(ship)),
        json.dumps({"class": "AIS", "type": 18, "mmsi": OWN, "lat": LAT, "lon": LON, "second": second}),
        json.dumps({"Message": {"PositionReport": body}}),
        f"mmsi,time,lat,lon,utc_second\n{OWN},{START},{LAT},{LON},{second}\n",
    ]
    for text in texts:
        (tmp_path / "file").write_text(text)
        messages = next(read_path(str(tmp_path / "file"), ReadOptions(), Tally()))
        assert messages["doubtful"][-1] == (second > 60), text
    assert reports(ship)["doubtful"].tolist() == [second > 60]


def test_a_neighbour_is_described():
    other = sail(OTHER, [(3, 0, 40)], every=180, name="FELT PUFFIN", **at(900, 300))
    other["status"] = 1
    nearest = reports(eastbound(), other)[10]["nearest"]
    assert nearest[["mmsi", "name", "status", "heading", "age_s"]].tolist() == (OTHER, b"FELT PUFFIN", 1, 40, 99)
    assert (nearest["east"], nearest["north"]) == pytest.approx((900 - 101 * 12 * 1852 / 3600, 300), abs=6)


def test_company_is_under_way_and_not_ones_own_tow():
    moored, tow = sail(OTHER, [(3, 0, 0)], **at(300, 200)), eastbound(mmsi=THIRD, **at(-150, 0))
    meeting = sail(219000004, [(3, 10, 270)], **at(600, -200))
    report = reports(eastbound(), moored, tow, meeting)[5]
    assert (report["close_count"], report["close_under_way"]) == (3, 1)
    assert (report["nearest"]["mmsi"], report["nearest"]["keeps_station"]) == (THIRD, True)


def approaches(*vessels):
    log = log_of(together(*vessels))
    return {(row["mmsi"], row["nearest"]["mmsi"]) for row in log[log["kind"] == RowKind.APPROACH]}


def test_a_ship_lying_still_ahead_is_a_threat():
    assert approaches(eastbound(), sail(OTHER, [(3, 0, 0)], **at(1500, 0))) == {(OWN, OTHER)}


@pytest.mark.parametrize(
    "decoy",
    [
        eastbound(mmsi=982190001, seed=1, **at(10, 5)),
        eastbound(mmsi=THIRD, seed=1, **at(60, 0)),
        sail(979000123, [(3, 0, 0)], **at(1400, 0)),
        sail(THIRD, [(3, 14, 80)], ship_type=50, length=15, **at(-150, -180)),
    ],
    ids=["lifeboat", "barge", "marker", "pilot boat"],
)
def test_nothing_hides_a_real_threat(decoy):
    head_on = sail(OTHER, [(3, 10, 270)], every=10, **at(1900, 120))
    assert (OWN, OTHER) in approaches(eastbound(2), head_on, decoy)


@pytest.mark.parametrize(("knots", "found"), [(0, True), (1.5, True), (10, False)])
def test_a_slow_ship_that_is_seldom_heard_is_still_the_nearest(knots, found):
    seldom = sail(OTHER, [(60, knots, 90)], every=1800, **at(0, 80))
    report = reports(sail(OWN, [(25, knots, 90)]), seldom)[-1]
    assert (report["nearest"]["mmsi"] == OTHER, report["local_count"]) == (found, 0)
    if found:
        assert report["nearest"]["age_s"] == report["time"] - seldom["time"][0] > 1400
        assert np.hypot(report["nearest"]["east"], report["nearest"]["north"]) == pytest.approx(80, abs=3)


@pytest.mark.parametrize(
    ("ship_type", "course", "flagged"), [(52, 90, True), (31, 90, True), (70, 90, False), (52, 270, False)]
)
def test_a_barge_travels_with_its_tug_even_when_they_stop(ship_type, course, flagged):
    tug = sail(OTHER, [(0.5, 8, course), (20, 0, course)], every=10, ship_type=ship_type, length=30, **at(-70, 0, -1))
    assert set(reports(sail(OWN, [(0.5, 8, 90), (20, 0, 90)], every=10), tug)["with_tug"]) == {flagged}


@pytest.mark.parametrize(
    ("mmsi", "name", "ship_type", "craft"),
    [
        (941200310, "NET-01 97%", 0, Craft.GEAR),
        (412000123, "HAO 12-8V2", 0, Craft.GEAR),
        (412000123, "LONGLINE 7.8V", 30, Craft.GEAR),
        (109001234, "FISH BUOY", 30, Craft.GEAR),
        (190123456, " ", 0, Craft.GEAR),
        (979012345, "MARK", 0, Craft.GEAR),
        *(
            (412000123, name, 0, Craft.GEAR)
            for name in ("7.8V HAO 3", "HAO 3 12V", "HAO [8,15 v]", "HAO 3 V7.9", "85% HAO")
        ),
        (412000123, "HAO 3 8.1V", 90, Craft.GEAR),
        (412000123, "BOYA 12", 30, Craft.GEAR),
        *(
            (219000007, name, 30, Craft.SHIP)
            for name in ("NET PROFIT", "KBV484", "PV11", "HENRY V", "VERSION 2.0", "SF-45V")
        ),
        (982190001, "TENDER", 0, Craft.CARRIED),
        (821900123, " ", 0, Craft.CARRIED),
        (219000007, "GOOD BUOY", 37, Craft.SHIP),
        (219000007, "GIVE 110%", 37, Craft.SHIP),
        (219000007, " ", 0, Craft.SHIP),
        (123456789, "JANET", 37, Craft.SHIP),
        (36968098, "SURVEYOR", 0, Craft.SHIP),
    ],
)
def test_what_is_not_a_ship_is_nobodys_neighbour(mmsi, name, ship_type, craft):
    thing = sail(mmsi, [(3, 0.5, 90)], ship_type=ship_type, length=0, **at(100, 0))
    thing["name"] = name.strip()
    ship = sail(OWN, [(3, 0.5, 90)])
    assert set(reports(thing, ship, mmsi=mmsi)["craft"]) == {craft}
    assert reports(thing, ship)[-1][["close_count", "local_count"]].tolist() == (craft == Craft.SHIP,) * 2


@pytest.mark.parametrize("reported", [102.2, np.nan])
def test_an_aircraft_is_known_by_its_flight_and_a_ship_not_by_one_bad_value(reported):
    aircraft, ship = sail(OWN, [(3, 130, 0), (3, 0, 0)], every=10, ship_type=0, length=0), eastbound()
    aircraft["sog"][aircraft["sog"] > 0] = reported
    assert set(reports(aircraft)["craft"][2:]) == {Craft.AIRCRAFT}
    assert set(reports(sail(OWN, [(3, 130, 0)], every=10))["craft"]) == {Craft.SHIP}
    ship["ship_type"] = ship["length"] = 0
    ship["sog"][[5, 10, 11]] = reported
    ship["lat"][10] += 0.005 * np.isnan(reported)
    assert set(reports(ship)["craft"]) == {Craft.SHIP}


def after_statics(*particulars, repeat_s=360):
    statics = np.repeat(eastbound()[:1], len(particulars))
    statics["kind"], statics["time"] = MessageKind.STATIC, START + repeat_s * np.arange(len(statics))
    statics[["name", "ship_type", "length"]] = list(particulars)
    fix = eastbound(start=statics["time"][-1] + 1, ship_type=0, length=0)[:1]
    fix["name"] = b""
    return reports(statics, fix)[["name", "ship_type", "length"]][0].tolist()


def test_particulars_sent_twice_give_way_only_to_others_sent_twice():
    right, corrupt, other = (b"TIN WALRUS", 70, 160), (b"TIN W?L#_S3", 52, 37), (b"TIN W@@", 31, 400)
    assert after_statics(corrupt, right) == right
    assert after_statics(right, right, corrupt) == right
    assert after_statics(right, right, corrupt, other) == right
    assert after_statics(right, right, corrupt, right, corrupt) == right
    assert after_statics(right, right, corrupt, corrupt, repeat_s=1) == right, "one report, through two receivers"
    assert after_statics(right, right, other, other) == other


def test_an_archives_rows_may_repeat_a_corrupt_report_for_minutes():
    ship = eastbound(30)
    ship["ship_type"][30:66], ship["ship_type"][100:] = 52, 80
    types = reports(ship)["ship_type"]
    assert (set(types[:100]), types[-1]) == ({70}, 80)


def test_two_boats_under_one_number_keep_their_own_names():
    far = eastbound(name="FELT PUFFIN", lat=LAT + 5, start=START + 25)
    found = reports(eastbound(name="TIN WALRUS"), far)
    assert set(zip(found["name"], found["lat"] > LAT + 1, strict=True)) == {
        (b"TIN WALRUS", False),
        (b"FELT PUFFIN", True),
    }
